"""Take the CKR model from prsolve, and cap the size of one part."""

import pyomo.environ as pyo

import prsolve

instance = prsolve.generate("multiway", 30, gamma=2)
model = prsolve.model(instance, integer=True)
print("without the cap:", prsolve.solve(instance).objective)

vertices = {vertex for vertex, _ in model.x}
model.small_first_part = pyo.Constraint(expr=sum(model.x[vertex, "1"] for vertex in vertices) <= 7)
pyo.SolverFactory("highs").solve(model)
print("with the cap:", round(pyo.value(model.objective)))
print("part 1:", sorted(int(vertex) for vertex in vertices if model.x[vertex, "1"].value > 0.5))

"""Take the exact TSP model from prsolve, and forbid one of the tour's edges."""

import pyomo.environ as pyo

import prsolve

instance = prsolve.generate("tsp", 12, gamma=2)
result = prsolve.solve(instance)
print("best tour:", result.objective, " ".join(result.solution))

model = prsolve.model(instance, integer=True)
steps = zip(result.solution, [*result.solution[1:], result.solution[0]])
closed = next(edge for step in steps for edge in (step, step[::-1]) if edge in model.x)
model.road_closed = pyo.Constraint(expr=model.x[closed] == 0)
pyo.SolverFactory("highs").solve(model)
print(f"without the edge {'-'.join(closed)}:", round(pyo.value(model.objective)))
print("edges:", *("-".join(edge) for edge in model.x if model.x[edge].value > 0.5))

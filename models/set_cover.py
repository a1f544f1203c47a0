"""Set cover: the cheapest fire stations that reach every district."""

import pyomo.environ as pyo

import prsolve

costs = {"Ash": 10, "Birch": 11, "Cedar": 14, "Elm": 6, "Fir": 9}
reach = {"Ash": "abc", "Birch": "abd", "Cedar": "cdef", "Elm": "fg", "Fir": "deg"}

model = pyo.ConcreteModel()
model.build = pyo.Var(list(costs), domain=pyo.Binary)
model.covered = pyo.Constraint(
    list("abcdefg"), rule=lambda m, district: sum(m.build[s] for s in costs if district in reach[s]) >= 1
)
model.cost = pyo.Objective(expr=sum(cost * model.build[station] for station, cost in costs.items()))

result = prsolve.certify(model, error="20%")
print("build:", [name for name, value in result.solution.items() if value], "for", result.objective)
print("with costs off by 20%, these can change:", result.core.fragile)

"""Take the k-median model from prsolve, and cap the size of every cluster."""

from collections import Counter

import pyomo.environ as pyo

import prsolve

points = [0, 1, 2, 3, 4, 5, 20, 21]
print("without the cap:", prsolve.solve(points, problem="kmedian", k=2).objective)

model = prsolve.model(points, problem="kmedian", k=2, integer=True)
names = range(len(points))
model.capacity = pyo.Constraint(
    names, rule=lambda m, site: sum(m.assign[point, site] for point in names) <= 5
)
pyo.SolverFactory("highs").solve(model)
print("with the cap:", round(pyo.value(model.objective)))
print("sizes:", sorted(Counter(site for (_, site), x in model.assign.items() if x.value > 0.5).values()))

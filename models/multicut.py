"""Multicut: the lightest edges whose removal separates each of some pairs of vertices."""

import networkx as nx
import pyomo.environ as pyo

import prsolve

graph = nx.karate_club_graph()
pairs = [(0, 33), (5, 16), (2, 24)]
edges, numbers = list(graph.edges), range(len(pairs))

model = pyo.ConcreteModel()
model.cut = pyo.Var(edges, domain=pyo.Binary)
model.distance = pyo.Var(numbers, list(graph), bounds=(0, 1))
model.rules = pyo.ConstraintList()
for pair, (source, sink) in enumerate(pairs):
    model.distance[pair, source].fix(0)
    model.distance[pair, sink].fix(1)
    for u, v in edges:
        model.rules.add(model.distance[pair, u] - model.distance[pair, v] <= model.cut[u, v])
        model.rules.add(model.distance[pair, v] - model.distance[pair, u] <= model.cut[u, v])
model.weight = pyo.Objective(expr=sum(graph.edges[edge]["weight"] * model.cut[edge] for edge in edges))

result = prsolve.certify(model, gamma=1.5)
print(f"the lightest multicut weighs {result.objective}, and is {result.verdict} at γ = 1.5 ({result.proof})")
print("edges that can change:", result.core.fragile)

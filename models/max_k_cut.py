"""Max k-Cut: colour the vertices so that the edges between different colours weigh most."""

import networkx as nx
import pyomo.environ as pyo

import prsolve

graph, colours = nx.wheel_graph(8), range(3)
weights = {(u, v): 5 + (3 * u + v * v) % 11 for u, v in graph.edges}

model = pyo.ConcreteModel()
model.has = pyo.Var(list(graph), colours, domain=pyo.Binary)
model.cut = pyo.Var(list(weights), domain=pyo.Binary)
model.one_colour = pyo.Constraint(list(graph), rule=lambda m, vertex: sum(m.has[vertex, :]) == 1)
model.unlike = pyo.Constraint(
    list(weights), colours, rule=lambda m, u, v, c: m.cut[u, v] + m.has[u, c] + m.has[v, c] <= 2
)
model.weight = pyo.Objective(expr=sum(w * model.cut[edge] for edge, w in weights.items()), sense=pyo.maximize)

# Renaming the colours gives the same cut, so only the edges are watched.
result = prsolve.certify(model, watch="cut")
print(
    f"the best 3-cut weighs {result.objective}, and its threshold is {result.threshold.exact} ({result.proof})"
)

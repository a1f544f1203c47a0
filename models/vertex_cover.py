"""Vertex cover, and why its LP is no robust algorithm.

On a complete graph every cover leaves out at most one vertex, so the heavy one stays out until the others grow as
heavy. The instance is highly resilient, and yet the LP takes half of every vertex.
"""

import networkx as nx
import pyomo.environ as pyo

import prsolve

graph = nx.complete_graph(12)
weights = {vertex: 10 if vertex == 0 else 1 for vertex in graph}

model = pyo.ConcreteModel()
model.take = pyo.Var(list(graph), domain=pyo.Binary)
model.covered = pyo.Constraint(list(graph.edges), rule=lambda m, u, v: m.take[u] + m.take[v] >= 1)
model.weight = pyo.Objective(expr=sum(weights[vertex] * model.take[vertex] for vertex in graph))

result, relaxation = prsolve.certify(model), prsolve.solve(model, solver="lp").relaxation
print(f"the optimum is {result.objective}, and its threshold {result.threshold.exact} ({result.proof})")
print(
    f"the LP's value is {relaxation.value}, and it is {'integral' if relaxation.integral else 'fractional'}"
)

"""Extend the Goemans-Williamson SDP in CVXPY with the ℓ₂² triangle inequalities that it violates.

python models/gw_triangles.py [FILE]
"""

import sys
from itertools import combinations
from pathlib import Path

import cvxpy
import numpy as np

import prsolve

SIGNS = ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "instances" / "maxcut-random.txt"
instance = prsolve.read(path, problem="maxcut")
problem = prsolve.model(instance)
gram = problem.var_dict["X"]
triples = np.array(list(combinations(range(instance.size), 3)))


def sides(matrix, chosen, signs):
    u, v, w = chosen.T
    return signs[0] * matrix[u, v] + signs[1] * matrix[u, w] + signs[2] * matrix[v, w]


while True:
    problem.solve(solver="SCS", eps=1e-5)
    violated = {signs: triples[sides(gram.value, triples, signs) < -1.001] for signs in SIGNS}
    print(f"value {problem.value:.3f}, {sum(map(len, violated.values()))} triangles violated")
    cuts = [sides(gram, chosen, signs) >= -1 for signs, chosen in violated.items() if len(chosen)]
    if not cuts:
        break
    problem = cvxpy.Problem(problem.objective, problem.constraints + cuts)

fast = prsolve.solve(instance, solver="gw-triangles")
print(
    f"gw-triangles: value {fast.relaxation.value:.3f}, integral {fast.relaxation.integral}, cut {fast.objective}"
)

"""Take the Goemans-Williamson SDP from prsolve, solve it in CVXPY, and round it with a random hyperplane.

python models/gw_sdp.py [FILE]
"""

import sys
from pathlib import Path

import numpy as np

import prsolve

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "instances" / "maxcut-random.txt"
instance = prsolve.read(path, problem="maxcut")

problem = prsolve.model(instance)
problem.solve(solver="SCS")
print(f"SDP value by CVXPY: {problem.value:.3f}")

sizes, axes = np.linalg.eigh(problem.var_dict["X"].value)
vectors = axes * np.sqrt(np.maximum(sizes, 0))
sides = (vectors @ np.random.default_rng(0).normal(size=instance.size) > 0).astype(int)
print(f"one rounded cut: {instance.evaluate(sides)}")
print(f"after flipping: {prsolve.solve(instance, solver='flip', start=sides).objective}")

fast = prsolve.solve(instance, solver="gw-sdp")
print(f"gw-sdp: SDP value {fast.relaxation.value:.3f}, cut {fast.objective}, {fast.proof} bound {fast.bound}")

"""Prints the optimum of a matrix on standard input, and CP-SAT's seconds to prove it on one thread.

It is a program of its own, because OR-Tools and highspy cannot share a process.
"""

import json
import sys
import time

from ortools.sat.python import cp_model

if __name__ == "__main__":
    lengths, started = json.load(sys.stdin), time.perf_counter()
    model, cities = cp_model.CpModel(), range(len(lengths))
    arcs = [(tail, head, model.new_bool_var("")) for tail in cities for head in cities if tail != head]
    model.add_circuit(arcs)
    model.minimize(
        cp_model.LinearExpr.weighted_sum([arc[2] for arc in arcs], [lengths[a][b] for a, b, _ in arcs])
    )
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, float(sys.argv[1])
    proven = solver.solve(model) == cp_model.OPTIMAL
    print(json.dumps([solver.objective_value if proven else None, time.perf_counter() - started]))

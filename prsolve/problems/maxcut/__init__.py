"""Max-Cut with signed weights, and the QUBO and Ising models that are the same problem."""

PROBLEMS = ("maxcut", "qubo", "ising")

"""How Max-Cut divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# Solving
REDUCTION = 0.2
FIRST_CUTS = 0.15
MIN_BLOCK = 0.25  # otherwise a block's share is that of its edges

# One block, in order, by the plan's goal. Branching gets the rest.
FIRST_ROUTING = {"answer": 0.2, "optimum": 0.2, "confirm": 0.5}
PEAK_TEST = 0.8
REROUTING = {"answer": 0.1, "optimum": 0.1, "confirm": 0.7}
PACKING = 0.7
PLAIN_SDP = 0.6
CYCLE_LP = {"answer": 0.5, "optimum": 0.9, "confirm": 0.9}
CYCLE_LP_IF_SMALL = 0.3
ANNEALING_BEFORE_BRANCHING = 0.15

# Within those steps
SEPARATION = 0.7  # of a clique SDP; the rest settles its bound
POPULATION = 0.98
LAST_DESCENT_SECONDS = 0.05

# The SDP solvers, which leave the rest to rounding
SDP = 0.9
TRIANGLE_SDP = 0.95
SDP_BEFORE_TRIANGLES = 0.3
ROUTING_AFTER_SDP = 0.5

# Certifying
RIVAL_ANNEALING = 0.5
NEAR_MARGIN = 0.7  # before the exact tie with a rival is tried

UNIQUENESS = 0.5
PAIR_PROOF = 0.3  # each

# The weak verdict
MOVE_BOUND = 0.5
MOVE_BOUND_COMPONENT = 0.3  # each but the last
SPREAD_SDP = 0.4
SPREAD_ANNEALING = 0.1
FAR_ANNEALING = 0.2
FAR_SOLVE = 0.5

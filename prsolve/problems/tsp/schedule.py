"""How the TSP divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# Solving, in the order of `auto`
REPAIR = 0.25  # of a first tour that takes a missing road
FIRST_DESCENT = 0.5
FIRST_ASCENT = 0.1
LOCAL_SEARCH = 0.5
SUBTOUR_LP = 0.5
ASCENT_BEFORE_BRANCHING = 0.7

# The other solvers
TOUR_BEFORE_BRANCHING = 0.25
TOUR_BEFORE_RELAXATION = 0.15

# Within those steps
FIRST_POPULATION = 0.5  # making the tours that are then crossed
ONE_TREE_PRICING = 0.6
ASCENT_BEFORE_LP = 0.3
SWEEP_BEFORE_BRANCHING = 0.3  # the checker needs as long again
ORDERING = 0.45  # of a thorough sweep

# Certifying
FIRST_SOLVE = 0.3
UNIQUENESS = 0.5
MARGIN_BY_ASCENT = 0.5
WORST_SCENARIO_TOUR = 0.3  # the bound on the regret gets the rest
REGRET_BEFORE_LISTING = 0.25  # of the share of the regret, which a diagram would settle too
REGRET_AGAIN = 0.5

# The core, in order
CORE_ROUND = 0.7, 0.9  # for fragile legs, and for the diagram, which is all or nothing
REDUCTION = 0.28
FICTITIOUS_PLAY = 0.6  # within the reduction
SWEEP = 0.85
DOMINANCE = 0.7
WITNESSES = 0.4
PROBES = 0.45  # the checker needs as long again
GUESS = 0.1

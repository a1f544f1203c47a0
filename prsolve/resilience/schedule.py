"""How `certify` divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# In the order of the search
BEFORE_ITEM_MARGINS = 0.5  # the whole search, if each item's margin is wanted afterwards
FIRST_SOLVE = 0.1  # unless the problem asks for more
RIVALS = 0.2
VERDICT_BY_RELAXATION = 0.4
EARLY_BISECTION = 0.3  # with no γ, while the optimum is open
SECOND_SOLVE = 0.6
SECOND_SOLVE_BEFORE_CORE = 0.35
BEFORE_THRESHOLD = 0.93  # all from here to the draws
REGRET = 0.25
REGRET_IF_UNPROVEN = 0.7  # if not even the optimum is in reach, little of the core will be
VERDICT_BY_BRANCHING = 0.4
CORE = 0.85
CORE_BEFORE_ASKED_DRAWS = 0.4
CORE_BEFORE_WEAK = 0.6
TIES = 0.2  # since the weak verdict is easier to prove for a unique optimum
WEAK_VERDICT = 0.8
ASKED_DRAWS = 0.95
DEFAULT_DRAWS = 0.6
SECOND_REGRET = 0.6
THRESHOLD = 0.7  # Dinkelbach's iteration; bisection gets the rest
INTEGRALITY = 0.5  # of the relaxation, for at most REFINING_SECONDS

# Within a round of the core
FRAGILE = 0.4
STABLE = 0.6
CONFIRMATION = 0.6  # each, within the fragile part

# Within the threshold
RELAXATION_BEFORE_BRANCHING = 0.5
MIN_BISECTION_STEP = 0.34

# Once γ is decided, the threshold gets the longer of these
REFINING_SECONDS = 2.0
REFINING_PER_SECOND_SPENT = 0.1

"""How `certify` divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# In the order of the search
BEFORE_ITEM_MARGINS = 0.5  # the whole search, if each item's margin is wanted afterwards
FIRST_SOLVE = 0.1  # unless the problem asks for more
RIVALS = 0.2
VERDICT_BY_RELAXATION = 0.4
EARLY_BISECTION = 0.3  # with no γ, while the optimum is open
SECOND_SOLVE = 0.6
VERDICT_BY_BRANCHING = 0.5
CORE = 0.9
TIES = 0.2  # since the weak verdict is easier to prove for a unique optimum
WEAK_VERDICT = 0.8
THRESHOLD = 0.7  # Dinkelbach's iteration; bisection gets the rest
INTEGRALITY = 0.5  # of the relaxation, for at most REFINING_SECONDS

# Within the threshold
RELAXATION_BEFORE_BRANCHING = 0.5
MIN_BISECTION_STEP = 0.34

# Once γ is decided, the threshold gets the longer of these
REFINING_SECONDS = 2.0
REFINING_PER_SECOND_SPENT = 0.1

"""How multiway cut divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# Solving
PATCH_TREE = 0.4  # before HiGHS takes the patch over

# Certifying
FIRST_SOLVE = 0.5
STABLE_PART = 0.8
FRAGILE_PART = 0.5
WITNESS_SOLVE = 0.5  # each, within the fragile part
FAR_OPTIMA = 0.6
ITEM_MARGIN_RUNG = 0.9

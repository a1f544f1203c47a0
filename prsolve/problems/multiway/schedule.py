"""How multiway cut divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# Solving
FIRST_EXPANSION = 0.7  # if it takes longer, the flows so far become a bound before it goes on
PATCH_TREE = 0.4  # before HiGHS takes the patch over

# Certifying
FIRST_SOLVE = 0.5
STABLE_PART = 0.8
ANCHORS = 0.7  # within the stable part
MIXING = 0.4  # within the anchors
FRAGILE_PART = 1.0
WITNESSES = 0.8  # of what the far cuts leave of the fragile part
WITNESS_SOLVE = 0.5  # each, within the fragile part
FAR_OPTIMA = 0.6
ITEM_MARGIN_RUNG = 0.9

"""How clustering divides its time. Each step gets a share of what is left, and hands on what it does not use."""

# Solving with sites
SWAPS_BEFORE_BRANCHING = 0.4
SWAPS_BEFORE_LP = 0.1
SWAPS_ON_A_SAMPLE = 0.5
LP = 0.95
PACKING_BOUND = 0.3
COVER_TREE = 0.3  # before HiGHS takes over

# Solving free k-means
BREATHING = 0.8
BREATHING_ON_A_SAMPLE = 0.5
BREATHING_AGAIN = 0.3
FURTHER_SEARCH = 0.4
SEARCH_BEFORE_SDP = 0.3
SDP = 0.9  # the rest proves its bound
MIN_SDP_GROUP = 0.02

# Certifying with sites
FIRST_SOLVE = 0.4
OPTIMALITY = 0.5
OCCUPANCY = 0.5
OCCUPANCY_PRICES = 0.5  # within that
STABLE_PART = 0.5
ONE_OPTIMUM = 0.5
SITE_PRICES = 0.3
CENTRES_SECONDS = 0.5
PROBING = 0.5
LISTING = 0.45  # the checker needs as long again
LISTING_SECONDS = (0.5, 1.5, 20)  # by effort

# Certifying free k-means
MEANS_FIRST_SOLVE = 0.25
WEAK_OPTIMALITY = 0.3
OVERLAP_SDP = 0.5  # each try

# Either kind
OPTIMUM_BEFORE_WITNESSES = 0.4

# Prices for free k-means
ASCENT = 0.4
ROOT = 0.7
FIRST_NODES = 0.2  # before the further search
CONFINING = 0.6
BOXES = 0.4  # the checker needs as long again

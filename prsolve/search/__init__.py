"""Tree search, the same for every problem."""

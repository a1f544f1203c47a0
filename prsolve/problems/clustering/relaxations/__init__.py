"""Methods that bound the optimum."""

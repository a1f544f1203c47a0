"""Users' own linear and mixed-integer programs."""

"""The checker of users' own linear and integer programs, in exact arithmetic."""

"""The clustering solvers, a plugin each."""

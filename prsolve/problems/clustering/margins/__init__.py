"""Bounds on the margin of a clustering, a module for each kind of objective."""

"""Multiway cut: the cheapest set of edges that separates the terminals."""

"""Solvers side by side, on equal budgets."""

"""Exact solutions, and branch and cut with a proof."""

"""Rivals of a solution, and bounds on its margin."""

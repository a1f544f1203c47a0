"""Checks for the TSP, as docs/certificates/tsp.md specifies them."""

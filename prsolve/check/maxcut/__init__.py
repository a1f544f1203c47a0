"""Checks for Max-Cut, QUBO and Ising, as docs/certificates/maxcut.md specifies them."""

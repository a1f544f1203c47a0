"""Energies to minimise: QUBO, Ising and Potts models, and pictures."""

"""The dual simplex method, for LPs whose variables all have two finite bounds."""

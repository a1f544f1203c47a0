"""Smoothed analysis (Spielman and Teng, 2004) of local search, by experiment."""

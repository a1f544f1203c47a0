"""Interfaces that every problem shares. Nothing here knows a problem."""

"""The solver plugins."""

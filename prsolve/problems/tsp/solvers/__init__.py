"""The solver plugins, one to a module."""

"""Compiled code that several problems share."""

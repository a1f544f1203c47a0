"""Graphs: edges with weights."""

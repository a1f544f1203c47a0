"""Checks for the clustering problems. docs/certificates/clustering.md states each rule."""

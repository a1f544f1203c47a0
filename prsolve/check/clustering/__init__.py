"""Checks for clustering, as docs/certificates/clustering.md specifies them."""

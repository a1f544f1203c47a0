"""Checks for multiway cut, as docs/certificates/multiway.md specifies them."""

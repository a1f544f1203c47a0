"""One Max-Cut solver per module."""

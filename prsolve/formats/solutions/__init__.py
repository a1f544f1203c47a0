"""Solutions as files and Python objects hold them."""

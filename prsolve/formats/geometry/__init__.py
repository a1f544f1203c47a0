"""Points, and the distances between them."""

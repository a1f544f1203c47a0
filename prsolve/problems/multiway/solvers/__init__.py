"""One module per multiway cut solver."""

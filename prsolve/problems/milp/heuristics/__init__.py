"""Ways to a good solution, with no proof."""

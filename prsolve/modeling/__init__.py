"""Linear and conic models, and the back ends that solve them."""

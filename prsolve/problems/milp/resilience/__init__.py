"""What happens to a solution when the objective is uncertain."""

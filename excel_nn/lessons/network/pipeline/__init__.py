"""A model that was fitted elsewhere, as a list of steps. Each has its NumPy meaning and its formulas."""

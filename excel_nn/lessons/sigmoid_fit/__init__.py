"""A sum of sigmoids with editable coefficients, and the trial method step by step."""

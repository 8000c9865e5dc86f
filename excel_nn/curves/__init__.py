"""Fitting a sum of sigmoids, c4 + Σ c1 / (1 + exp(-c2 · (x + c3))), to points."""

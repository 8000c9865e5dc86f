"""A network trained in Python, or by scikit-learn, that predicts by formulas."""

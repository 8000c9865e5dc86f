"""Fitted scikit-learn estimators, as pipelines of steps. Nothing here imports scikit-learn."""

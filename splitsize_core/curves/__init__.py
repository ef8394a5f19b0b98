"""Predictions to curves and bands."""

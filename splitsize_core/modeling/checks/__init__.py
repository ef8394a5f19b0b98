"""Checks of a model's predictions: whether they can be read, and whether they mean what they seem to."""

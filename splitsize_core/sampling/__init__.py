"""Folds, training subsets, resamples and the final split, all as row indices."""

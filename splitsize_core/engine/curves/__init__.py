"""Scoring held-out predictions: curves, their bands, and the evidence that a study keeps."""

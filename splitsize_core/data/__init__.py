"""Bytes to table to dataset: reading, column kinds, checks and examples."""

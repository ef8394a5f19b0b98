"""Checks for the problems that make a split's score misleading. Each file holds one check."""

"""Numbers and arrays in, intervals out. Nothing here reads data, draws rows or fits a model.

The equations are numbered as in docs/band.md.
"""

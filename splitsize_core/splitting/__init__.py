"""The ways of dividing rows, with their folds and the final split. All of these are row indices."""

"""Files of predictions, and of scores for single items."""

"""What is wrong with predictions."""

"""The traps that make a split lie, one to a file."""

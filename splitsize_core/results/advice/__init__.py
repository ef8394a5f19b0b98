"""Curves to advice: the split, its alternatives, verdicts, forecast and planning."""

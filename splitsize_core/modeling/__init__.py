"""Models and metrics, one table entry each."""

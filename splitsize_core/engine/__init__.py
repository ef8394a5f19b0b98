"""Plans, runs and scores fits."""

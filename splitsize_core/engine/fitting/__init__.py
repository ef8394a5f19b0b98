"""Running a list of fits: workers, cache, progress and cancelling."""

"""What is wrong with a dataset, and what a study does about it. A check may fit a quick model."""

"""Which fits a study makes, in what order, and how far along they are."""

"""Every interval that the product reports, from scores and their variances. Nothing here fits a model."""

"""Arrays in, arrays out: metrics, resampling and intervals."""

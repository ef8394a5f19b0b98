"""The spellings of numbers, dates, durations, units, labels and missing values."""

"""Words, charts and files, once for all front ends."""

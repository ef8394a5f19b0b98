"""The entry points, and what the front ends need beside them."""

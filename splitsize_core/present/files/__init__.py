"""The files that are written, and the safe writing of them."""

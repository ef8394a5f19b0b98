"""From a file's bytes, or a frame, to a table of cells."""

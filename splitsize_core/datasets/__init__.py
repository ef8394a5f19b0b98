"""A table's target, the roles of its columns, and the rows in use."""

"""The procedure of the blog post that this project started from."""

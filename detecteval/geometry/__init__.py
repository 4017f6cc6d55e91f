"""One module per kind of shape, and their registry."""

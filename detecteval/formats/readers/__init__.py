"""One reader per format, and their registry."""

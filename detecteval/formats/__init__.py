"""One reader per format, and joining the two sides. Readers only read; they know no protocol."""

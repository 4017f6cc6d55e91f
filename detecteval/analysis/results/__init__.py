"""Building each command's JSON, one module per command."""

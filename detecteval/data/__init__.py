"""Immutable columns, warnings and errors: what every other package shares."""

VERSION = "0.1.0"

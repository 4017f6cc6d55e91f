"""Blocks as text and markup, and files written whole."""

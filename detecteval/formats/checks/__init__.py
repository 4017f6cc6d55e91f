"""Refusing broken rows, and warning of suspicious ones."""

"""Similarity, protocols as frozen rule sets, matching, and from matches to AP."""

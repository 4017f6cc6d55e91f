"""Everything derived from matches or scores, as plain records."""

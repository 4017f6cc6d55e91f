"""Bounds on input, far above real data, so that a damaged or hostile file is refused quickly. See docs/formats.md."""

GZIP_RATIO = 200
GZIP_ALWAYS_ALLOWED = 64 * 2**20
NESTING = 100

"""Other libraries' objects for one image, restated as dicts. Each is known by its attributes, and none is imported."""

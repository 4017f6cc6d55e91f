"""Finding mistakes on a sample of boxes: fit each kind and test it, then find the parts no better than chance."""

"""The kinds of shape. Importing this loads no NumPy."""

SHAPE_KEYS = {"bbox": "", "segm": "segmentation", "keypoints": "keypoints"}
GEOMETRY_NAMES = tuple(SHAPE_KEYS)

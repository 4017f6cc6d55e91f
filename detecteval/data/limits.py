"""Bounds on input, far above real data, so that a damaged or hostile file is refused quickly. See docs/formats.md."""

import numpy as np

from detecteval.data.arrays import Flags, Floats

PACKING_RATIO = 200  # unpacked bytes per packed one
UNPACKED_ALWAYS_ALLOWED = 64 * 2**20
NESTING = 100  # levels of one document
YAML_BYTES = 16 * 2**20
COORDINATE = 1e100  # areas and their sums stay finite
IMAGE_SIDE = 10_000_000
BOXES_PER_IMAGE = 100_000
MASK_PIXELS = 2**29 - 1  # longer runs overflow in pycocotools
OUTLINE = 2_000_000  # pixels along the polygons of one mask
UNSCORED_PAIRS = 25_000_000  # predictions times objects, of those that overlap in one chain
SHEET_CELLS = 20_000_000
SAVED_BYTES = 8 * 2**30  # of a saved result; that is about a hundred million predictions
SAVED_TEXT = 2**30  # of its JSON

# A detector's confusion matrix grows as the square of the classes. Beyond the first, it has the second.
CLASSES_IN_WHOLE_MATRIX = 3_000
CLASSES_IN_SMALLER_MATRIX = 500


def unpacked_room(packed: int) -> int:
    return max(UNPACKED_ALWAYS_ALLOWED, PACKING_RATIO * packed)


def are_coordinates(values: Floats) -> bool:
    """Whether all are within the limit; NaN is not."""
    return bool(-COORDINATE < values.min(initial=0) <= values.max(initial=0) < COORDINATE)


def rows_beyond_coordinates(table: Floats) -> Flags:
    """The rows for which `are_coordinates` does not hold."""
    return np.asarray(~(np.abs(table) < COORDINATE).all(axis=1))

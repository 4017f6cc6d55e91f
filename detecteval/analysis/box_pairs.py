"""Which boxes overlap which, for the pairs that matching never compares."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, Indices, Integers, stable_order, starts_of
from detecteval.detection.similarity import Overlaps
from detecteval.kernels import loops


class Boxes(NamedTuple):
    image: Indices
    box: Floats
    label: Indices  # only boxes of one label are compared

    def take(self, entries: Integers) -> "Boxes":
        return Boxes._make(column.take(entries, axis=0) for column in self)


def box_pairs(first: Boxes, second: Boxes, least: float, *, as_share: bool = False) -> Overlaps:
    """`row` indexes `first`, and `object` indexes `second`. A share is that of the first box within the second."""
    if not first.image.size or not second.image.size:
        return Overlaps(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    by_image = stable_order(second.image, second.label).astype(np.int32)
    images = int(max(first.image.max(), second.image.max())) + 1
    row, position, iou = loops.overlaps(
        first.image,
        first.label,
        np.arange(first.image.size, dtype=np.int32),
        first.box,
        starts_of(second.image, images),
        second.label[by_image],
        second.box.take(by_image, axis=0),
        np.full(second.image.size, as_share),
        0.0,
        least,
    )
    return Overlaps(row, by_image[position], iou)

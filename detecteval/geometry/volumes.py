"""Upright boxes in three dimensions, compared by the IoU of their volumes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.geometry.base import ANY_AREA, Criterion, Faults, GatheredShapes, Geometry, Reach, Sketch
from detecteval.geometry.layouts import to_xywh
from detecteval.geometry.rows import rows_of_numbers, unusable_rows

_CORNERS = "xmin, ymin, zmin, xmax, ymax and zmax"


class VolumeGeometry(Geometry):
    """The shapes are rows of two opposite corners. A row's box is its shadow on the plane of x and y."""

    plural = "solid boxes"
    batch_key = "boxes"
    takes_depth = True
    lies_in_pixels = False
    default_size_ranges = (ANY_AREA,)

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        corners, _, faults = rows_of_numbers(values, count, (6,), _CORNERS)
        faults = unusable_rows(corners, "box") | faults
        if not scored:
            for row in np.flatnonzero((corners[:, 3:] < corners[:, :3]).any(axis=1)).tolist():
                faults[row] = f"the true box {corners[row].tolist()} has a negative side. Give {_CORNERS}."
        return GatheredShapes(self, corners), to_xywh(corners[:, [0, 1, 3, 4]], "xyxy"), faults

    def areas(self, shapes: Shapes) -> Floats:
        return _volumes(np.asarray(shapes))

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        true = np.asarray(truth.shapes)[objects]
        found = np.asarray(predictions.shapes)[predicted]
        common = np.hstack([np.maximum(true[:, :3], found[:, :3]), np.minimum(true[:, 3:], found[:, 3:])])
        shared = _volumes(common)
        union = np.where(criterion.crowd[objects], _volumes(found), _volumes(found) + _volumes(true) - shared)
        return np.divide(shared, union, out=np.zeros(shared.size), where=shared > 0)

    def sketch(self, side: Truth | Predictions, reach: Reach | None) -> Sketch:
        return Sketch(depth=np.asarray(side.shapes)[:, [2, 5]])


def _volumes(corners: Floats) -> Floats:
    volumes: Floats = (corners[:, 3:] - corners[:, :3]).clip(0).prod(axis=1)
    return volumes

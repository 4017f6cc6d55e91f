"""Turned rectangles and other quadrilaterals, compared by the IoU of their exact areas."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.geometry.base import Bounds, Criterion, Faults, GatheredShapes, Geometry, Place, Reach, Sketch
from detecteval.geometry.corners import corners_of_boxes
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.oriented_gaussians import boxes_of_reach, probabilistic_iou
from detecteval.geometry.oriented_rows import Quadrilaterals, read_rows
from detecteval.kernels import loops


class _GatheredQuadrilaterals(GatheredShapes):
    def finished(self, row_sizes: Floats, place: Place, *, fractions: bool) -> Shapes:
        shapes = _as_quadrilaterals(self.columns)
        if not fractions:
            return shapes
        scale = np.nan_to_num(row_sizes, nan=1.0)
        return Quadrilaterals.of_corners(shapes.corners * np.tile(scale, 4))


class OrientedGeometry(Geometry):
    plural = "oriented boxes"
    batch_key = "boxes"
    takes_corners = True
    takes_boxes = True
    protocols = ("coco", "dota", "dota-1.5", "ultralytics-8.4", "ultralytics-8.3")

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        shapes, faults = read_rows(values, count, scored=scored)
        return _GatheredQuadrilaterals(self, shapes), shapes.box, faults

    def of_boxes(self, box: Floats) -> Quadrilaterals:
        box = np.hstack([box[:, :2], box[:, 2:].clip(0)])
        return Quadrilaterals(corners_of_boxes(box), box_areas(box), box)

    def areas(self, shapes: Shapes) -> Floats:
        return _as_quadrilaterals(shapes).area

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        sides = [_as_quadrilaterals(side.shapes) for side in (predictions, truth)]
        if criterion.probabilistic:
            predicted, true = (boxes_of_reach(side.gaussians, criterion.least) for side in sides)
        else:
            predicted, true = (side.box for side in sides)
        return super().bounds(truth, predictions, criterion)._replace(predicted=predicted, true=true)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        true = _as_quadrilaterals(truth.shapes)
        found = _as_quadrilaterals(predictions.shapes)
        if criterion.probabilistic:
            return probabilistic_iou(found.gaussians[predicted], true.gaussians[objects])
        return loops.quadrilateral_iou(
            found.corners, found.area, true.corners, true.area, criterion.crowd, predicted, objects, criterion.least
        )

    def sketch(self, side: Truth | Predictions, reach: Reach | None) -> Sketch:
        return Sketch(corners=_as_quadrilaterals(side.shapes).corners.reshape(-1, 4, 2))


def _as_quadrilaterals(shapes: Shapes | None) -> Quadrilaterals:
    assert isinstance(shapes, Quadrilaterals)
    return shapes

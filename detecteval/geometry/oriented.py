"""Turned rectangles and other quadrilaterals, compared by the IoU of their exact areas."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Floats, Indices, ReadOnlyArrays
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.geometry.base import Bounds, Criterion, Faults, GatheredShapes, Geometry, Place, Reach, Sketch
from detecteval.geometry.corners import boxes_around, corners_of_boxes, corners_of_turned, crosses_itself
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.oriented_gaussians import boxes_of_reach, gaussians_of, probabilistic_iou
from detecteval.geometry.rows import rows_of_numbers, unusable_rows
from detecteval.kernels import loops
from detecteval.kernels.twins.quadrilaterals import enclosed_areas

_TURNED = 5
_CORNERS = 8
_FORMS = "the centre's x and y, the width, the height and the angle in radians, or the x and y of four corners"


@dataclass(frozen=True, eq=False, repr=False)
class Quadrilaterals(ReadOnlyArrays):
    corners: Floats  # the x and y of each in turn
    area: Floats  # of a rectangle, its width times its height, which the corners have rounded

    def __getitem__(self, rows: Any) -> "Quadrilaterals":
        return Quadrilaterals(self.corners[rows], self.area[rows])

    @functools.cached_property
    def gaussians(self) -> Floats:
        return gaussians_of(self.corners)


class _GatheredQuadrilaterals(GatheredShapes):
    def __getitem__(self, rows: Any) -> "_GatheredQuadrilaterals":
        return _GatheredQuadrilaterals(self.geometry, self.columns[rows])

    def finished(self, row_sizes: Floats, place: Place, *, fractions: bool) -> Shapes:
        shapes = _as_quadrilaterals(self.columns)
        if not fractions:
            return shapes
        scale = np.nan_to_num(row_sizes, nan=1.0)
        corners = shapes.corners * np.tile(scale, 4)
        return Quadrilaterals(corners, enclosed_areas(corners))


class OrientedGeometry(Geometry):
    plural = "oriented boxes"
    batch_key = "boxes"
    takes_corners = True
    takes_boxes = True
    protocols = ("coco", "dota", "dota-1.5", "ultralytics-8.4", "ultralytics-8.3")

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        corners, length, faults = rows_of_numbers(values, count, (_TURNED, _CORNERS), _FORMS)
        is_turned = length == _TURNED
        turned = corners[is_turned, :_TURNED]
        if not limits.are_coordinates(turned) or not limits.are_coordinates(corners[~is_turned]):
            faults = _unusable(corners, length) | faults
        if not scored:
            for row in np.flatnonzero(is_turned & (corners[:, 2:4] < 0).any(axis=1)).tolist():
                faults[row] = f"the true box {corners[row, :_TURNED].tolist()} has a negative side. Give {_FORMS}."
        with np.errstate(over="ignore", invalid="ignore"):
            faults = _crossed(corners, np.flatnonzero(length == _CORNERS)) | faults
            area = enclosed_areas(corners)
            turned[:, 2:4] = turned[:, 2:4].clip(0)  # like a plain box with a negative side, it overlaps nothing
            area[is_turned] = box_areas(turned)
            corners[is_turned] = corners_of_turned(turned)
            return _GatheredQuadrilaterals(self, Quadrilaterals(corners, area)), boxes_around(corners), faults

    def of_boxes(self, box: Floats) -> Quadrilaterals:
        box = np.hstack([box[:, :2], box[:, 2:].clip(0)])
        return Quadrilaterals(corners_of_boxes(box), box_areas(box))

    def areas(self, shapes: Shapes) -> Floats:
        return _as_quadrilaterals(shapes).area

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        sides = [_as_quadrilaterals(side.shapes) for side in (predictions, truth)]
        if criterion.probabilistic:
            predicted, true = (boxes_of_reach(side.gaussians, criterion.least) for side in sides)
        else:
            predicted, true = (boxes_around(side.corners) for side in sides)
        return super().bounds(truth, predictions, criterion)._replace(predicted=predicted, true=true)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        true = _as_quadrilaterals(truth.shapes)
        found = _as_quadrilaterals(predictions.shapes)
        if criterion.probabilistic:
            return probabilistic_iou(found.gaussians[predicted], true.gaussians[objects])
        return loops.quadrilateral_iou(
            found.corners, found.area, true.corners, true.area, criterion.crowd, predicted, objects
        )

    def sketch(self, side: Truth | Predictions, reach: Reach | None) -> Sketch:
        return Sketch(corners=_as_quadrilaterals(side.shapes).corners.reshape(-1, 4, 2))


def _as_quadrilaterals(shapes: Shapes | None) -> Quadrilaterals:
    assert isinstance(shapes, Quadrilaterals)
    return shapes


def _unusable(numbers: Floats, length: Any) -> Faults:
    faults = {}
    for form in (_TURNED, _CORNERS):
        rows = np.flatnonzero(length == form)
        faults |= {int(rows[at]): fault for at, fault in unusable_rows(numbers[rows, :form], "box").items()}
    return faults


def _crossed(corners: Floats, rows: Any) -> Faults:
    return {
        row: f"the quadrilateral {corners[row].tolist()} crosses itself, so it has no one area. "
        "Give its corners in their order around it, in either direction."
        for row in rows[crosses_itself(corners[rows])].tolist()
    }

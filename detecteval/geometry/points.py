"""Points in two or three dimensions, which hit an object that is near enough.

The similarity is 1 - distance / (2 reach): 1 on the object, 1/2 at the edge of its reach, and 0 at twice that.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, ReadOnlyArrays
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.geometry.base import (
    ANY_AREA,
    TOUCHING,
    Bounds,
    Criterion,
    Faults,
    GatheredShapes,
    Geometry,
    Place,
    Reach,
    Sketch,
)
from detecteval.geometry.rows import rows_of_numbers, unusable_rows

AT_THE_EDGE = 0.5
_JUST_OUTSIDE = float(np.nextafter(AT_THE_EDGE, 0))
_MARGIN = 1e-3  # of the reach, around the boxes that propose pairs


@dataclass(frozen=True, eq=False, repr=False)
class Points(ReadOnlyArrays):
    centre: Floats  # x, y and z, which is NaN in the plane
    radius: Floats  # NaN where none is given

    def __getitem__(self, rows: Any) -> "Points":
        return Points(self.centre[rows], self.radius[rows])

    @property
    def is_solid(self) -> Flags:
        return ~np.isnan(self.centre[:, 2])


class _GatheredPoints(GatheredShapes):
    def finished(self, row_sizes: Floats, place: Place, *, fractions: bool) -> Shapes:
        points = _as_points(self.columns)
        if not fractions:
            return points
        scale = np.column_stack([row_sizes, np.ones(len(row_sizes))])
        return Points(points.centre * np.nan_to_num(scale, nan=1.0), points.radius)


class PointGeometry(Geometry):
    """A row's box is the one that it was given as, or else has no size."""

    plural = "points"
    noun = "point"
    similarity_name = "distance"
    batch_key = "points"
    takes_points = True
    takes_boxes = True
    lies_in_pixels = False
    protocols = ("coco", "luna16")
    default_caps = ()
    default_size_ranges = (ANY_AREA,)
    fixed_threshold = AT_THE_EDGE

    def chosen_reach(self, given: float | str | None, usual: Reach | None) -> Reach:
        if given is None and usual is None:
            raise InputError(
                f"Points need to know how near a hit is. Give {spell('within', placeholder='D')} in the units of the "
                f"coordinates, or {spell('within', 'radius')} for each object's own radius."
            )
        reach = usual or Reach(None)
        return reach if given is None or isinstance(given, str) else reach._replace(distance=given)

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        rows, _, faults = rows_of_numbers(values, count, (2, 3, 4), "x and y, or x, y and z")
        points = Points(rows[:, :3], rows[:, 3])
        dimensions = 3 if points.is_solid.any() else 2
        faults = unusable_rows(rows[:, :dimensions], "point") | faults
        return _GatheredPoints(self, points), np.hstack([rows[:, :2], np.zeros((count, 2))]), faults

    def of_boxes(self, box: Floats) -> Points:
        unknown = np.full(len(box), np.nan)
        return Points(np.column_stack([box[:, :2] + box[:, 2:] / 2, unknown]), unknown)

    def as_regions(self, shapes: Shapes, box: Floats) -> Points:
        """A flat box holds the points within it, so it needs no radius."""
        points = _as_points(shapes)
        needs_none = np.isnan(points.radius) & ~points.is_solid & (box[:, 2:] > 0).all(axis=1)
        return Points(points.centre, np.where(needs_none, 0, points.radius))

    def refuse_unfit(self, truth: Shapes, predicted: Shapes, reach: Reach | None, places: tuple[Place, Place]) -> None:
        true = _as_points(truth)
        solid = [_as_points(side).is_solid[:1].tolist() for side in (truth, predicted)]
        if [True] in solid and [False] in solid:
            with_z, without = places if solid[0] == [True] else places[::-1]
            raise InputError(f"{without(0)}: the point has no z, but {with_z(0)} has. Give z for both, or for neither.")
        assert reach is not None
        radius = _reaches(true, reach)
        unusable = ~(np.isfinite(radius) & (radius >= 0))
        if unusable.any():
            row = int(unusable.argmax())
            cause = "missing" if np.isnan(radius[row]) else "negative or infinite"
            raise InputError(
                f"{places[0](row)}: the radius is {cause}, and {spell('within', 'radius')} needs it. Give each a "
                f"radius or a diameter, or one distance for all with {spell('within', placeholder='D')}."
            )

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        assert criterion.reach is not None
        true = _as_points(truth.shapes)
        farthest = _reaches(true, criterion.reach) * 2 * (1 - criterion.least)
        margin = _MARGIN * (farthest.max() or 1)
        found = _as_points(predictions.shapes)
        farthest = np.where(criterion.crowd, np.maximum(farthest, truth.box[:, 2:].max(axis=1)), farthest)
        return Bounds(_squares(found, np.full(found.radius.size, margin)), _squares(true, farthest + margin), TOUCHING)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        assert criterion.reach is not None
        squared = _squared_distances(truth, predictions, objects, predicted)
        distance = np.sqrt(squared)
        reach = _reaches(_as_points(truth.shapes), criterion.reach)[objects]
        hits = squared < reach**2 if criterion.reach.distance is None else distance <= reach
        if criterion.crowd.any():
            hits |= criterion.crowd[objects] & _lie_in_boxes(
                _as_points(predictions.shapes)[predicted], truth.box[objects]
            )
        in_reaches = np.divide(distance, reach, out=np.full(reach.size, np.inf), where=reach > 0)
        similarity = (1 - in_reaches / 2).clip(0)
        # Rounding must not move a pair across the edge.
        return np.asarray(np.where(hits, np.maximum(similarity, AT_THE_EDGE), np.minimum(similarity, _JUST_OUTSIDE)))

    def in_reaches(self, similarity: Any) -> Any:
        return 2 * (1 - similarity)

    def nearness(self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices) -> Floats:
        """The nearest object is taken, whatever its radius."""
        distance = np.sqrt(_squared_distances(truth, predictions, objects, predicted))
        return np.asarray(AT_THE_EDGE + (1 - AT_THE_EDGE) / (1 + distance))

    def sketch(self, side: Truth | Predictions, reach: Reach | None) -> Sketch:
        assert reach is not None
        points = _as_points(side.shapes)
        return Sketch(
            corners=points.centre[:, None, :2],
            reach=_reaches(points, reach) if isinstance(side, Truth) else None,
            depth=points.centre[:, [2, 2]] if points.is_solid.any() else None,
        )


def _as_points(shapes: Shapes | None) -> Points:
    assert isinstance(shapes, Points)
    return shapes


def _reaches(points: Points, reach: Reach) -> Floats:
    if reach.distance is not None:
        return np.full(points.radius.size, reach.distance)
    if reach.unmeasured_radius is None:
        return points.radius
    return np.where(points.radius < 0, reach.unmeasured_radius, points.radius)


def _squares(points: Points, half_side: Floats) -> Floats:
    return np.column_stack([points.centre[:, :2] - half_side[:, None], 2 * half_side, 2 * half_side])


def _lie_in_boxes(points: Points, box: Floats) -> Flags:
    """A region that was given as a flat box holds all points within it, however far from its centre."""
    offset = points.centre[:, :2] - box[:, :2]
    return np.asarray(((offset >= 0) & (offset < box[:, 2:])).all(axis=1) & ~points.is_solid)


def _squared_distances(truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices) -> Floats:
    offsets = _as_points(truth.shapes).centre[objects] - _as_points(predictions.shapes).centre[predicted]
    squared: Floats = np.nansum(offsets**2, axis=1)
    return squared

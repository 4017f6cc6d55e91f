"""Shapes other than boxes, on their way from a reader to the joined columns."""

import dataclasses
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Shapes
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Geometry
from detecteval.geometry.layouts import is_fractional
from detecteval.geometry.registry import geometry_named


class FinishedShapes(NamedTuple):
    shapes: Shapes | None = None  # None: the side has only boxes
    area: Floats | None = None  # None: that of the boxes


def with_shapes(source: Source, values: Iterable[Any], geometry: str) -> Source:
    """With one shape per row, from `values`. Rows without a box of their own get the one around their shape."""
    scored = source.score is not None
    shapes, around, faults = geometry_named(geometry).gather(values, source.image.size, scored=scored)
    unboxed = np.logical_and.reduce([np.isnan(column) for column in source.box.T])
    box = around if unboxed.all() else np.where(unboxed[:, None], around, source.box)
    return dataclasses.replace(source, shapes=shapes, unboxed=unboxed, box=box, faults=faults | dict(source.faults))


def with_shapes_alone(source: Source, values: Iterable[Any], geometry: str) -> Source:
    """Every row gets the box around its shape, and is measured by the shape. Fractions stay fractions."""
    shapes, around, faults = geometry_named(geometry).gather(values, source.image.size, scored=source.score is not None)
    unboxed = np.ones(source.image.size, bool)
    source = dataclasses.replace(
        source, shapes=shapes, unboxed=unboxed, box=around, faults=faults | dict(source.faults)
    )
    return in_layout(source, source.layout)


def in_layout(source: Source, layout: str) -> Source:
    """Boxes that are only those around turned boxes, solids or points have no order of numbers left to state."""
    if source.shapes is not None and source.shapes.geometry.is_few_numbers and np.all(source.unboxed):
        layout = "xywhn" if is_fractional(layout) else "xywh"
    return dataclasses.replace(source, layout=layout)


def with_polygons_drawn(truth: Source) -> Source:
    """Draws those on images of known size once, however many predictions are then joined to the truth."""
    if truth.shapes is None:
        return truth
    row_sizes = truth.known_sizes()[truth.image]
    shapes = truth.shapes.drawn_where_sized(row_sizes, truth.place, fractions=is_fractional(truth.layout))
    return dataclasses.replace(truth, shapes=shapes)


def finished_shapes(truth: Source, predictions: Source, image: Indices) -> tuple[FinishedShapes, FinishedShapes]:
    """The shapes of the truth and of the predictions. `image` is each prediction's among the truth's.

    Where boxes are compared, a side may still have shapes of any kind, which its records gave in place of boxes.
    """
    sizes = truth.known_sizes()
    for side, side_image in ((truth, truth.image), (predictions, image)):
        if side.shapes is not None:
            sizes = side.shapes.image_sizes(side_image, sizes)
    return finished_side(truth, truth.image, sizes), finished_side(predictions, image, sizes)


def or_of_boxes(finished: FinishedShapes, box: Floats, geometry: Geometry) -> FinishedShapes:
    """For a side that has only boxes, the shapes that they stand for."""
    if finished.shapes is not None or not geometry.takes_boxes:
        return finished
    shapes = geometry.of_boxes(box)
    return FinishedShapes(shapes, geometry.areas(shapes))


def finished_side(side: Source, image: Indices, image_sizes: Floats) -> FinishedShapes:
    if side.shapes is None:
        return FinishedShapes()
    row_sizes = image_sizes.take(image, axis=0)
    shapes = side.shapes.finished(row_sizes, side.place, fractions=is_fractional(side.layout))
    return FinishedShapes(shapes, side.shapes.geometry.areas(shapes))

"""A side in which some rows are turned boxes or points, and the others plain boxes."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes_alone
from detecteval.formats.source.source import Source
from detecteval.geometry.corners import corners_of_boxes
from detecteval.geometry.layouts import to_xywh
from detecteval.geometry.registry import geometry_named


def with_some_shapes(source: Source, shapes: Mapping[int, Sequence[float]], side: Side) -> Source:
    """`shapes` are by row. Each other row becomes the four corners of its box, or its centre."""
    if not shapes:
        return source
    geometry = geometry_named(side.reading.geometry)
    start, sides = np.hsplit(to_xywh(source.box, source.layout), 2)
    if geometry.takes_corners:
        values = corners_of_boxes(np.hstack([start, sides.clip(0)]))
    else:
        values = np.hstack([start + sides / 2, np.full_like(sides, np.nan)])
    values[list(shapes)] = list(shapes.values())
    if not side.scored:  # the boxes are about to be replaced, and could not be checked later
        negative = np.flatnonzero((sides < 0).any(axis=1)).tolist()
        faults = dict.fromkeys(negative, "the true box has a negative width or height. Mend its corners.")
        source = dataclasses.replace(source, faults=faults | dict(source.faults))
    return with_shapes_alone(source, values, geometry.name)

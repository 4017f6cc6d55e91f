"""Ultralytics' rows of oriented boxes: a class and four corners. Plain boxes may stand among them."""

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import Order
from detecteval.formats.readers.label_files import LabelColumns, parsed_columns, scanned_columns, scanned_corners
from detecteval.formats.readers.yolo_rows import CORNER_NUMBERS
from detecteval.formats.source.mixed_shapes import with_some_shapes
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes_alone
from detecteval.formats.source.source import Source

_FAR_OUTSIDE = 3  # in sides of the image


def turned_columns(contents: list[bytes], paths: list[str], order: Order, side: Side) -> LabelColumns:
    scanned = scanned_corners(contents, paths, order) or scanned_columns(contents, paths, order)
    return scanned or parsed_columns(contents, paths, order, side, turned=True)


def with_corners(source: Source, columns: LabelColumns, side: Side) -> Source:
    if columns.corners is not None:
        _refuse_pixels(columns.corners, source, side)
        return with_shapes_alone(source, columns.corners, side.reading.geometry)
    outlines = {row: outline for row, outline in enumerate(columns.outlines) if outline}
    _refuse_pixels(np.array(list(outlines.values())).reshape(-1, CORNER_NUMBERS), source, side)
    return with_some_shapes(source, outlines, side)


def _refuse_pixels(corners: Floats, source: Source, side: Side) -> None:
    """With numbers for classes, DOTA's rows are as long as these, and have their class at the other end."""
    if 2 * np.count_nonzero(corners > _FAR_OUTSIDE) > corners.size:
        columns = "class,corners,score" if side.needs_scores else "class,corners"
        raise InputError(
            f"{source.origin}: the corners are pixels, where Ultralytics has fractions. If the class follows them, "
            f"give {spell(side.format_option, 'dota')}; if it comes first, {spell(side.columns_option, columns)}."
        )

"""The points in a table's columns."""

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.data.problems import InputError, examples
from detecteval.formats.readers.shape_columns import ShapeColumns, TableShapes, are_blank, centres_of
from detecteval.formats.tables.shape_titles import ANGLES, IN_DEPTH, measure_of
from detecteval.formats.tables.table import header_key
from detecteval.geometry.layouts import is_fractional

_CENTRES = (("cx", "cy"), ("cxn", "cyn"))
_POSITIONS = (("x", "y"), ("xn", "yn"))
_FEWEST_ROWS = 4  # from which sizes that repeat say something


def points_in(columns: ShapeColumns) -> TableShapes | None:
    """None where the table has only plain boxes, whose centres the join will take."""
    pair = _pair_of_coordinates(columns)
    if pair is None and columns.box is None:
        raise columns.refusal("no columns make a point or a box", "x, y and, in three dimensions, z")
    if pair is None:
        _refuse_sizes_of_images(columns)
    z = _centre_in_depth(columns)
    radius = _radius(columns)
    columns.pass_over([*ANGLES, *IN_DEPTH])  # turning a box leaves its centre where it is
    if pair is not None:
        in_fractions = pair[0].endswith("n")
        given = plane = np.column_stack([columns.numbers(role) for role in pair])
    elif z is None and radius is None:
        return None
    else:
        layout, given = columns.plain_box()
        in_fractions = is_fractional(layout)
        plane = centres_of(given, layout)
    _refuse_mixed_units(columns)
    absent = np.full(len(plane), np.nan)
    z = absent if z is None else z
    values = np.column_stack([plane, z, absent if radius is None else radius])
    return TableShapes(values, are_blank(given, z), in_fractions)


def _pair_of_coordinates(columns: ShapeColumns) -> tuple[str, str] | None:
    """The roles that give the point outright. None where it is the centre of a box."""
    _, of_box = columns.box or ("", [])
    may_be_corner = columns.box is not None and bool(columns.titles("w", "wn"))
    pairs = _CENTRES if may_be_corner else _CENTRES + _POSITIONS
    return next((pair for pair in pairs if columns.has(*pair) and pair[0] not in of_box), None)


def _refuse_sizes_of_images(columns: ShapeColumns) -> None:
    """Beside x and y, a width and a height that repeat and that hold every point are rather the image's."""
    titles = list(map(header_key, columns.titles("w", "h")))
    if columns.box != ("xywh", ["x", "y", "w", "h"]) or sorted(titles) != ["height", "width"]:
        return
    _, box = columns.plain_box()
    box = box[np.isfinite(box).all(axis=1)]
    if len(box) < _FEWEST_ROWS or (box[:, :2] > box[:, 2:]).any():
        return
    if 2 * len(np.unique(box[:, 2:], axis=0)) <= len(box):
        raise columns.refusal(
            "width and height could be those of the image or of a box", "image_width and image_height, or w and h"
        )


def _centre_in_depth(columns: ShapeColumns) -> Floats | None:
    if columns.has("cz"):
        return columns.numbers("cz")
    ends = columns.ends_in_depth()
    if ends is not None:
        return (ends[0] + ends[1]) / 2
    if columns.has("z"):
        return columns.numbers("z")
    if columns.titles(*IN_DEPTH.keys() - {"d"}):
        raise columns.refusal("the columns of depth are incomplete", "z, or zmin and zmax")
    return None


def _radius(columns: ShapeColumns) -> Floats | None:
    """Read only where it decides the hits, so that a cell such as "<3" is otherwise no fault."""
    if not columns.side.needs_radii:
        return None
    if columns.has("radius"):
        return columns.numbers("radius")
    if columns.has("diameter"):
        return columns.numbers("diameter") / 2
    if columns.box is None and [measure_of(title).name for title in columns.titles("d")] == ["d"]:
        return columns.numbers("d") / 2  # a point has no depth
    return None


def _refuse_mixed_units(columns: ShapeColumns) -> None:
    titles = [title for title in columns.titles_read() if measure_of(title).unit]
    if len({measure_of(title).unit for title in titles}) > 1:
        raise InputError(
            f"{columns.table.origin}: {examples(titles)} are in different units, so no distance can be taken. "
            "Convert them to one."
        )

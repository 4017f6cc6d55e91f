"""The oriented boxes in a table's columns: four corners, or a box and its angle."""

import math

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.problems import CodedWarning
from detecteval.formats.readers.shape_columns import ShapeColumns, TableShapes, are_blank, centres_of
from detecteval.formats.tables.shape_titles import ANGLES, DEGREES, RADIANS, corner_columns
from detecteval.geometry.layouts import is_fractional, to_xywh

_FULL_TURN = 2 * math.pi + 0.02  # a file may have rounded it up
_RARE = 0.1  # of the angles


def turned_boxes_in(columns: ShapeColumns) -> TableShapes | None:
    """None where the table has only upright boxes."""
    found = corner_columns(columns.table.header)
    if found is not None:
        positions, in_fractions = found
        if len(positions) != 8:
            raise columns.refusal(f"an oriented box has 4 corners, not {len(positions) // 2}", "x1, y1 to x4, y4")
        columns.pass_over(ANGLES)
        corners = np.column_stack(list(map(columns.numbers_at, positions)))
        return TableShapes(corners, are_blank(corners), in_fractions)
    role = next((role for role in ANGLES if columns.has(role)), None)
    return None if role is None or columns.box is None else _boxes_with_angles(columns, role)


def _boxes_with_angles(columns: ShapeColumns, role: str) -> TableShapes:
    columns.pass_over(ANGLES)
    layout, box = columns.plain_box()
    angle = columns.numbers(role)
    turns = angle[np.isfinite(angle) & (angle != 0)]
    if is_fractional(layout) and turns.size:
        raise columns.refusal(
            "a box in fractions of the image is no longer a rectangle when turned and scaled",
            "without the n, if they are pixels",
        )
    in_degrees = role == DEGREES or (role != RADIANS and bool((np.abs(turns) > _FULL_TURN).any()))
    warnings = _doubts_of_corner(columns) if turns.size else []
    if role not in (DEGREES, RADIANS) and _unit_is_in_doubt(turns):
        message = (
            f"In {columns.table.origin}, {columns.titles(role)[0]!r} was taken for "
            f"{'degrees' if in_degrees else 'radians'}, but its values leave that in doubt. "
            f"Call it {DEGREES} or {RADIANS}."
        )
        warnings.append(warning_codes.COLUMNS_AMBIGUOUS.saying(message))
    sides = to_xywh(box, layout)[:, 2:]
    values = np.column_stack([centres_of(box, layout), sides, np.radians(angle) if in_degrees else angle])
    return TableShapes(values, are_blank(box), is_fractional(layout), warnings)


def _unit_is_in_doubt(turns: Floats) -> bool:
    """Radians are not round numbers and span one turn at most; and few degrees are as small as radians."""
    if not turns.size:
        return False
    share_beyond = (np.abs(turns) > _FULL_TURN).mean()
    if share_beyond:
        return bool(share_beyond < _RARE and (turns % 0.5).any())
    return bool(not (turns % 1).any() or np.ptp(turns) > _FULL_TURN)


def _doubts_of_corner(columns: ShapeColumns) -> list[CodedWarning]:
    """With an angle, x and y are the corner in some tools and the centre in others."""
    if columns.box != ("xywh", ["x", "y", "w", "h"]) or columns.side.columns is not None:
        return []
    message = (
        f"In {columns.table.origin}, x and y were taken for the top left corner of the box before it is turned about "
        "its centre. Call them xmin and ymin to confirm that, or cx and cy if they are the centre."
    )
    return [warning_codes.COLUMNS_AMBIGUOUS.saying(message)]

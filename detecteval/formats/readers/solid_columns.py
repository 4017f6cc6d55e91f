"""The solid boxes in a table's columns."""

import numpy as np

from detecteval.data.spelling import spell
from detecteval.formats.readers.shape_columns import ShapeColumns, TableShapes, are_blank
from detecteval.formats.tables.shape_titles import IN_DEPTH
from detecteval.geometry.layouts import is_fractional, to_xywh


def solid_boxes_in(columns: ShapeColumns) -> TableShapes:
    depth = None if columns.box is None else columns.ends_in_depth()
    if depth is None:
        raise columns.refusal(
            f"{spell('iou_type', columns.side.reading.geometry)} needs six columns, or named fields of one, "
            "that make a solid box",
            "xmin, ymin, zmin, xmax, ymax, zmax or x, y, z, w, h, d or cx, cy, cz, w, h, d",
        )
    columns.pass_over(IN_DEPTH)
    layout, box = columns.plain_box()
    if is_fractional(layout):
        raise columns.refusal("solid boxes cannot be fractions of the image", "without the n, if they are lengths")
    corners = box
    if layout != "xyxy":
        sides = to_xywh(box, layout)
        corners = np.hstack([sides[:, :2], sides[:, :2] + sides[:, 2:]])
    near, far = depth
    return TableShapes(np.column_stack([corners[:, :2], near, corners[:, 2:], far]), are_blank(box, near, far))

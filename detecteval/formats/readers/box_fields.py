"""What the fields of boxes in a cell are, where nobody named them: the one usual order that the values allow."""

from collections.abc import Sequence

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_columns import BOX_MODE, role_of
from detecteval.formats.readers.box_keys import CORNERS, SIDES
from detecteval.formats.readers.box_records import Content
from detecteval.formats.source.request import Side
from detecteval.formats.tables.shape_titles import TURNED_CELLS, TURNED_FIELDS
from detecteval.formats.tables.table import Table, header_key
from detecteval.geometry.registry import geometry_named

SPECK = (0, 0, 1, 1)  # the box by which competitions mark an image without findings

# What stands before the four numbers, and after them.
_USUAL_ORDERS: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...] = (
    (("class", "score"), ()),
    (("score",), ()),
    (("score",), ("class",)),
    ((), ("score", "class")),
    ((), ("score",)),
    (("class",), ()),
    ((), ("class",)),
    ((), ()),
)
_CELLS_SAMPLED = 300
_BOXES_SAMPLED = 3000
_STRAY_SHARE = 0.1  # of the cells or boxes may be broken
_FEWEST_CORNERS = 10  # fewer boxes may all be wider than their x and taller than their y by chance


def usual_fields(contents: Sequence[Content], table: Table, column: int, side: Side) -> list[str]:
    """`contents` are those of the table's `column`."""
    roles = [role_of(title) or "_" for title in table.header]
    needs_score = side.needs_scores and "score" not in roles
    has_layout = bool(side.stated_layout) or BOX_MODE in roles
    filled = [content for content in contents if content.records or content.words]
    sample = filled[:: len(filled) // _CELLS_SAMPLED + 1]
    orders = {
        (before, after): boxes
        for before, after in _USUAL_ORDERS
        if ("score" in before + after or not needs_score)
        and (boxes := _possible_boxes(sample, before, after, has_layout))
    }
    readings = [[*before, *box, *after] for (before, after), boxes in orders.items() for box in boxes]
    turned = _fields_of_turned(sample, side)
    if turned and header_key(table.header[column]) in map(header_key, TURNED_CELLS):
        return turned
    readings = [turned, *readings] if turned else readings
    if len(readings) == 1 or not filled:
        return readings[0]
    if len(orders) == 1 and not turned:
        option = side.layout_option
        raise InputError(
            f"{table.origin}: the boxes in the column {table.header[column]!r} could be corners, or x, y, width and "
            f"height. Give {spell(option, 'xyxy')} or {spell(option, 'xywh')}."
        )
    score = ["score"] if needs_score else []
    guesses = readings[:2] or [["class", *score, *CORNERS], [*score, *SIDES]]
    examples = " or ".join(",".join([*roles[:column], *fields, *roles[column + 1 :]]) for fields in guesses)
    raise InputError(
        f"{table.origin}: the column {table.header[column]!r} does not show what the numbers of each box are. Name "
        f"them in its place with {spell(side.columns_option)}, as in {examples}; append n to those that are fractions."
    )


def _fields_of_turned(sample: Sequence[Content], side: Side) -> list[str]:
    """Those of an oriented box, where that is wanted and each list has as many numbers."""
    lengths = {len(record) for content in sample for record in content.records}
    if len(lengths) != 1 or not geometry_named(side.reading.geometry).takes_corners:
        return []
    return list(TURNED_FIELDS.get(lengths.pop(), ()))


def _possible_boxes(
    sample: Sequence[Content], before: Sequence[str], after: Sequence[str], has_layout: bool
) -> list[tuple[str, ...]]:
    """The layouts with which the cells can be read in this order."""
    roles = [*before, *CORNERS, *after]
    cells = [content.cut(len(roles)) for content in sample]
    whole = [records for records in cells if all(len(record) == len(roles) for record in records)]
    if len(whole) < (1 - _STRAY_SHARE) * len(cells):
        return []
    records = [record for records in whole for record in records][:_BOXES_SAMPLED]
    numbers = np.array([list(map(number_of, record)) for record in records]).reshape(-1, len(roles))
    if not all(_may_be(role, column) for role, column in zip(roles, numbers.T, strict=True)):
        return []
    boxes = np.unique(numbers[:, len(before) :][:, :4], axis=0)
    boxes = boxes[(boxes != SPECK).any(axis=1)]
    if not len(boxes) or has_layout:  # which then overrides this one
        return [CORNERS]
    return _layouts(boxes, usually_corners=tuple(before) == ("class", "score"))


def _may_be(role: str, numbers: Floats) -> bool:
    """Words are NaN."""
    if role == "class":
        return not (numbers % 1 > 0).any()
    if role == "score":
        return bool(((numbers >= 0) & (numbers <= 1)).all())
    return bool(np.isnan(numbers).sum() <= _STRAY_SHARE * numbers.size)


def _layouts(boxes: Floats, *, usually_corners: bool) -> list[tuple[str, ...]]:
    """Competitions that begin a box with its class and score, such as VinBigData's, go on with its corners."""
    largest = np.nan_to_num(boxes).max(axis=0)
    if ((largest > 0) & (largest <= 1)).any():  # fractions, or a score taken for a coordinate
        return []
    inverted_share = (boxes[:, 2:] < boxes[:, :2]).any(axis=1).mean()
    if usually_corners and not inverted_share and len(boxes) >= _FEWEST_CORNERS:
        return [CORNERS]
    # Values can rule out corners, but never sides: a large object is wider than its x and taller than its y.
    return [SIDES] if inverted_share > _STRAY_SHARE else [CORNERS, SIDES]

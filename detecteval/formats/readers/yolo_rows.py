"""One line of a label file, in a given order of columns or in YOLO's."""

import math
from typing import NamedTuple

from detecteval.data.problems import counted, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import number_of, to_flag
from detecteval.formats.readers.box_columns import ONLY_CLASS, Order
from detecteval.formats.readers.loose_rows import with_class_joined, without_difficult
from detecteval.formats.source.request import remedy_for_no_scores
from detecteval.formats.tables.lines import split_line
from detecteval.geometry.layouts import LARGEST_FRACTION

BOX_NUMBERS = 4
CORNER_NUMBERS = 8
_FEWEST_POLYGON_NUMBERS = 6
_FEWEST_GLUED_FIELDS = 9  # two rows of five, with no space between them
_USUAL_LENGTH = len("0.500000")  # of a number as most tools write it
VISIBILITIES = (0, 1, 2)  # of a keypoint


class RowFault(Exception):
    """One line cannot be read."""


class LabelRow(NamedTuple):
    name: str  # of the class
    box: list[float]
    score: float
    difficult: bool = False
    crowd: bool = False
    outline: list[float] | None = None  # the numbers of a polygon, or of keypoints


UNREAD_ROW = LabelRow("", [math.nan] * BOX_NUMBERS, math.nan)


def parse_line(line: str, order: Order, *, turned: bool = False) -> LabelRow:
    """`turned` says that the long rows are meant to be turned boxes. Raises RowFault."""
    cells = split_line(line, 0 if order.is_yolo else len(order.roles))
    cells, is_difficult = without_difficult(cells, order.roles)
    cells = with_class_joined(cells, order.roles)
    if not order.is_yolo:
        row = _row_in_order(cells, order)
    else:
        row = _turned_row(cells, order) if turned else _yolo_row(cells, order)
    return row._replace(difficult=True) if is_difficult else row


def _row_in_order(cells: list[str], order: Order) -> LabelRow:
    if len(cells) != len(order.roles):
        roles = ",".join(role or "_" for role in order.roles)
        raise RowFault(f"{counted(len(cells), 'field')}, but the columns are {roles}. Mend the line or the columns.")
    of_role = dict(zip(order.roles, cells, strict=True))
    return LabelRow(
        name=of_role.get("class", ONLY_CLASS),
        difficult=_flag(of_role.get("difficult")),
        crowd=_flag(of_role.get("crowd")),
        score=finite_number(of_role["score"]) if "score" in of_role else math.nan,
        box=[finite_number(cells[column]) for column in order.box],
    )


def _flag(cell: str | None) -> bool:
    try:
        return to_flag(cell)
    except ValueError as error:
        raise RowFault(f"a flag is {error}. Give 0 or 1.") from None


def finite_number(cell: str) -> float:
    try:
        number = math.nan if "_" in cell else float(cell)  # Python would read 1_0 as ten
    except ValueError:
        number = number_of(cell)
    if not math.isfinite(number):
        raise RowFault(f"{quoted(cell)} is not a finite number. Put one there.")
    return number


def _yolo_row(cells: list[str], order: Order) -> LabelRow:
    """A class, then a box, a box with keypoints or a polygon, and then perhaps a score and a track's id."""
    if len(cells) >= _FEWEST_GLUED_FIELDS and not order.pose and _is_glued(cells, len(order.roles)):
        raise RowFault(f"{len(cells)} fields look like rows run together, not a polygon. Put each on its own line.")
    name = cells[0] if cells else ""
    scored = "score" in order.roles or (order.may_have_score and _has_score(cells, order.pose))
    if scored and _ends_in_track(cells, order.pose):
        cells = cells[:-1]
    numbers, score = _without_score([finite_number(cell) for cell in cells[1:]], scored, order.pose)
    if len(numbers) == BOX_NUMBERS:
        return LabelRow(name, numbers, score)
    if order.pose and len(numbers) > BOX_NUMBERS:
        return LabelRow(name, numbers[:BOX_NUMBERS], score, outline=numbers[BOX_NUMBERS:])
    _check_polygon_length(len(numbers), len(cells), scored)
    _check_polygon_range(numbers)
    return LabelRow(name, _box_around(numbers), score, outline=numbers)


def _turned_row(cells: list[str], order: Order) -> LabelRow:
    """Four corners, which may lie far outside the image, or else a plain box."""
    after_corners = len(cells) - 1 - CORNER_NUMBERS
    needs_score = "score" in order.roles
    if after_corners == 0 and needs_score:
        raise RowFault(f"the score is missing. {remedy_for_no_scores()}")
    may_have_score = needs_score or order.may_have_score
    is_tracked = may_have_score and after_corners == 2 and _ends_in_track(cells, 0)
    is_whole = after_corners == 0 or (may_have_score and after_corners == 1) or is_tracked
    if is_whole and not _is_glued(cells, len(order.roles)):
        corners = list(map(finite_number, cells[1 : 1 + CORNER_NUMBERS]))
        score = finite_number(cells[1 + CORNER_NUMBERS]) if after_corners else math.nan
        return LabelRow(cells[0], _box_around(corners), score, outline=corners)
    if after_corners == 1 and not may_have_score:
        raise RowFault(
            "10 fields, where a class and four corners are 9. Give the truth first, without scores; for DOTA's rows, "
            f"give {spell('truth_format', 'dota')}."
        )
    row = _yolo_row(cells, order)
    if row.outline is not None:
        raise RowFault(
            f"the polygon has {len(row.outline) // 2} points, and an oriented box has four. Give the corners of a "
            f"rectangle around it, or compare polygons with {spell('iou_type', 'segm')}."
        )
    if not may_have_score and not math.isnan(row.score):
        raise RowFault("a number follows the box, which may be an angle or a score. Give the class and four corners.")
    return row


def _has_score(cells: list[str], pose: int) -> bool:
    """For a line that may have none."""
    count = len(cells) - 1
    if pose:
        return count not in (BOX_NUMBERS, BOX_NUMBERS + pose)
    may_end_in_id = count > BOX_NUMBERS and cells[-1].isdecimal() and cells[-1] != "0"
    return count % 2 == 1 or (may_end_in_id and _ends_in_track(cells, pose))


def _ends_in_track(cells: list[str], pose: int) -> bool:
    """Whether a whole shape and its score are followed by a whole number, as Ultralytics' trackers write."""
    shape_length = len(cells) - len(("class", "score", "track"))
    if pose:
        is_whole_shape = shape_length in (BOX_NUMBERS, BOX_NUMBERS + pose)
    else:
        is_whole_shape = shape_length >= BOX_NUMBERS and shape_length % 2 == 0
    if not is_whole_shape:
        return False
    track = finite_number(cells[-1])
    # Ids start at 1. A polygon without its score may end on the border, so a 1 with decimals is no id there.
    is_id = track.is_integer() and (track > 1 or cells[-1] == "1" or shape_length == BOX_NUMBERS)
    return is_id and 0 <= finite_number(cells[-2]) <= 1


def _without_score(numbers: list[float], scored: bool, pose: int) -> tuple[list[float], float]:
    """The numbers of the shape, and the score or NaN. A true box may have a score too, which is warned of later."""
    count = len(numbers)
    is_box_and_score = count == BOX_NUMBERS + 1
    if scored and not is_box_and_score and count in (BOX_NUMBERS, BOX_NUMBERS + pose):
        raise RowFault(f"the score is missing. {remedy_for_no_scores()}")
    if is_box_and_score or (scored and numbers):
        return numbers[:-1], numbers[-1]
    return numbers, math.nan


def _check_polygon_length(count: int, fields: int, scored: bool) -> None:
    is_long_enough = count >= _FEWEST_POLYGON_NUMBERS
    if is_long_enough and count % 2 == 0:
        return
    if is_long_enough and scored:
        raise RowFault(
            f"{fields} fields make a polygon without its score, or a box with keypoints. For keypoints, give the "
            f"data.yaml. {remedy_for_no_scores()}"
        )
    box = "class,cxn,cyn,wn,hn,score" if scored else "class,cxn,cyn,wn,hn"
    option = spell("pred_columns" if scored else "truth_columns")
    raise RowFault(
        f"{counted(fields, 'field')} {'is' if fields == 1 else 'are'} neither a box ({box}) nor a polygon. "
        f"Mend the line, or give the order with {option}; for keypoints, give the data.yaml."
    )


def _check_polygon_range(numbers: list[float]) -> None:
    """A few large numbers among fractions are the classes of further rows."""
    largest = max(numbers)
    if largest <= LARGEST_FRACTION:
        return
    keypoints = numbers[BOX_NUMBERS:]
    if len(keypoints) % 3 == 0 and set(keypoints[2::3]) <= set(VISIBILITIES):
        return  # those have their own message
    large_count = sum(number > 1 for number in numbers)
    if large_count <= len(numbers) // 4:
        raise RowFault(
            f"the polygon has {largest:g} among fractions, as when rows run together. Give each its own line."
        )


def _box_around(polygon: list[float]) -> list[float]:
    """As a centre and sides."""
    xs = polygon[::2]
    ys = polygon[1::2]
    left, right = min(xs), max(xs)
    top, bottom = min(ys), max(ys)
    return [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]


def _is_glued(cells: list[str], width: int) -> bool:
    """Whether a class number stands among the fractions, where the next row of `width` fields would start."""
    starts = range(width, len(cells), width)
    if len(cells) % width == 0 and all(cells[start].isdigit() for start in starts):
        # A polygon that touches the border has its zeros and ones in other places too.
        return sum(cell.isdigit() for cell in cells[1:]) == len(starts)
    if len(cells) != 2 * width - 1:
        return False
    # With no space between the rows, the class lengthens the last number of the first.
    seam = cells[width - 1].removeprefix("-")  # a corner may lie just outside the image
    others = cells[1 : width - 1] + cells[width:]
    if len(seam) <= _USUAL_LENGTH or any(len(cell) != _USUAL_LENGTH for cell in others):
        return False
    # A small number, or an exact binary fraction, may be longer by itself.
    return not seam.startswith("0.0") and not seam.endswith("5")

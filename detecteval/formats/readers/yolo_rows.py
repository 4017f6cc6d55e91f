"""One line of a text file of boxes, in a given order of columns or in YOLO's."""

import math
import re
from typing import NamedTuple

from detecteval.data.problems import InputError, counted, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import number_of, to_flag
from detecteval.formats.readers.box_columns import ONLY_CLASS, find_box, role_of
from detecteval.formats.source.request import Side
from detecteval.options.values import listed

YOLO = ("class", "cxn", "cyn", "wn", "hn")


class RowFault(Exception):
    """One line cannot be read."""


class Order(NamedTuple):
    roles: tuple[str | None, ...]  # None: a column to pass over
    layout: str
    box: tuple[int, ...]  # where its four numbers stand
    is_yolo: bool = False  # then a longer line is a polygon, or a box with `pose` numbers after it
    pose: int = 0

    @classmethod
    def of(cls, roles: tuple[str | None, ...]) -> "Order | None":
        found = find_box(roles)
        if found is None or any(roles.count(role) > 1 for role in roles if role):
            return None
        return cls(roles, found[0], tuple(map(roles.index, found[1])))


def chosen_order(side: Side, pose: int = 0) -> Order:
    if side.columns is None:
        return Order((*YOLO, "score") if side.scored else YOLO, "cxcywhn", (1, 2, 3, 4), True, pose)
    names = listed(side.columns)
    order = Order.of(tuple(map(role_of, names)))
    if order is None or any(role is None and name != "_" for name, role in zip(names, order.roles, strict=True)):
        raise InputError(
            f"{spell(side.columns_option)} is {','.join(names)!r}. "
            "Give four box columns (xmin,ymin,xmax,ymax or x,y,w,h or "
            "cx,cy,w,h; with n appended for fractions), and any of class, image, score, "
            "difficult, crowd and _, each once."
        )
    return order


def split_line(line: str) -> list[str]:
    """By tabs, semicolons, spaces or commas, whichever first gives the five fields that every row has."""
    for separator in ("\t", ";"):
        if line.count(separator) >= 4:
            return [cell.strip().strip('"') for cell in line.strip().rstrip(separator).split(separator)]
    cells = line.split()
    if len(cells) >= 5 and not any(cell.endswith(",") or cell.count(",") > 1 for cell in cells):
        return cells
    if line.count(",") >= 4:
        import csv

        return [cell.strip() for cell in next(csv.reader([line.strip().rstrip(",")], skipinitialspace=True))]
    return cells


def cells_of(line: str, order: Order) -> list[str]:
    """With the blank cells at its end that the order needs, if the line has them."""
    cells, needed = split_line(line), len(order.roles)
    if len(cells) < needed and not order.is_yolo and max(map(line.count, ",;\t")) >= needed - 1:
        return cells + [""] * (needed - len(cells))
    return cells


def is_header(cells: list[str]) -> bool:
    return len(cells) >= 5 and not any(re.match(r"[+-]?[.,]?\d|(nan|inf)$", cell.lower()) for cell in cells)


class Row(NamedTuple):
    image: str | None
    name: str
    box: list[float]
    score: float
    difficult: bool = False
    crowd: bool = False
    extra: list[float] | None = None  # the numbers of a polygon, or of keypoints


def parse_row(cells: list[str], order: Order) -> Row:
    """Raises RowFault."""
    difficult = cells[-1] == "difficult" and "difficult" not in order.roles
    cells = cells[:-1] if difficult else cells
    at = order.roles.index("class") if "class" in order.roles else -1
    while (
        at >= 0
        and len(cells) > len(order.roles)
        and re.match(r"[^\W\d]", cells[at + 1])
        and cells[at + 1].lower() not in ("nan", "inf")
    ):
        cells = [*cells[:at], f"{cells[at]} {cells[at + 1]}", *cells[at + 2 :]]  # a name with spaces
    if order.is_yolo:
        if len(cells) > 8 and not order.pose and _is_glued(cells, len(order.roles)):
            raise RowFault(f"{len(cells)} fields look like rows run together, not a polygon. Put each on its own line.")
        return _yolo_row(cells[0], list(map(_number, cells[1:])), order)._replace(difficult=difficult)
    if len(cells) != len(order.roles):
        roles = ",".join(role or "_" for role in order.roles)
        raise RowFault(f"{counted(len(cells), 'field')}, but the columns are {roles}. Mend the line or the columns.")
    of_role = dict(zip(order.roles, cells, strict=True))
    try:
        flags = difficult or to_flag(of_role.get("difficult")), to_flag(of_role.get("crowd"))
    except ValueError as error:
        raise RowFault(f"a flag is {error}. Give 0 or 1.") from None
    image, name = of_role.get("image"), of_role.get("class", ONLY_CLASS)
    if image and not any([*(cells[index] for index in order.box), of_role.get("score")]):
        return Row(image, name, [math.nan] * 4, math.nan)  # it may mark an empty image
    score = _number(of_role["score"]) if "score" in of_role else math.nan
    return Row(image, name, [_number(cells[index]) for index in order.box], score, *flags)


def _number(cell: str) -> float:
    try:
        number = float(cell) if "_" not in cell else math.nan
    except ValueError:
        number = number_of(cell)
    if not math.isfinite(number):
        raise RowFault(f"{quoted(cell)} is not a finite number. Put one there.")
    return number


def _is_glued(cells: list[str], width: int) -> bool:
    """Whether a class number stands among the fractions, where the next row of `width` fields would start."""
    starts = range(width, len(cells), width)
    if len(cells) % width == 0 and all(cells[at].isdigit() for at in starts):
        # A polygon that touches the border has its zeros and ones in other places too.
        return sum(cell.isdigit() for cell in cells[1:]) == len(starts)
    if len(cells) != 2 * width - 1:
        return False
    # With no space between the rows, the class lengthens the last number of the first.
    seam, others = cells[width - 1], cells[1 : width - 1] + cells[width:]
    return all(len(cell) == 8 for cell in others) and len(seam) > 8 and not seam.startswith("0.0") and seam[-1] != "5"


def _yolo_row(name: str, numbers: list[float], order: Order) -> Row:
    scored, fields = "score" in order.roles, len(numbers) + 1
    plain = 4 + order.pose if len(numbers) > 5 else 4
    if scored and len(numbers) in (4, plain):
        raise RowFault("the score is missing. Save predictions with their confidence (in Ultralytics, save_conf=True).")
    score = numbers.pop() if (scored and numbers) or len(numbers) == 5 else math.nan
    if len(numbers) == 4 or (order.pose and len(numbers) > 4):
        return Row(None, name, numbers[:4], score, extra=numbers[4:] or None)
    if scored and len(numbers) >= 7 and len(numbers) % 2:
        raise RowFault(
            f"{fields} fields make a polygon without its score, or a box with keypoints. Save predictions with their "
            "confidence (in Ultralytics, save_conf=True); for keypoints, give the data.yaml."
        )
    if len(numbers) < 6 or len(numbers) % 2:
        raise RowFault(
            f"{counted(fields, 'field')} are neither a box (class,cxn,cyn,wn,hn{',score' * scored}) nor a polygon. "
            f"Mend the line, or give the order with --{'pred' if scored else 'truth'}-columns; "
            "for keypoints, give the data.yaml."
        )
    like_keypoints = len(numbers) % 3 == 1 and set(numbers[6::3]) <= {0, 1, 2}  # those have their own message
    if max(numbers) > 1.5 and not like_keypoints and sum(number > 1 for number in numbers) <= len(numbers) // 4:
        raise RowFault(
            f"the polygon has {max(numbers):g} among fractions, as when rows run together. Give each its own line."
        )
    left, right, top, bottom = min(numbers[::2]), max(numbers[::2]), min(numbers[1::2]), max(numbers[1::2])
    return Row(None, name, [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top], score, extra=numbers)

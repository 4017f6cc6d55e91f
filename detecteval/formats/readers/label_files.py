"""The rows of label files as columns: by the scanner where they are regular, and otherwise line by line."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import decode, read_bytes
from detecteval.formats.readers.box_columns import Order, is_header, role_of
from detecteval.formats.readers.yolo_outlines import are_poses
from detecteval.formats.readers.yolo_rows import BOX_NUMBERS, CORNER_NUMBERS, UNREAD_ROW, LabelRow, RowFault, parse_line
from detecteval.formats.source.request import Side
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.lines import label_lines, split_line
from detecteval.formats.tables.scanned import line_at, scan_files

_SCANNED_AS = {"class": "t", None: "-"}  # any other role is a number


class LabelColumns(NamedTuple):
    """The rows of all files."""

    order: Order  # a header may have changed it
    file: Indices
    names: Coded  # of the classes
    box: Floats
    score: Floats | None
    place: Callable[[int], str]
    faults: dict[int, str]
    difficult: Flags | None = None
    crowd: Flags | None = None
    outlines: Sequence[list[float] | None] = ()
    corners: Floats | None = None  # where every row has four
    warnings: Sequence[CodedWarning] = ()


def scanned_columns(contents: list[bytes], paths: list[str], order: Order) -> LabelColumns | None:
    """None unless every line is one plain box."""
    if order.pose or "class" not in order.roles or {"difficult", "crowd"} & set(order.roles):
        return None
    kinds = "".join(_SCANNED_AS.get(role, "n") for role in order.roles)
    scan = scan_files(contents, kinds) if all(map(bytes.isascii, contents)) else None
    if scan is None:
        return None
    columns, file, offset = scan
    of_role = dict(zip(order.roles, columns, strict=True))

    def place(row: int) -> str:
        path = paths[file[row]]
        line = line_at(read_bytes(path), offset(row))
        return f"{path}, line {line}"

    return LabelColumns(
        order=order,
        file=file,
        names=of_role["class"],
        box=np.column_stack([columns[column] for column in order.box]),
        score=of_role.get("score"),
        place=place,
        faults={},
    )


def scanned_corners(contents: list[bytes], paths: list[str], order: Order) -> LabelColumns | None:
    """None unless every line has four corners where YOLO's `order` has the box. The boxes are left unknown."""
    corners = tuple(range(1, 1 + CORNER_NUMBERS))
    roles = ("class", *("x", "y") * 4, *order.roles[1 + BOX_NUMBERS :])
    columns = scanned_columns(contents, paths, order._replace(roles=roles, box=corners))
    if columns is None:
        return None
    return columns._replace(order=order, corners=columns.box, box=np.full((columns.file.size, BOX_NUMBERS), np.nan))


def parsed_columns(
    contents: list[bytes], paths: list[str], order: Order, side: Side, *, turned: bool = False
) -> LabelColumns:
    parser = _LineParser(paths, order, side, turned=turned)
    for file, content in enumerate(contents):
        parser.read_file(file, content)
    parser.refuse_undeclared_poses()
    return parser.columns()


def _place(paths: list[str], files: list[int], lines: list[int], row: int) -> str:
    return f"{paths[files[row]]}, line {lines[row]}"


class _LineParser:
    def __init__(self, paths: list[str], order: Order, side: Side, *, turned: bool) -> None:
        self._turned = turned
        self._paths = paths
        self._order = order
        self._side = side
        self._rows: list[LabelRow] = []
        self._files: list[int] = []
        self._lines: list[int] = []
        self._faults: dict[int, str] = {}
        self._warnings: list[CodedWarning] = []

    def read_file(self, file: int, content: bytes) -> None:
        path = self._paths[file]
        text, warnings = decode(content, path, self._side.options["encoding"])
        self._warnings += warnings
        lines = label_lines(text)
        if lines and is_header(split_line(lines[0][1])):
            _, header = lines.pop(0)
            self._follow_header(header, path)
        for number, line in lines:
            try:
                row = parse_line(line, self._order, turned=self._turned)
            except RowFault as fault:
                self._faults[len(self._rows)] = str(fault)
                row = UNREAD_ROW
            self._rows.append(row)
            self._files.append(file)
            self._lines.append(number)

    def _follow_header(self, header: str, path: str) -> None:
        if self._side.columns is not None:
            return
        stated = Order.of(tuple(map(role_of, split_line(header))))
        if stated is None or "class" not in stated.roles or (self._rows and stated.roles != self._order.roles):
            raise InputError(
                f"{path}: the header {header[:60]!r} is unknown or unlike the other files'. "
                f"Give {spell(self._side.columns_option)}."
            )
        self._order = stated

    def refuse_undeclared_poses(self) -> None:
        if self._order.is_yolo and not self._order.pose and are_poses(self._rows):
            raise InputError(
                f"{self._paths[self._files[0]]}: these rows look like boxes with keypoints, not polygons. "
                "Give the data.yaml, which has kpt_shape."
            )

    def columns(self) -> LabelColumns:
        rows = self._rows
        order = self._order
        score = np.array([row.score for row in rows])
        has_score = ~np.isnan(score)
        if "score" not in order.roles and not order.may_have_score:
            self._blame_stray_scores(has_score)
        return LabelColumns(
            order=order,
            file=np.array(self._files, np.int32),
            names=Coded.of([row.name for row in rows]),
            box=np.array([row.box for row in rows], np.float64).reshape(-1, 4),
            score=score if "score" in order.roles or has_score.any() else None,
            place=functools.partial(_place, self._paths, self._files, self._lines),
            faults=self._faults,
            difficult=np.array([row.difficult for row in rows], bool),
            crowd=np.array([row.crowd for row in rows], bool),
            outlines=[row.outline for row in rows],
            warnings=self._warnings,
        )

    def _blame_stray_scores(self, has_score: Flags) -> None:
        """A truth with a score in every row is only warned of. One with a score in some rows is broken."""
        if has_score.sum() + len(self._faults) == len(self._rows):
            return
        cause = "6 fields, where other boxes have 5; it may be a polygon cut short, or a prediction. Mend the line."
        self._faults |= dict.fromkeys(np.flatnonzero(has_score).tolist(), cause)

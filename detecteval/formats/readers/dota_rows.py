"""The rows of DOTA's files as columns: by the scanner where they are regular, and otherwise line by line."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.problems import CodedWarning, counted, quoted
from detecteval.formats.files.decoding import decode, read_bytes
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_columns import is_header
from detecteval.formats.readers.dota_signs import HEADER
from detecteval.formats.readers.yolo_rows import RowFault, finite_number
from detecteval.formats.source.request import Side
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.lines import label_lines, split_line
from detecteval.formats.tables.scanned import line_at, scan_files

_CORNERS = 8
_FLAG_OF_WORD = {"tr": 1.0, "difficult": 1.0, "true": 1.0, "false": 0.0}  # early releases marked cut objects tr
_FLAGS = ("0", "1", "2")  # the devkit marks with 2 what a tile's edge has cut

Row = tuple[str, float, list[float]]  # the name, the value and the corners
_UNREAD_ROW: Row = ("", math.nan, [math.nan] * _CORNERS)


class Rows(NamedTuple):
    """Those of all files."""

    file: Indices
    name: Coded  # a class, or in a file of one class an image
    value: Floats  # a flag or a score; NaN where the row has none
    corners: Floats
    place: Callable[[int], str]
    faults: dict[int, str]
    warnings: Sequence[CodedWarning] = ()


def label_rows(paths: list[str], side: Side) -> Rows:
    """Corners, a class and perhaps a flag or a score."""
    texts, warnings = _texts(paths, side)
    texts = [re.sub(HEADER, "", text) if ":" in text else text for text in texts]
    corners = "n" * _CORNERS
    rows = _scanned(texts, paths, corners + "tn") or _scanned(texts, paths, corners + "t")
    parse = _scored_label_row if side.scored else _label_row
    return (rows or _parsed(texts, paths, parse))._replace(warnings=warnings)


def result_rows(paths: list[str], side: Side) -> Rows:
    """A name, a score and corners."""
    texts, warnings = _texts(paths, side)
    rows = _scanned(texts, paths, "tn" + "n" * _CORNERS) or _parsed(texts, paths, _result_row)
    return rows._replace(warnings=warnings)


def _texts(paths: list[str], side: Side) -> tuple[list[str], list[CodedWarning]]:
    decoded = [decode(read_bytes(path), path, side.options["encoding"]) for path in paths]
    return [text for text, _ in decoded], [warning for _, warnings in decoded for warning in warnings]


def _scanned(texts: list[str], paths: list[str], kinds: str) -> Rows | None:
    """In `kinds`, the name is the one text, and the value follows it."""
    contents = [text.encode(errors="replace") for text in texts]
    scan = scan_files(contents, kinds)
    if scan is None:
        return None
    columns, file, offset = scan
    at = kinds.index("t")
    name, *value = columns[at : at + 2]

    def place(row: int) -> str:
        return f"{paths[file[row]]}, line {line_at(contents[file[row]], offset(row))}"

    corners = np.array(columns[:at] + columns[at + 2 :]).T
    return Rows(file, name, value[0] if value else np.full(file.size, np.nan), corners, place, {})


def _parsed(texts: list[str], paths: list[str], parse: Callable[[list[str]], Row]) -> Rows:
    rows: list[Row] = []
    files: list[int] = []
    lines: list[int] = []
    faults = {}
    for file, text in enumerate(texts):
        for position, (number, line) in enumerate(label_lines(text)):
            cells = split_line(line)
            if position == 0 and is_header(cells):
                continue
            try:
                rows.append(parse(cells))
            except RowFault as fault:
                faults[len(rows)] = str(fault)
                rows.append(_UNREAD_ROW)
            files.append(file)
            lines.append(number)
    return Rows(
        file=np.array(files, np.int32),
        name=Coded.of([name for name, _, _ in rows]),
        value=np.array([value for _, value, _ in rows], np.float64),
        corners=np.array([corners for _, _, corners in rows], np.float64).reshape(-1, _CORNERS),
        place=lambda row: f"{paths[files[row]]}, line {lines[row]}",
        faults=faults,
    )


def _label_row(cells: list[str]) -> Row:
    """The class may be several words."""
    words = cells[_CORNERS:]
    value = _value_of(words[-1]) if len(words) > 1 else math.nan
    if not math.isnan(value):
        words = words[:-1]
    if not words or any(map(_is_number, words[1:])):
        raise _wrong_fields(cells, "x1 y1 x2 y2 x3 y3 x4 y4 class, and perhaps one number more")
    return " ".join(words), value, list(map(finite_number, cells[:_CORNERS]))


def _scored_label_row(cells: list[str]) -> Row:
    """A flag may stand beside the score, on either side, where it cannot be taken for the score."""
    ends = cells[_CORNERS + 1 :][-2:]
    scores = [cell for cell in ends if cell not in _FLAGS and _is_number(cell)]
    if len(scores) == 1 and any(cell in _FLAGS for cell in ends):
        cells = cells[:-2] + scores
    return _label_row(cells)


def _result_row(cells: list[str]) -> Row:
    """The name may be several words."""
    words = cells[: -_CORNERS - 1]
    if not words or any(map(_is_number, words[1:])):
        raise _wrong_fields(cells, "image score x1 y1 x2 y2 x3 y3 x4 y4")
    score, *corners = map(finite_number, cells[-_CORNERS - 1 :])
    return " ".join(words), score, corners


def _value_of(cell: str) -> float:
    if cell.lower() in ("nan", "inf", "-inf"):
        raise RowFault(f"{quoted(cell)} follows the class. Put a flag or a score there.")
    return _FLAG_OF_WORD.get(cell.lower(), number_of(cell))


def _is_number(cell: str) -> bool:
    return not math.isnan(number_of(cell))


def _wrong_fields(cells: list[str], wanted: str) -> RowFault:
    return RowFault(f"{counted(len(cells), 'field')}, where DOTA has {wanted}. Mend the line.")

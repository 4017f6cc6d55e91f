"""The quick way through delimited text: the scanner takes the regular lines, and the general reader only the others.

Whatever could come out otherwise than by the general reader alone is declined, with None.
"""

import dataclasses
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, codes_of
from detecteval.formats.files.numbers import decimal_marks, parse_number
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.table import Table
from detecteval.kernels.scan import scan_table

# The general reader. Given lines with their numbers, it returns their table and the number of each row's line.
ReadLines = Callable[[list[tuple[int, str]]], tuple[Table, list[int]] | None]

_NEWLINE, _QUOTE, _HASH = b'\n"#'
_QUOTED_SEPARATOR = 0x1F  # stands for a separator inside quotes
_LINES_SAMPLED = 100  # to learn the decimal mark


def scan_cells(data: bytes, separator: str, kinds: str) -> tuple[Integers, list[Any]] | None:
    """Where each row starts, and the columns; or None if the scanner declines.

    `kinds` has a letter per column: n gives an array of numbers, t gives Coded text, and - gives nothing.
    """
    scan = scan_table(data, separator, kinds)
    if scan is None:
        return None
    offsets, columns = scan
    return offsets, [Coded(*column) if kind == "t" else column for kind, column in zip(kinds, columns, strict=True)]


def line_at(data: bytes, offset: int) -> int:
    """The number of the line that holds this byte."""
    return len(data[: offset + 1].splitlines())


class ScannedFiles(NamedTuple):
    columns: list[Any]  # as `scan_cells` gives them
    file: Indices  # of each row
    offset: Callable[[int], int]  # where a row starts in its file


def scan_files(contents: Sequence[bytes], kinds: str) -> ScannedFiles | None:
    """The rows of many files of labels at once. Their cells stand between spaces, and the first text is a name."""
    scan = scan_cells(b"\n".join(contents), " ", kinds)
    if scan is None:
        return None
    offsets, columns = scan
    if re.search(r"[#,;]", "".join(columns[kinds.index("t")].values)):  # a comment, or another separator
        return None
    starts = np.array([0, *itertools.accumulate(len(content) + 1 for content in contents)])
    file = codes_of(np.searchsorted(offsets, starts))
    return ScannedFiles(columns, file, lambda row: offsets[row] - starts[file[row]])


class Body(NamedTuple):
    """What follows a header. `empty` is the table without rows, whose `place` takes a line's number in `data`."""

    data: bytes
    separator: str
    empty: Table

    @property
    def kinds(self) -> str:
        measured = self.empty.measured or ()
        return "".join("n" if column in measured else "t" for column in range(len(self.empty.header)))

    def table(self, columns: list[Any], line_of_row: Callable[[int], int]) -> Table:
        locate = self.empty.place
        return dataclasses.replace(
            self.empty, columns=dict(enumerate(columns)), place=lambda row: locate(line_of_row(row))
        )


def scanned_table(body: Body, read_lines: ReadLines) -> Table | None:
    table = _all_at_once(body) or _around_odd_lines(body, read_lines)
    return None if table is None else _without_idle_rows(table)


def _all_at_once(body: Body) -> Table | None:
    scan = scan_cells(body.data, body.separator, body.kinds)
    if scan is None:
        return None
    offsets, columns = scan
    data = body.data
    table = body.table(columns, lambda row: line_at(data, offsets[row]))
    may_be_comment = _rows_where(table, {0: lambda cell: cell.lstrip().startswith("#")})
    if (
        may_be_comment.any()
        and _rows_where(table, dict.fromkeys(table.measured or (), _is_blank))[may_be_comment].any()
    ):
        return None
    return table


def _rows_where(table: Table, tests: Mapping[int, Callable[[str], bool]]) -> Flags:
    """The rows whose cells pass the test of their column. Of a column of numbers, only blanks can."""
    passes = np.ones(table.row_count, bool)
    for column in sorted(tests, key=lambda column: isinstance(table.columns[column], Coded)):  # the cheap ones first
        cells, test = table.columns[column], tests[column]
        if isinstance(cells, Coded):
            passes &= np.array([test(value) for value in cells.values], bool)[cells.codes]
        else:
            passes &= np.isnan(cells) & test("")
        if not passes.any():
            break
    return passes


def _is_blank(cell: str) -> bool:
    return not cell.strip()


def _without_idle_rows(table: Table) -> Table:
    """Blank rows, and repeats of the header."""
    is_idle = _rows_where(table, dict.fromkeys(table.columns, _is_blank))
    is_idle[list(table.faults)] = False
    if not table.measured:  # otherwise a repeat is an odd line
        is_idle |= _rows_where(table, {column: title.__eq__ for column, title in enumerate(table.header)})
    return table.take(np.flatnonzero(~is_idle)) if is_idle.any() else table


def _around_odd_lines(body: Body, read_lines: ReadLines) -> Table | None:
    data = body.data.replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    bare = _unquoted(data, body.separator)
    if body.separator == " " or b"\r" in data or bare is None:
        return None
    is_odd = _odd_lines(bare, body.separator, body.kinds)
    if is_odd.mean() > 0.5:
        return None
    regular, odd_lines = _parted(data, is_odd)
    bare = regular if bare is data else _parted(bare, is_odd)[0]
    decimal = _decimal_mark(bare, body)
    columns = _regular_columns(regular, bare, body, decimal)
    lines = np.flatnonzero(~is_odd) + 1
    if columns is None or len(columns[0].codes if isinstance(columns[0], Coded) else columns[0]) != lines.size:
        return None
    odd = read_lines(odd_lines)
    return None if odd is None else _merged(body, columns, lines, *odd, decimal)


def _unquoted(data: bytes, separator: str) -> bytes | None:
    """A copy for reading numbers, without quotes or the separators in them. None if a cell spans lines."""
    if _QUOTE not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    in_quotes = np.logical_xor.accumulate(codes == _QUOTE)
    if in_quotes[codes == _NEWLINE].any():
        return None
    codes = codes.copy()
    codes[in_quotes & (codes == ord(separator))] = _QUOTED_SEPARATOR
    return codes.tobytes().replace(b'"', b"")


def _odd_lines(bare: bytes, separator: str, kinds: str) -> Flags:
    """Those that start with #, have another number of cells, or have a word in place of a number."""
    codes: Bytes = np.frombuffer(bare, np.uint8)
    cell_ends = np.flatnonzero((codes == ord(separator)) | (codes == _NEWLINE))
    first_bytes = np.concatenate([codes[:1], codes[1:][cell_ends[:-1]]])
    last_cells = np.flatnonzero(codes[cell_ends] == _NEWLINE)
    widths = np.diff(last_cells, prepend=-1)
    first_cells = last_cells - widths + 1

    starts_number = np.zeros(256, bool)
    starts_number[list(f"0123456789- \n{separator}".encode())] = True
    is_odd: Flags = (widths != len(kinds)) | np.isin(first_bytes[first_cells], (_HASH, _NEWLINE))
    for column, kind in enumerate(kinds):
        if kind == "n":
            is_odd |= ~starts_number[first_bytes.take(first_cells + column, mode="clip")]
    return is_odd


def _parted(data: bytes, is_odd: Flags) -> tuple[bytes, list[tuple[int, str]]]:
    """The regular lines as one text, and the odd ones with their numbers."""
    if not is_odd.any():
        return data, []
    bounds = np.concatenate([[0], np.flatnonzero(np.frombuffer(data, np.uint8) == _NEWLINE) + 1])
    odd = np.flatnonzero(is_odd)
    starts = bounds[odd].tolist()
    ends = bounds[odd + 1].tolist()
    view = memoryview(data)
    regular = b"".join(view[start:end] for start, end in zip([0, *ends], [*starts, len(data)], strict=True))
    lines = zip((odd + 1).tolist(), starts, ends, strict=True)
    return regular, [(number, data[start:end].decode()) for number, start, end in lines if end > start + 1]


def _decimal_mark(bare: bytes, body: Body) -> str:
    """A comma if lines from all over the text prove it. The scanner then declines any number with a point."""
    cells = []
    for offset in range(0, len(bare), len(bare) // _LINES_SAMPLED + 1):
        line = bare[bare.rfind(b"\n", 0, offset) + 1 : bare.find(b"\n", offset)].decode()
        row = zip(body.kinds, line.split(body.separator), strict=False)
        cells += [cell.replace(chr(_QUOTED_SEPARATOR), body.separator) for kind, cell in row if kind == "n"]
    proven, _ = decimal_marks(cells)
    return "," if proven == {","} else "."


def _regular_columns(regular: bytes, bare: bytes, body: Body, decimal: str) -> list[Any] | None:
    """The text comes from the lines as they are, and the numbers from a copy in which they are spelt plainly."""
    separator, kinds = body.separator, body.kinds
    if decimal == ",":
        comma = _QUOTED_SEPARATOR if separator == "," else ord(",")
        bare = bare.translate(bytes.maketrans(bytes([comma, ord(".")]), b".?"))
    if bare is regular:
        scan = scan_cells(regular, separator, kinds)
        return None if scan is None else scan[1]
    texts = scan_cells(regular, separator, kinds.replace("n", "-"))
    numbers = scan_cells(bare, separator, kinds.replace("t", "-"))
    if texts is None or numbers is None or texts[0].size != numbers[0].size:
        return None
    return [(numbers if kind == "n" else texts)[1][column] for column, kind in enumerate(kinds)]


def _merged(
    body: Body, columns: list[Any], lines: Integers, odd: Table, odd_lines: list[int], decimal: str
) -> Table | None:
    """`lines` are those of the rows in `columns`, among which the odd rows take their places."""
    positions = np.searchsorted(lines, odd_lines)
    merged: list[Coded | Floats] = []
    for column, regular in enumerate(columns):
        cells = odd.columns[column]
        assert isinstance(cells, Coded)
        if isinstance(regular, Coded):
            merged.append(regular.with_inserted(positions, cells))
        elif (numbers := _certain_numbers(cells, decimal)) is not None:
            merged.append(np.insert(regular, positions, numbers))
        else:
            return None
    lines = np.insert(lines, positions, odd_lines)
    faults = {int(positions[row]) + row: fault for row, fault in odd.faults.items()}
    return dataclasses.replace(body.table(merged, lambda row: int(lines[row])), faults=faults)


def _certain_numbers(cells: Coded, decimal: str) -> Floats | None:
    """None if one of them is other text, or casts doubt on the decimal mark."""
    proven, ambiguous = decimal_marks(cells.values)
    if {*proven, *ambiguous} - {decimal}:
        return None
    try:
        return np.array([parse_number(cell, decimal) for cell in cells.values], np.float64)[cells.codes]
    except ValueError:
        return None

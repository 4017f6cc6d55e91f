"""Tables in text: finding the separator and the header among title rows."""

import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.problems import InputError, counted
from detecteval.formats.tables.table import Coded, Table, header_key
from detecteval.kernels.scan import scan_table

Wanted = Sequence[Sequence[str]]  # the columns that the caller looks for, each with its synonyms
Row = tuple[int, list[str]]  # the line number and the cells

_SEPARATORS = (",", ";", "\t", "|", " ")
_TITLE_ROWS = 100


class Header(NamedTuple):
    fit: tuple[int, int]  # wanted columns found, then filled cells
    line: int
    cells: list[str]


def find_header(rows: Iterable[Row], wanted: Wanted) -> Header:
    """The first of the early rows that names the most wanted columns."""
    synonyms = [{header_key(name) for name in names} for names in wanted]
    best = Header((-1, 0), 0, [])
    for line, cells in itertools.islice(rows, _TITLE_ROWS):
        keys = {header_key(cell) for cell in cells} - {""}
        fit = (sum(bool(names & keys) for names in synonyms), len(keys))
        # With no wanted column anywhere, the first row of several cells serves for the error message.
        if keys and fit > best.fit and (fit[0] or best.fit[1] < 2):
            best = Header(fit, line, cells)
    return best


def _rows(text: str, separator: str, origin: str | None = None) -> Iterator[Row]:
    """Without an `origin` to blame, reading stops quietly at a fault."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if origin:
            raise InputError(f"{origin}, line {line:,}: {error}. Look for a quote that is never closed.") from None


def read_text_table(text: str, origin: str, wanted: Wanted, numeric: Wanted = (), *, lenient: bool = False) -> Table:
    start = text[:200_000]
    declared = re.match(r"sep=(.)\r?\n", start, re.IGNORECASE)  # Excel's hint
    headers = {mark: find_header(_rows(start, mark), wanted) for mark in (declared[1] if declared else _SEPARATORS)}
    # Spaces split any title, so they count only where they find more of the wanted columns.
    separator = max(headers, key=lambda mark: (headers[mark].fit[0], mark != " ", headers[mark].fit[1]))
    header = headers[separator]
    if not header.cells:
        raise InputError(f"{origin}: the file is empty. Give a table with a header row.")
    if text.count('"') % 2 and re.search(rf'(?:^|{re.escape(separator)}) *"[^"]*\Z', text[-200_000:], re.MULTILINE):
        line = text.count("\n", 0, text.rfind('"')) + 1
        raise InputError(f"{origin}, line {line:,}: a quote is never closed; the file may be truncated. Close it.")
    keys = {header_key(name) for names in numeric for name in names}
    measured = [column for column, title in enumerate(header.cells) if header_key(title) in keys]
    if measured and (scanned := _scanned(text, origin, header, separator, measured)):
        return scanned
    rows = (row for row in _rows(text, separator, origin) if row[0] > header.line)
    table = table_of_rows(header, rows, origin, "line", lenient=lenient)
    return dataclasses.replace(table, decimal="," if separator == ";" else None, measured=measured or None)


def _scanned(text: str, origin: str, header: Header, separator: str, measured: list[int]) -> Table | None:
    """The table by the scanner, where its rows are regular and its numbers plain."""
    head = "".join(itertools.islice(io.StringIO(text[:200_000], newline=""), header.line))
    if separator == " " or not separator.isascii() or head.count('"') % 2 or not header.cells[-1].strip():
        return None
    data = text.encode()
    kinds = "".join("n" if column in measured else "t" for column in range(len(header.cells)))
    found = scan_table(data, separator, kinds, start=len(head.encode()))
    if found is None:
        return None
    offsets, columns = found
    if np.logical_and.reduce([np.isnan(columns[column]) for column in measured]).any():
        return None  # perhaps a blank row, which the general reader passes over
    return Table(
        origin=origin,
        header=header.cells,
        columns={index: column if index in measured else Coded(*column) for index, column in enumerate(columns)},
        place=lambda row: f"{origin}, line {len(data[: offsets[row] + 1].splitlines()):,}",
        measured=measured,
    )


def table_of_rows(
    header: Header, rows: Iterable[Row], origin: str, unit: str, *, sheet: bool = False, lenient: bool = False
) -> Table:
    """Blank rows and repeats of the header are passed over. A row that does not fit the header is refused.

    With `lenient`, a short row is listed among the table's faults instead.
    """
    titles = list(header.cells)
    while not titles[-1].strip():
        titles.pop()
    width = len(titles)
    lines: list[int] = []
    kept, faults = [], {}
    for line, cells in rows:
        if not "".join(cells).strip() or cells == header.cells:
            continue
        if len(cells) != width:
            if len(cells) < width and cells[0].startswith("#"):
                continue
            if header.fit[0] and not sheet and (len(cells) < width or "".join(cells[len(header.cells) :]).strip()):
                remedy = (
                    "The file may be truncated; complete or remove the row."
                    if len(cells) < width
                    else "Put quotes around cells that hold the separator, such as numbers with a decimal comma."
                )
                cause = f"{counted(len(cells), 'cell')} under a header of {width} ({', '.join(cells)[:60]!r}). {remedy}"
                if not lenient or len(cells) > width:
                    raise InputError(f"{origin}, {unit} {line:,}: {cause}")
                faults[len(lines)], cells = cause, []
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        kept.append(cells)
    columns = zip(*kept, strict=True) if kept else [()] * width
    return Table(
        origin=origin,
        header=titles,
        columns={index: Coded.of(cells) for index, cells in enumerate(columns)},
        place=lambda row: f"{origin}, {unit} {lines[row]:,}",
        faults=faults,
    )

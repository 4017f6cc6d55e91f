"""Splitting text into a table, whose header may follow title rows."""

import contextlib
import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from detecteval.data.problems import InputError
from detecteval.formats.tables.doubts import swallowed_row_warnings
from detecteval.formats.tables.rows import (
    TITLE_ROWS,
    Header,
    Locate,
    NumberedRow,
    Wanted,
    columns_among,
    find_header,
    locating,
    table_of_rows,
)
from detecteval.formats.tables.scanned import Body, scanned_table
from detecteval.formats.tables.table import Table

_SEPARATORS = (",", ";", "\t", "|", " ")
_SAMPLE_LENGTH = 200_000  # characters in which to look for the header, or for an open quote
_LONGEST_CELL = 2**31 - 1  # that the csv module can be told on every platform

Mend = Callable[[Header, Iterable[NumberedRow]], tuple[Header, Iterable[NumberedRow]]]


class TextLayout(NamedTuple):
    separator: str
    header: Header


def read_text_table(text: str, origin: str, wanted: Wanted, numeric: Wanted = ()) -> Table:
    layout = find_layout(text, wanted)
    return table_of_text(text, origin, layout, columns_among(layout.header.cells, numeric))


def early_rows(text: str) -> dict[str, list[NumberedRow]]:
    """The first rows, as each of the possible separators would split them."""
    start = text[:_SAMPLE_LENGTH]
    declared = re.match(r"sep=(.)\r?\n", start, re.IGNORECASE)  # Excel's hint
    separators = [declared[1]] if declared else _SEPARATORS
    return {separator: list(itertools.islice(split_rows(start, separator), TITLE_ROWS)) for separator in separators}


def find_layout(text: str, wanted: Wanted) -> TextLayout:
    """The separator and the header that show the most wanted columns."""

    def merit(layout: TextLayout) -> tuple[int, bool, int]:
        # Spaces split any title, so they count only where they find more of the wanted columns.
        fit = layout.header.fit
        return fit.wanted, layout.separator != " ", fit.filled

    layouts = [TextLayout(separator, find_header(rows, wanted)) for separator, rows in early_rows(text).items()]
    return max(layouts, key=merit)


def table_of_text(
    text: str,
    origin: str,
    layout: TextLayout,
    measured: list[int],
    *,
    mend: Mend | None = None,
    locate: Locate | None = None,
) -> Table:
    """The rows below the header. `measured` are the columns of numbers.

    A caller that gives `mend` is shown the rows of an irregular table first, and deals with the table's `faults`.
    """
    separator, header = layout
    locate = locate or locating(origin, "line")
    if not header.cells:
        raise InputError(f"{origin}: the file is empty. Give a table with a header row.")
    _refuse_open_quote(text, separator, locate)
    table = _scanned_table(text, origin, layout, measured, locate, mend)
    if table is not None:
        return table
    rows = (row for row in split_rows(text, separator, locate) if row[0] > header.line)
    with _long_cells_allowed(text):
        table, _ = _general_table(header, rows, origin, locate, mend)
    warnings = list(swallowed_row_warnings(table, separator)) if '"' in text else []
    decimal = "," if separator == ";" else None
    return dataclasses.replace(table, decimal=decimal, measured=measured or None, warnings=warnings)


@contextlib.contextmanager
def _long_cells_allowed(text: str) -> Iterator[None]:
    """A cell may hold thousands of boxes. But where a quote is open, the limit of the csv module is what finds it."""
    limit = csv.field_size_limit()
    if text.count('"') % 2 == 0:
        csv.field_size_limit(max(limit, min(len(text), _LONGEST_CELL)))
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def _general_table(
    header: Header, rows: Iterable[NumberedRow], origin: str, locate: Locate, mend: Mend | None
) -> tuple[Table, list[int]]:
    if mend is not None:
        header, rows = mend(header, rows)
    return table_of_rows(header, rows, origin, locate, lenient=mend is not None)


def split_rows(text: str, separator: str, locate: Locate | None = None) -> Iterator[NumberedRow]:
    """Without a way to `locate` a fault, reading stops quietly at it."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if locate is not None:
            raise InputError(f"{locate(line)}: {error}. Look for a quote that is never closed.") from None


def _refuse_open_quote(text: str, separator: str, locate: Locate) -> None:
    if text.count('"') % 2 == 0:
        return
    opens_last_cell = rf'(?:^|{re.escape(separator)}) *"[^"]*\Z'
    if re.search(opens_last_cell, text[-_SAMPLE_LENGTH:], re.MULTILINE):
        line = text.count("\n", 0, text.rfind('"')) + 1
        raise InputError(f"{locate(line)}: a quote is never closed; the file may be truncated. Close it.")


def _may_scan(text: str, layout: TextLayout) -> bool:
    """False where the scanner could accept rows that the general reader takes otherwise."""
    if layout.separator == " " and ("#" in text or "\t" in text):
        return False
    return layout.separator.isascii() and bool(layout.header.cells[-1].strip())


def _scanned_table(
    text: str, origin: str, layout: TextLayout, measured: list[int], locate: Locate, mend: Mend | None
) -> Table | None:
    """The table by the scanner, where most of its rows are regular."""
    separator, header = layout
    head = "".join(itertools.islice(io.StringIO(text[:_SAMPLE_LENGTH], newline=""), header.line))
    if head.count('"') % 2 or not _may_scan(text, layout):
        return None

    def locate_in_body(line: int) -> str:
        return locate(header.line + line)

    def read_lines(lines: list[tuple[int, str]]) -> tuple[Table, list[int]] | None:
        split = list(split_rows("".join(line for _, line in lines), separator))
        if len(split) != len(lines) or any("\n" in cells[-1] for _, cells in split[-1:]):
            return None  # a quote runs on
        rows = [(number, cells) for (number, _), (_, cells) in zip(lines, split, strict=True)]
        table, kept = _general_table(header, rows, origin, locate_in_body, mend)
        return (table, kept) if table.header == header.cells else None

    empty = Table(
        origin=origin,
        header=header.cells,
        columns={},
        place=locate_in_body,
        decimal="," if separator == ";" else None,
        measured=measured or None,
        is_headerless=header.is_made_up,
    )
    return scanned_table(Body(text[len(head) :].encode(), separator, empty), read_lines)


def line_count(text: str) -> int:
    """How many lines end in it, by the count that a table's places use."""
    return text.count("\n") + text.count("\r") - text.count("\r\n")

"""Tables in spreadsheets and in Parquet files."""

import contextlib
import io
import re
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from detecteval.data import limits
from detecteval.data.problems import InputError
from detecteval.formats.tables.rows import Wanted, find_header, locating, table_of_rows
from detecteval.formats.tables.table import Table, cell_text

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell, and of its last

_ZIP_MAGIC = b"PK"
_DETAIL_LENGTH = 150  # of what a library says
# The column letters and the row number of a cell that is not empty, in a sheet's XML.
_FILLED_CELL = rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>'


def read_workbook(data: bytes, origin: str, wanted: Wanted) -> Table:
    """The one sheet whose header names the most wanted columns."""
    sheets = _read_sheets(data, origin)
    headers = {name: find_header(rows, wanted) for name, rows in sheets.items()}
    wanted_counts = {name: header.fit[0] for name, header in headers.items() if header.cells}
    if not wanted_counts:
        raise InputError(f"{origin}: every sheet is empty. Give a table with a header row.")
    most = max(wanted_counts.values())
    best = [name for name, count in wanted_counts.items() if count == most]
    if most > 0 and len(best) > 1:
        raise InputError(
            f"{origin}: the sheets {', '.join(map(repr, best))} all have the columns. Save the one you mean alone."
        )
    name = best[0]
    header = headers[name]
    rows_below = sheets[name][header.line :]
    origin = f"{origin}, sheet {name!r}"
    table, _ = table_of_rows(header, rows_below, origin, locating(origin, "row"), sheet=True)
    return table


def _read_sheets(data: bytes, origin: str) -> dict[str, list[tuple[int, list[str]]]]:
    """Each sheet's rows as text, with their numbers."""
    from python_calamine import CalamineWorkbook

    with _refusing_damage(origin, "not a readable spreadsheet", "Save it again, or as CSV."):
        if data.startswith(_ZIP_MAGIC):
            _check_archive(data, origin)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {name: _numbered_rows(*_sheet_and_merged_cells(book, name)) for name in book.sheet_names}


def _sheet_and_merged_cells(book: "CalamineWorkbook", name: str) -> tuple["CalamineSheet", list[CellRange]]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


@contextlib.contextmanager
def _refusing_damage(origin: str, cause: str, remedy: str) -> Iterator[None]:
    """The libraries answer damaged bytes with errors of any kind. A panic in Rust is not even an Exception."""
    try:
        yield
    except BaseException as error:
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError) or not is_failure:
            raise
        detail = "".join(filter(str.isprintable, str(error)))[:_DETAIL_LENGTH]
        raise InputError(f"{origin}: {cause} ({detail}). {remedy}") from None


def _numbered_rows(sheet: "CalamineSheet", merged: list[CellRange]) -> list[tuple[int, list[str]]]:
    rows = sheet.to_python(skip_empty_area=False)
    if merged:
        _fill_merged_cells(rows, merged)
    return [(number, list(map(cell_text, row))) for number, row in enumerate(rows, 1)]


def _fill_merged_cells(rows: list[list[Any]], ranges: list[CellRange]) -> None:
    """A cell that is merged down over several rows holds for each of them that has a number of its own."""
    has_number = [any(isinstance(cell, int | float) for cell in row) for row in rows]
    for (top, left), (bottom, _) in ranges:
        # A range may reach past the last filled row or column.
        column = slice(left, left + 1)
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if has_number[row]:
                rows[row][column] = rows[top][column]


def _check_archive(data: bytes, origin: str) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked_size = sum(member.file_size for member in archive.infolist())
        if unpacked_size > limits.unpacked_room(len(data)):
            raise InputError(
                f"{origin}: unpacks to over {limits.PACKING_RATIO} times its size, which is the limit. Save it as CSV."
            )
        for name in archive.namelist():
            content = archive.read(name)  # which tests its checksum
            if "worksheets/" in name and _cells_spanned(content) > limits.SHEET_CELLS:
                raise InputError(
                    f"{origin}: a sheet spans over {limits.SHEET_CELLS:,} cells, which is the limit. Clear stray "
                    "cells, or save it as CSV."
                )


def _cells_spanned(sheet_xml: bytes) -> int:
    filled = re.findall(_FILLED_CELL, sheet_xml)
    if not filled:
        return 0
    columns = {letters for letters, _ in filled}
    last_column = max(map(_column_number, columns))
    last_row = max(int(row) for _, row in filled)
    return last_column * last_row


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def read_parquet(data: bytes, origin: str) -> dict[str, object]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{origin}: reading Parquet needs pyarrow. Install it with: pip install pyarrow") from None
    with _refusing_damage(origin, "not readable as Parquet, perhaps truncated", "Write it again."):
        table = pyarrow.parquet.read_table(
            pyarrow.BufferReader(data), use_threads=False, page_checksum_verification=True
        )
        table.validate(full=True)
        columns = {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            # NumPy would turn whole numbers with gaps into floats, which rounds long ids.
            needs_none = column.null_count and not pyarrow.types.is_floating(column.type)
            columns[name] = column.to_pylist() if needs_none else column.to_numpy()
        return columns

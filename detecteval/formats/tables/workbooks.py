"""Tables in spreadsheets and in Parquet files."""

import io
import itertools
import re
import zipfile
from typing import Any

from detecteval.data import limits
from detecteval.data.problems import InputError
from detecteval.formats.tables.delimited import Wanted, find_header, table_of_rows
from detecteval.formats.tables.table import Table, cell_text


def read_workbook(data: bytes, origin: str, wanted: Wanted) -> Table:
    """The first of the sheets whose header names the most wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_size(data, origin)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: _cells(book.get_sheet_by_name(name)) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{origin}: not a readable spreadsheet ({error}). Save it again, or as CSV.") from None
    rows = {
        name: [(line, list(map(cell_text, row))) for line, row in enumerate(cells, 1)] for name, cells in sheets.items()
    }
    headers = {name: header for name in rows if (header := find_header(rows[name], wanted)).cells}
    if not headers:
        raise InputError(f"{origin}: every sheet is empty. Give a table with a header row.")
    name = max(headers, key=lambda name: headers[name].fit[0])
    alike = [other for other, header in headers.items() if header.fit[0] == headers[name].fit[0] > 0]
    if len(alike) > 1:
        raise InputError(
            f"{origin}: the sheets {', '.join(map(repr, alike))} all have the columns. Save the one you mean alone."
        )
    return table_of_rows(
        headers[name], rows[name][headers[name].line :], f"{origin}, sheet {name!r}", "row", sheet=True
    )


def _cells(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down over several rows holds for each of them that has a number of its own."""
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges or ()
    is_record = [any(isinstance(cell, int | float) for cell in row) for row in cells] if merged else []
    for (top, left), (bottom, _) in merged:
        for row in itertools.compress(cells[top + 1 : bottom + 1], is_record[top + 1 : bottom + 1]):
            row[left : left + 1] = cells[top][left : left + 1]
    return cells


def _check_size(data: bytes, origin: str) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.unpacked_room(len(data)):
            raise InputError(
                f"{origin}: unpacks to over {limits.PACKING_RATIO} times its size, which is the limit. Save it as CSV."
            )
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            filled = re.findall(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(name))
            letters = max((column for column, _ in filled), key=lambda column: (len(column), column), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            if columns * max((int(row) for _, row in filled), default=0) > limits.SHEET_CELLS:
                raise InputError(
                    f"{origin}: a sheet spans over {limits.SHEET_CELLS:,} cells, which is the limit. Clear stray "
                    "cells, or save it as CSV."
                )


def read_parquet(data: bytes, origin: str) -> dict[str, object]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{origin}: reading Parquet needs pyarrow. Install it with: pip install pyarrow") from None
    try:
        table = pyarrow.parquet.read_table(pyarrow.BufferReader(data), use_threads=False)
        return {
            name: column.to_pylist()
            if column.null_count and not pyarrow.types.is_floating(column.type)
            else column.to_numpy()
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{origin}: not readable as Parquet, perhaps truncated ({error}). Write it again.") from None

"""What spreadsheets and typing do to any table: stray quotes, rounded ids and a last row of totals."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.files.numbers import number_of
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.table import LARGEST_EXACT, Table

_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+)[eE]|E)\+(\d\d)")
_FEWEST_ROUNDED_DIGITS = 8  # R spells shorter round numbers so, and exactly
_DITTO_MARKS = frozenset(('"', "''", "〃", "”", "“", "„"))
_TOTALS = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average|mean|합계|총계|合计|总计)([: ][^.]*)?")
_SUM_TOLERANCE = 1e-3  # totals are shown rounded


def swallowed_row_warnings(table: Table, separator: str) -> Iterator[CodedWarning]:
    """Two stray quotes, such as ditto or inch marks, make one cell of all the rows between them."""
    width = len(table.header)
    for column, cells in table.columns.items():
        if not isinstance(cells, Coded):
            continue
        spanning = (cell for cell in cells.values if "\n" in cell or "\r" in cell)
        swallowing = [cell for cell in spanning if _holds_rows(cell, separator, column, width)]
        if swallowing:
            lost = sum(len(_lines_of(cell)) - 1 for cell in swallowing)
            yield warning_codes.ROWS_QUOTED.saying(
                f"{table.place(cells.first_row(swallowing[0]))}: a quote in {table.header[column]!r} runs on over "
                f"lines that look like rows, so {counted(lost, 'row')} may be lost. Remove stray quotes, such as "
                "ditto or inch marks."
            )


def _lines_of(cell: str) -> list[str]:
    return re.split(r"[\r\n]+", cell)


def _holds_rows(cell: str, separator: str, column: int, width: int) -> bool:
    """Whether its lines, with the cells on either side of it, are as wide as the table, and are not prose."""
    whole = separator * column + cell + separator * (width - 1 - column)
    rows = [line.split(separator) for line in _lines_of(whole)]
    if width < 2 or 2 * sum(len(row) == width for row in rows[1:]) < len(rows) - 1:
        return False
    opens_with_ditto_mark = not rows[0][column].strip()
    return opens_with_ditto_mark or any(np.isfinite(number_of(part)) for row in rows[1:] for part in row)


def name_warnings(table: Table, columns: Iterable[int]) -> Iterator[CodedWarning]:
    """`columns` name images, classes or groups, so that rows with one spelling are taken for the same."""
    for column in columns:
        cells = table.columns[column]
        title = table.header[column].strip()
        if rounded := _rounded_ids(table, column):
            yield warning_codes.IDS_ROUNDED.saying(
                f"In {table.origin}, {title!r} holds long numbers that have lost their last digits "
                f"({examples(rounded, most=2)}), so different ones may count as one. Export the column again, as text."
            )
        if isinstance(cells, Coded) and (marks := _DITTO_MARKS.intersection(cells.values)):
            yield warning_codes.ROWS_QUOTED.saying(
                f"{table.place(min(map(cells.first_row, marks)))}: {title} is a quote or ditto mark, which was taken "
                "for a name. Write out what it stands for."
            )


def _rounded_ids(table: Table, column: int) -> list[str]:
    cells = table.columns[column]
    if not isinstance(cells, Coded):
        return [repr(number) for number in np.unique(cells[np.isfinite(cells) & (cells > LARGEST_EXACT)]).tolist()]
    return [cell for cell in cells.values if "+" in cell and _has_lost_digits(cell)]


def _has_lost_digits(cell: str) -> bool:
    match = _SCIENTIFIC.fullmatch(cell.strip())
    if match is None:
        return False
    power = int(match[2])
    return power >= _FEWEST_ROUNDED_DIGITS and power > len(match[1] or "")


def says_total(cell: str) -> bool:
    return bool(_TOTALS.fullmatch(cell.strip()))


def without_totals(table: Table) -> Table:
    last = table.row_count - 1
    if last < 1 or not _is_row_of_totals(table, last):
        return table
    message = f"{table.place(last)} was left out as a row of totals. If it is an image, add its suffix."
    return without_totals(table.take(np.arange(last))).with_warnings(warning_codes.ROWS_SKIPPED.saying(message))


def _is_row_of_totals(table: Table, row: int) -> bool:
    """Its only word says so and stands in no other row; and it has blanks, or a sum of the rows above."""
    cells = {column: table.cell(row, column) for column, title in enumerate(table.header) if title.strip()}
    words = [column for column, cell in cells.items() if cell and np.isnan(number_of(cell))]
    if len(words) != 1 or not says_total(cells[words[0]]):
        return False
    is_first = not any(cell for column, cell in cells.items() if column < words[0])
    if not is_first or table.text(words[0]).rows_holding(cells[words[0]]).sum() > 1:
        return False
    return "" in cells.values() or any(_ends_in_sum(table, column) for column in cells if column != words[0])


def _ends_in_sum(table: Table, column: int) -> bool:
    """Or in the mean."""
    values, codes = table.text(column)
    numbers = np.array([number_of(value) for value in values])[codes]
    total = np.nansum(numbers[:-1])
    return bool(total and np.isclose([total, total / (numbers.size - 1)], numbers[-1], rtol=_SUM_TOLERANCE).any())

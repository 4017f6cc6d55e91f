"""Reading a classifier's table so that its scores, which may fill a thousand columns, never exist as text."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from detecteval.formats.scores.groups import CASE_TITLES
from detecteval.formats.tables.delimited import early_rows, find_layout, table_of_text
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.rows import Wanted, columns_among
from detecteval.formats.tables.splits import SPLIT_COLUMNS
from detecteval.formats.tables.table import Table


def read_score_table(given: Any, label: str, scores: Sequence[str], group: str | None, encoding: str | None) -> Table:
    roles = [[name] for name in (label, group) if name is not None]
    if scores:
        numeric = [[name] for name in scores if name not in (label, group)]
        return read_table(given, [*roles, *([name] for name in scores)], numeric=numeric, encoding=encoding)
    return read_table(given, roles, encoding=encoding, text_reader=functools.partial(_with_any_scores, roles=roles))


def _with_any_scores(text: str, origin: str, roles: Wanted) -> Table:
    """Which columns are classes is known only from the labels, so all that start with numbers are read as such."""
    layout = find_layout(text, roles)
    header = layout.header
    below = [cells for line, cells in early_rows(text)[layout.separator] if line > header.line]
    first_row = next((cells for cells in below if len(cells) == len(header.cells)), [])
    names = columns_among(header.cells, [*roles, CASE_TITLES, SPLIT_COLUMNS])
    numeric = [column for column, cell in enumerate(first_row) if column not in names and _is_plain_number(cell)]
    table = table_of_text(text, origin, layout, numeric)
    return dataclasses.replace(table, measured=None)  # any column may prove the decimal mark


def _is_plain_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True

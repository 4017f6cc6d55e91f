"""Lists that stand beside a list of boxes, such as those of their classes and scores."""

import dataclasses

import numpy as np

from detecteval.data.arrays import Integers
from detecteval.formats.readers.box_columns import role_of, singular
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.literals import is_literal, parse_literal
from detecteval.formats.tables.table import Table, header_key


def with_singular_titles(table: Table) -> Table:
    """Unless the table has a column for the role already."""
    roles = set(map(role_of, table.header))
    singulars = [singular(header_key(title)) for title in table.header]
    titles = [
        name if role_of(name) not in (None, *roles) else title
        for name, title in zip(singulars, table.header, strict=True)
    ]
    return dataclasses.replace(table, header=titles)


def with_lists_spread(table: Table, packed: int, rows: Integers) -> Table:
    """A list beside the boxes, such as their classes, gives an item to each. `rows` are where they came from."""
    positions = (np.arange(rows.size) - np.searchsorted(rows, rows)).tolist()
    counts = np.bincount(rows)[rows].tolist()
    columns = dict(table.columns)
    faults = dict(table.faults)
    for column, cells in table.columns.items():
        if column == packed or not isinstance(cells, Coded):
            continue
        lists = list(map(_list_in, cells.values))
        if all(items is None for items in lists) or role_of(table.header[column]) == "image":
            continue
        spread = []
        for row, code in enumerate(cells.codes.tolist()):
            items = lists[code]
            fits = items is not None and len(items) == counts[row]
            spread.append(items[positions[row]] if items and fits else cells.values[code])
            if items is not None and not fits and role_of(table.header[column]):
                faults.setdefault(row, f"{table.header[column]} has {len(items)} items. Give one for each box.")
        columns[column] = Coded.of(spread)
    return dataclasses.replace(table, columns=columns, faults=faults)


def _list_in(cell: str) -> list[str] | None:
    """An empty list has one blank item, as a cell without boxes has one blank row."""
    try:
        items = parse_literal(cell) if is_literal(cell) and ("[" in cell or "," in cell) else None
    except ValueError:
        return None
    if not isinstance(items, list):
        return None
    return list(map(str, items)) or [""]

"""The classes of a table of boxes, which may have a column of ids, one of names, both or neither."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Indices
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning
from detecteval.formats.readers.box_columns import CLASS_ID, CLASS_NAME, ONLY_CLASS, role_of
from detecteval.formats.readers.empty_rows import means_nothing_there
from detecteval.formats.source.request import Side
from detecteval.formats.tables.identifiers import are_whole_numbers, identifiers, with_plain_numbers
from detecteval.formats.tables.table import Coded, Table


class TableClasses(NamedTuple):
    keys: list[Key]
    label: Indices  # per row
    warnings: list[CodedWarning]


def read_classes(table: Table, boxless: Flags, side: Side) -> TableClasses:
    """Of the columns that say the class, one of whole numbers gives the ids and one of other text the names."""
    if _has_one_class(table, side):
        return TableClasses([Key(None, ONLY_CLASS)], np.zeros(boxless.size, np.int32), [])
    table.need("class", "label", *CLASS_NAME, *CLASS_ID)
    id_columns, name_columns = _class_columns(table, boxless)
    ids = next(iter(id_columns.values()), None)
    names = next(iter(name_columns.values()), None)
    pairs, label = Coded.pairs(ids, names)
    keys = [Key(to_id(number), name or None) for number, name in pairs]
    return TableClasses(keys, label, _rival_warnings(table, list(name_columns or id_columns)))


def _has_one_class(table: Table, side: Side) -> bool:
    roles = {role_of(title) for title in table.header if title.strip()}
    if "class" in roles:
        return False
    # Unless the user named the columns, an unknown one could be the class.
    return side.columns is not None or None not in roles


def _class_columns(table: Table, boxless: Flags) -> tuple[dict[int, Coded], dict[int, Coded]]:
    """The columns of ids and those of names, with their cells. The first of each is the one to use."""
    id_columns: dict[int, Coded] = {}
    name_columns: dict[int, Coded] = {}
    for title in (*CLASS_NAME, *CLASS_ID):
        column = table.find(title)
        if column is None:
            continue
        cells = identifiers(table.text(column))
        numbers = None if title.endswith("name") else _as_numbers(cells, boxless)
        if numbers is None:
            name_columns[column] = cells
        elif title in CLASS_ID:
            id_columns = {column: numbers} | id_columns
        else:
            id_columns[column] = numbers
    return id_columns, name_columns


def _as_numbers(cells: Coded, boxless: Flags) -> Coded | None:
    """The cells, if they are whole numbers but for words such as "background" in rows without a box."""
    if boxless.any() and not are_whole_numbers(cells):
        with_box = {cells.values[code] for code in np.unique(cells.codes[~boxless])}
        if not with_box:
            return None
        cells = cells.mapped(lambda cell: "" if means_nothing_there(cell) and cell not in with_box else cell)
    return with_plain_numbers(cells) if are_whole_numbers(cells) else None


def _rival_warnings(table: Table, columns: list[int]) -> list[CodedWarning]:
    """A coarser or finer column, such as a supercategory, is no rival."""
    used = columns[0]

    def cuts_across(column: int) -> bool:
        ours = table.text(used)
        theirs = table.text(column)
        return not (ours.decides(theirs) or theirs.decides(ours))

    return table.rivals(used, columns, "class", cuts_across)

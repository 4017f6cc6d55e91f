"""The classes of a table of boxes, which may have a column of ids, one of names, both or neither."""

import dataclasses
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Indices
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import CLASS_ID, CLASS_NAME, ONLY_CLASS, role_of
from detecteval.formats.readers.empty_rows import means_nothing_there
from detecteval.formats.readers.other_columns import KNOWN_TITLES
from detecteval.formats.source.merging import ALL
from detecteval.formats.source.request import Side
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.identifiers import are_whole_numbers, identifiers, with_plain_numbers
from detecteval.formats.tables.splits import SPLIT_COLUMNS
from detecteval.formats.tables.table import Table, header_key

_NO_CLASS = (*SPLIT_COLUMNS, "source", "domain")  # of the image


class TableClasses(NamedTuple):
    keys: list[Key]
    label: Indices  # per row
    warnings: list[CodedWarning]


def read_classes(table: Table, boxless: Flags, side: Side) -> TableClasses:
    """Of the columns that say the class, one of whole numbers gives the ids and one of other text the names."""
    table = _without_presence_column(table, boxless)
    if _has_one_class(table, side):
        return TableClasses([Key(None, ONLY_CLASS)], np.zeros(boxless.size, np.int32), [])
    id_columns, name_columns = _class_columns(table, boxless)
    ids = next(iter(id_columns.values()), None)
    names = next(iter(name_columns.values()), None)
    pairs, label = Coded.pairs(ids, names)
    keys = [Key(to_id(number), name or None) for number, name in pairs]
    return TableClasses(keys, label, _rival_warnings(table, list(name_columns or id_columns)))


def _has_one_class(table: Table, side: Side) -> bool:
    if "class" in map(role_of, table.header):
        return False
    # Unless the user named the columns, an unknown one could be the class.
    unknown = [title for title in table.header if title.strip() and not _is_known(title)]
    if unknown and side.columns is None and not _are_all_merged(side):
        raise InputError(
            f"{table.origin}: no column is called 'class' or 'label', but {examples(unknown)} could be the class. "
            f"Rename it, or name the columns with {spell(side.columns_option)}, with _ for one to pass over. "
            f"If there is only one class, give {spell('merge_classes', ALL)}."
        )
    return True


def _are_all_merged(side: Side) -> bool:
    """The option gives way to `merging` once the truth is read."""
    merging = side.reading.merging
    how = merging.how if merging else side.options["merge_classes"]
    return isinstance(how, str) and how == ALL


def _is_known(title: str) -> bool:
    key = header_key(title)
    return role_of(title) is not None or key in KNOWN_TITLES or key in _NO_CLASS or key.startswith("unnamed:")


def _without_presence_column(table: Table, boxless: Flags) -> Table:
    """RSNA's Target is 1 with a box and 0 without. Whatever class such a row names, it only lists an empty image."""
    column = next(iter(table.columns_called("target")), None)
    if column is None:
        return table
    values, codes = with_plain_numbers(table.text(column))
    says = np.array([{"0": 0, "1": 1}.get(value, -1) for value in values], np.int8)[codes]
    if not np.array_equal(says, ~boxless):
        return table
    columns = dict(table.columns)
    for class_column in table.columns_called(*CLASS_NAME, *CLASS_ID):
        columns[class_column] = table.text(class_column).blanked(boxless)
    header = [*table.header[:column], "", *table.header[column + 1 :]]
    return dataclasses.replace(table, header=header, columns=columns)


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

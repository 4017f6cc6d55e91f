"""A column whose cells hold whole boxes, made into one row per box and one column per field."""

import dataclasses
import itertools
from collections.abc import Collection, Sequence

import numpy as np

from detecteval.data.arrays import Flags, Floats, Integers, expand_ranges
from detecteval.data.problems import quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_columns import (
    BOX_ROLES,
    NUMBERS,
    ONE_BOX,
    ONLY_CLASS,
    fields_in_title,
    find_box,
    role_of,
)
from detecteval.formats.readers.box_fields import SPECK, usual_fields
from detecteval.formats.readers.box_keys import SIDES
from detecteval.formats.readers.box_lists import with_lists_spread, with_singular_titles
from detecteval.formats.readers.box_records import CellReader, Content, Record
from detecteval.formats.readers.box_sides import kind_of
from detecteval.formats.source.request import Side
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.scanned import scan_cells
from detecteval.formats.tables.table import Table, header_key


def unpacked(table: Table, column: int, side: Side, named: Sequence[str] = (), settled: Collection[str] = ()) -> Table:
    """The fields take the column's place, under any `named` titles. A cell without boxes leaves a blank row.

    Other columns give the `settled` kinds of field, whatever the cells say.
    """
    cells = table.text(column)
    one_box = header_key(table.header[column]) in ONE_BOX
    if one_box and len(named) in (0, len(SIDES)) and (numbers := _plain_boxes(cells)) is not None:
        return _with_fields(table, column, list(named or SIDES), numbers, are_named=bool(named))
    return _cell_by_cell(table, column, side, named, settled)


def _plain_boxes(cells: Coded) -> list[Coded | Floats] | None:
    """By the scanner, if each cell is blank or such as [10, 20, 30, 40], as most are."""
    is_filled = np.array([cell not in ("", "[]") for cell in cells.values], bool)
    filled = list(itertools.compress(cells.values, is_filled))
    if not all(cell[0] + cell[-1] in ("[]", "()") for cell in filled):
        return None
    lines = "\n".join(cell[1:-1] for cell in filled).replace(",", " ")
    scan = scan_cells(lines.encode(), " ", "nnnn")
    if scan is None or not scan[0].size == len(filled) == lines.count("\n") + 1:
        return None
    boxes = np.full((len(SIDES), is_filled.size), np.nan)
    boxes[:, is_filled] = scan[1]
    return list(boxes[:, cells.codes])


def _cell_by_cell(table: Table, column: int, side: Side, named: Sequence[str], settled: Collection[str]) -> Table:
    cells = table.text(column)
    title = header_key(table.header[column])
    one_box = title in ONE_BOX
    contents = list(map(CellReader(title, side.scored, by_key=not named).content, cells.values))
    holds_several = not one_box or any(content.is_list and content.records for content in contents)
    if holds_several and not named:
        table = with_singular_titles(table)
    fields = list(named) or [field for field in _fields(table, column, contents, side) if kind_of(field) not in settled]
    records, causes = _records(contents, fields, cells.values, side)

    counts = np.array(list(map(len, records)), np.int64)
    ends = counts.cumsum()[cells.codes]
    rows, picks = expand_ranges(ends - counts[cells.codes], ends)
    faulty = np.flatnonzero(np.isin(cells.codes, list(causes))).tolist()
    faults = {row: causes[int(cells.codes[row])] for row in faulty} | dict(table.faults)
    table = dataclasses.replace(table, faults=faults).take(rows)
    if holds_several:
        table = with_lists_spread(table, column, rows)

    flat = list(itertools.chain.from_iterable(records))
    columns = [_column([record[index] for record in flat], field).take(picks) for index, field in enumerate(fields)]
    if any(content.words for content in contents):
        columns = _without_specks(columns, fields, side)
    table = _with_fields(table, column, fields, columns, are_named=bool(named))
    may_have_class = named or "class" in map(role_of, table.header) or None in map(role_of, fields)
    return table if may_have_class or one_box else _with_one_class(table, [record[0] for record in flat], picks)


def _fields(table: Table, column: int, contents: list[Content], side: Side) -> list[str]:
    dictionaries = (record for content in contents for record in content.records if isinstance(record, dict))
    keys = dict.fromkeys(key for record in dictionaries for key in record)
    if keys:
        return [key for key in keys if role_of(key) != "image"]
    title = table.header[column].strip()
    if header_key(title) in ONE_BOX:
        return list(SIDES)
    return fields_in_title(title) or usual_fields(contents, table, column, side)


def _records(
    contents: list[Content], fields: list[str], cells: list[str], side: Side
) -> tuple[list[list[list[str]]], dict[int, str]]:
    """The boxes of each distinct cell, with a blank one for none; and the faults of those that cannot be read."""
    width = len(fields)
    box_fields = {field for field in fields if role_of(field) in BOX_ROLES}

    def values(record: Record) -> list[str]:
        if isinstance(record, list):
            return record
        return [record.get(field, "") for field in fields] if box_fields <= record.keys() else []

    records = [list(map(values, content.cut(width))) for content in contents]
    causes = {
        code: f"the box is {quoted(cells[code])}. Give {'four numbers' if width == 4 else f'{width} fields'} for each "
        f"({', '.join(fields)}), or name its fields with {spell(side.columns_option)}."
        for code, boxes in enumerate(records)
        if any(len(box) != width for box in boxes)
    }
    return [boxes if boxes and code not in causes else [[""] * width] for code, boxes in enumerate(records)], causes


def _column(cells: list[str], field: str) -> Coded | Floats:
    if role_of(field) not in (*BOX_ROLES, "score"):
        return Coded.of(cells)
    try:
        return np.array([float(cell or "nan") for cell in cells], np.float64)
    except ValueError:  # the table reads any other spelling, or words the fault
        return Coded.of(cells)


def _without_specks(columns: list[Coded | Floats], fields: list[str], side: Side) -> list[Coded | Floats]:
    """A class whose only box is 0 0 1 1, as in VinBigData's "14 1 0 0 1 1", says that the image is empty."""
    roles = [role_of(field) or "" for field in fields]
    layout, box_roles = find_box(roles) or ("", [])
    layout = side.stated_layout or layout
    if "class" not in roles or not box_roles or layout.endswith("n"):
        return columns
    box = [columns[roles.index(role)] for role in box_roles]
    classes = columns[roles.index("class")]
    assert isinstance(classes, Coded)
    is_speck = np.all([_holds(cells, number) for cells, number in zip(box, SPECK, strict=True)], axis=0)
    is_marker = is_speck & ~np.isin(classes.codes, classes.codes[~is_speck])
    return [
        cells.blanked(is_marker) if isinstance(cells, Coded) else np.where(is_marker, np.nan, cells)
        for cells in columns
    ]


def _holds(cells: Coded | Floats, number: int) -> Flags:
    numbers = np.array(list(map(number_of, cells.values)))[cells.codes] if isinstance(cells, Coded) else cells
    return np.asarray(numbers == number)


def _with_fields(
    table: Table, packed: int, fields: list[str], columns: list[Coded | Floats], *, are_named: bool
) -> Table:
    """A field comes before a column that has its role, except that `width` and `height` are then the image's."""
    taken = set() if are_named else {*BOX_ROLES, *(role_of(field) or header_key(field) for field in fields)}

    def kept(title: str) -> str:
        is_taken = (role_of(title) or header_key(title)) in taken
        return "" if is_taken and header_key(title) not in ("width", "height") else title

    titles = list(map(kept, table.header))
    others = [table.columns[column] for column in range(len(titles))]
    titles[packed : packed + 1] = fields
    others[packed : packed + 1] = columns
    measured = [column for column, title in enumerate(titles) if role_of(title) in NUMBERS]
    return dataclasses.replace(table, header=titles, columns=dict(enumerate(others)), measured=measured)


def _with_one_class(table: Table, first_fields: list[str], picks: Integers) -> Table:
    """The other columns describe the image, so none of them is a class under an unknown title."""
    classes = Coded.of([ONLY_CLASS if field else "" for field in first_fields]).take(picks)
    columns = {**table.columns, len(table.header): classes}
    return dataclasses.replace(table, header=[*table.header, "class"], columns=columns)

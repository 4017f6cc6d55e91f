"""The attributes of true objects that `strata` asks for, as text, by [row, attribute]."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data.arrays import Array
from detecteval.data.keys import to_name
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.tables.table import Table, cell_text, header_key
from detecteval.options.strata import AREA, StrataColumn

_NESTED_UNDER = ("attributes", "flags")
_MOST_NAMES_SHOWN = 14


def attributes_of_records(records: Iterable[Any], wanted: Sequence[StrataColumn], origin: str) -> Array:
    """A record holds an attribute under its name, or under "attributes" or "flags"."""
    keys = [header_key(column.name) for column in wanted]
    titles: dict[str, str] = {}  # of every attribute that is there, by its key
    key_of: dict[Any, str] = {}
    rows = []
    for record in records:
        values = {}
        for title, value in _flattened(record).items():
            if title not in key_of:
                key_of[title] = header_key(str(title))
                titles.setdefault(key_of[title], str(title))
            values[key_of[title]] = value
        rows.append([_text(values.get(key)) for key in keys])
    for column, key in zip(wanted, keys, strict=True):
        if rows and key not in titles:
            raise no_such_attribute(column.name, list(titles.values()), origin)
    return np.array(rows, object).reshape(-1, len(keys))


def _flattened(record: Any) -> dict[Any, Any]:
    if not isinstance(record, Mapping):
        return {}
    flat = {title: value for title, value in record.items() if not isinstance(value, dict | list)}
    for title in _NESTED_UNDER:
        nested = record.get(title)
        if isinstance(nested, list):
            nested = {item.get("name"): item.get("value") for item in nested if isinstance(item, Mapping)}
        if isinstance(nested, Mapping):
            flat |= nested
    return flat


def _text(value: object) -> str:
    return to_name(cell_text(value)) or ""


def attributes_of_table(table: Table, wanted: Sequence[StrataColumn]) -> Array:
    columns = []
    for name, edges in wanted:
        column = table.find(name)
        if column is None:
            raise no_such_attribute(name, table.titles, table.origin)
        values, codes = table.text(column)
        cells = np.array(values, object)[codes]
        if edges:  # only the table knows its decimal mark
            numbers, _ = table.numbers_and_faults(column)
            is_number = ~np.isnan(numbers)
            cells[is_number] = list(map(repr, numbers[is_number].tolist()))
        columns.append(cells)
    return np.column_stack(columns)


def no_such_attribute(name: str, titles: Sequence[str], origin: str) -> InputError:
    known = examples(list(dict.fromkeys([AREA, *titles])), most=_MOST_NAMES_SHOWN)
    return InputError(
        f"{origin}: {spell('strata')} asks for {name!r}, but the objects have only {known}. "
        f"Choose one of those; an attribute of the images is for {spell('slices')}."
    )

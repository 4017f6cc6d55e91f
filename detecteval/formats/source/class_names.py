"""Lists of class names, and naming a side's class numbers with one."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.formats.files.decoding import plain_suffix, read_text
from detecteval.formats.files.json_text import parse_json
from detecteval.formats.source.source import Source

_UNNAMED = -1


class Names(NamedTuple):
    """The name of each class number, and where the names were read."""

    origin: str
    of_index: dict[int, str]
    warnings: list[CodedWarning]


def read_names(given: object, encoding: str | None) -> Names:
    """From a file with one name a line, YAML or JSON with `names`, a list, or a mapping from index to name."""
    if not isinstance(given, str | os.PathLike):
        return parse_names(given, "the names", [])
    content, warnings = _read_names_file(Path(given), encoding)
    if isinstance(content, dict):
        content = content.get("names", content)
    return parse_names(content, str(Path(given)), warnings)


def _read_names_file(path: Path, encoding: str | None) -> tuple[object, list[CodedWarning]]:
    suffix = plain_suffix(path)
    if suffix in (".yaml", ".yml"):
        from detecteval.formats.files.markup import read_yaml

        return read_yaml(path, encoding)
    text, warnings = read_text(path, encoding)
    if suffix == ".json":
        return parse_json(text, str(path)), warnings
    return text.strip().splitlines(), warnings


def parse_names(content: object, origin: str, warnings: list[CodedWarning]) -> Names:
    """From a list of names, or a mapping from index to name."""
    entries = _entries(content)
    if not entries:
        raise InputError(f"{origin}: no class names found. Give one a line, starting with class 0.")
    names = {}
    for key, value in entries:
        index = to_id(key)
        name = None if isinstance(value, list | dict) else to_name(value)
        if not isinstance(index, int) or name is None:
            raise InputError(
                f"{origin}, entry {key!r}: blank, or not a class number with its name. Give one name a line, starting "
                "with class 0; a blank line would shift all that follow."
            )
        names[index] = name
    return Names(origin, names, warnings)


def _entries(content: object) -> list[tuple[object, object]]:
    if isinstance(content, Mapping):
        return list(content.items())
    if isinstance(content, Iterable) and not isinstance(content, str):
        return list(enumerate(content))
    return []


def with_names(source: Source, names: Names, *, scored: bool) -> Source:
    """Every name becomes a class. A true object whose number has no name is a fault; a prediction is warned of."""
    classes = [Key(index, name) for index, name in sorted(names.of_index.items())]
    if scored:
        classes += [key for key in source.classes if key.id not in names.of_index]
    position_of = {key.id: position for position, key in enumerate(classes)}
    positions = [position_of.get(key.id, _UNNAMED) for key in source.classes]
    label = np.array(positions, np.int32)[source.label]

    faults = dict(source.faults)
    for row in np.flatnonzero(label == _UNNAMED).tolist():
        number = source.classes[source.label[row]]
        message = f"class {number} has no name: {names.origin} has {counted(len(classes), 'name')}, from 0. Add it."
        faults.setdefault(row, message)
    named = dataclasses.replace(source, classes=classes, label=label, indexed=True, faults=faults)
    return named.with_warnings(*names.warnings)

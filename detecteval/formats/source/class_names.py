"""Lists of class names, and naming a side's class numbers with one."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.formats.files.decoding import plain_suffix, read_text
from detecteval.formats.files.json_text import parse_json
from detecteval.formats.source.source import Source


class Names(NamedTuple):
    origin: str
    of_index: dict[int, str]
    warnings: list[CodedWarning]


def read_names(given: Any, encoding: str | None) -> Names:
    """From a file with one name a line, YAML or JSON with `names`, a list, or a mapping from index to name."""
    if not isinstance(given, str | os.PathLike):
        return parse_names(given, "the names", [])
    path = Path(given)
    if plain_suffix(path) in (".yaml", ".yml"):
        from detecteval.formats.files.markup import read_yaml

        content, warnings = read_yaml(path, encoding)
    else:
        text, warnings = read_text(path, encoding)
        is_json = plain_suffix(path) == ".json"
        content = parse_json(text, str(path)) if is_json else text.strip().splitlines()
    return parse_names(content.get("names", content) if isinstance(content, dict) else content, str(path), warnings)


def parse_names(content: Any, origin: str, warnings: list[CodedWarning]) -> Names:
    is_list = hasattr(content, "__iter__") and not isinstance(content, str)
    pairs = list(content.items() if isinstance(content, Mapping) else enumerate(content) if is_list else ())
    if not pairs:
        raise InputError(f"{origin}: no class names found. Give one a line, starting with class 0.")
    names = {}
    for key, value in pairs:
        index, name = to_id(key), None if isinstance(value, list | dict) else to_name(value)
        if not isinstance(index, int) or name is None:
            raise InputError(
                f"{origin}, entry {key!r}: blank, or not a class number with its name. Give one name a line, starting "
                "with class 0; a blank line would shift all that follow."
            )
        names[index] = name
    return Names(origin, names, warnings)


def with_names(source: Source, names: Names, *, scored: bool) -> Source:
    """Every name becomes a class. A true object whose number has no name is a fault; a prediction is warned of."""
    classes = [Key(index, name) for index, name in sorted(names.of_index.items())]
    position = {key.id: index for index, key in enumerate(classes)}
    unnamed = [key for key in source.classes if key.id not in position]
    faults = dict(source.faults)
    if scored:
        position |= {key.id: index for index, key in enumerate(unnamed, len(classes))}
        classes += unnamed
    label = np.array([position.get(key.id, -1) for key in source.classes], np.int32)[source.label]
    for row in np.flatnonzero(label < 0).tolist():
        number = source.classes[source.label[row]]
        message = f"class {number} has no name: {names.origin} has {counted(len(classes), 'name')}, from 0. Add it."
        faults.setdefault(row, message)
    return dataclasses.replace(source, classes=classes, label=label, indexed=True, faults=faults).with_warnings(
        *names.warnings
    )

"""Which models `compare` was given, and what to call them."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError, valid_unicode
from detecteval.formats.files.decoding import plain_suffix
from detecteval.formats.readers.registry import TABLE_SUFFIXES


def natural_order(name: str) -> list[Any]:
    """epoch2 before epoch10."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"([0-9]+)", name))]


def named_checkpoints(given: Any, other_inputs: list[Any]) -> dict[str, Any]:
    """From a mapping of names, a list of paths, or one folder. `other_inputs` in that folder are no checkpoints."""
    if isinstance(given, Mapping):
        models = {str(name): predictions for name, predictions in given.items()}
    else:
        items = list(given) if hasattr(given, "__iter__") and not isinstance(given, str) else [given]
        if not all(isinstance(item, str | os.PathLike) for item in items):
            raise InputError("Predictions that are not paths need names. Give {name: predictions}.")
        paths = [Path(item) for item in items]
        if len(paths) == 1 and paths[0].is_dir():
            paths = _in_folder(paths[0], [Path(item) for item in other_inputs if isinstance(item, str | os.PathLike)])
        models = dict(zip(_names(paths), paths, strict=True))
    if len(models) < 2:
        raise InputError(
            f"compare needs at least two sets of predictions, and found {len(models)}. Give more, or a folder of them."
        )
    return models


def _in_folder(folder: Path, other_inputs: list[Path]) -> list[Path]:
    taken = {path.resolve() for path in other_inputs}
    found = [
        path
        for path in folder.iterdir()
        if path.name[0] != "."
        and path.resolve() not in taken
        and (path.is_dir() or plain_suffix(path) in (".json", ".xml", *TABLE_SUFFIXES))
    ]
    return sorted(found, key=lambda path: natural_order(_stem(path)))


def _stem(path: Path) -> str:
    return path.absolute().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem


def _names(paths: list[Path]) -> list[str]:
    """Stems; where those collide, with as many folders as it takes, or else with the suffix, or a number."""
    names = [_stem(path) for path in paths]
    for stem in [name for name, uses in Counter(names).items() if uses > 1]:
        alike = [index for index, name in enumerate(names) if name == stem]
        folders = [Path(os.path.abspath(paths[index])).parts[1:-1] for index in alike]  # noqa: PTH100  (links stay)
        tries = [
            ["/".join((*parts[-depth:], stem)) for parts in folders] for depth in range(1, max(map(len, folders)) + 1)
        ]
        tries += [[paths[index].name for index in alike], [f"{stem} ({number})" for number in range(1, len(alike) + 1)]]
        for index, name in zip(alike, next(one for one in tries if len(set(one)) == len(one)), strict=True):
            names[index] = name
    return [valid_unicode(name) for name in names]

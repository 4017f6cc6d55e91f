"""Which models `compare` was given, and what to call them."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError, valid_unicode
from detecteval.formats.files.decoding import plain_stem, plain_suffix
from detecteval.formats.files.folders import is_hidden
from detecteval.formats.files.patterns import matching
from detecteval.formats.readers.registry import BOX_SUFFIXES
from detecteval.options.values import is_saved_result


def natural_order(name: str) -> list[int | str]:
    """epoch2 before epoch10."""
    parts = re.split(r"([0-9]+)", name)  # the numbers are at the odd places
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(parts)]


def named_checkpoints(given: Any, other_inputs: Iterable[object], expanded: Collection[str] = ()) -> dict[str, Any]:
    """From a mapping of names, a list of paths, or one folder. `other_inputs` in that folder are no checkpoints.

    Among several paths, a pattern stands for the shards of one model, unless it is one of `expanded`.
    """
    if isinstance(given, Mapping):
        models = {str(name): predictions for name, predictions in given.items()}
    else:
        taken = {os.path.realpath(item) for item in other_inputs if isinstance(item, str | os.PathLike)}
        paths = _paths(given)
        if len(paths) == 1:
            expanded = [str(paths[0])]
        paths = _with_patterns_expanded(paths, expanded, taken)
        if len(paths) == 1 and os.path.isdir(paths[0]):  # noqa: PTH112
            paths = _in_folder(paths[0], taken)
        models = dict(zip(_names(paths), paths, strict=True))
    if len(models) < 2:
        raise InputError(
            f"compare needs at least two sets of predictions, and found {len(models)}. After the truth, give the "
            "baseline and the other models, or a folder of them."
        )
    return models


def _paths(given: Any) -> list[Path]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    items = list(given) if is_several else [given]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise InputError("Predictions that are not paths need names. Give {name: predictions}.")
    return [Path(item) for item in items]


def patterns_in(given: Any) -> list[str]:
    """Those that may stand for several models, each of which gets its name from its file."""
    return [] if isinstance(given, Mapping) else [str(path) for path in _paths(given) if matching(path)]


def _with_patterns_expanded(paths: list[Path], expanded: Collection[str], taken: set[str]) -> list[Path]:
    """As a Unix shell would, but without the files that are named beside the pattern, such as the baseline."""
    taken = taken | set(map(os.path.realpath, paths))
    meant = []
    for path in paths:
        fitting = matching(path)
        if len(fitting) == 1 or (fitting and str(path) in expanded):
            others = [file for file in fitting if os.path.realpath(file) not in taken]
            meant += sorted(others, key=lambda file: natural_order(str(file)))
        else:
            meant.append(path)
    return meant


def _in_folder(folder: Path, taken: set[str]) -> list[Path]:
    from detecteval.formats.readers.logs import logs_among

    paths = [path for path in folder.iterdir() if _may_be_checkpoint(path) and os.path.realpath(path) not in taken]
    logs = logs_among(paths)
    return sorted((path for path in paths if path not in logs), key=lambda path: natural_order(_stem(path)))


def _may_be_checkpoint(path: Path) -> bool:
    if is_hidden(path.name):
        return False
    if path.is_dir() or is_saved_result(path):
        return True
    suffix = plain_suffix(path)
    return suffix in BOX_SUFFIXES and suffix != ".txt"  # beside checkpoints, a text file is a log or a note


def _stem(path: Path) -> str:
    if os.path.isdir(path):  # noqa: PTH112  (unlike Path's method, it accepts a name that is too long)
        return path.absolute().name
    return plain_stem(path)


def _names(paths: list[Path]) -> list[str]:
    """The stems, made distinct where they collide."""
    names = [_stem(path) for path in paths]
    repeated = [name for name, uses in Counter(names).items() if uses > 1]
    for stem in repeated:
        places = [place for place, name in enumerate(names) if name == stem]
        namings = _longer_names(stem, [paths[place] for place in places])
        distinct = next(naming for naming in namings if len(set(naming)) == len(naming))
        for place, name in zip(places, distinct, strict=True):
            names[place] = name
    return [valid_unicode(name) for name in names]


def _longer_names(stem: str, paths: list[Path]) -> Iterator[list[str]]:
    """Ways to name paths that share a stem: with ever more of their folders, with the suffix, and with a number."""
    folders = [Path(os.path.abspath(path)).parts[1:-1] for path in paths]  # noqa: PTH100  (links stay)
    deepest = max(map(len, folders))
    for depth in range(1, deepest + 1):
        yield ["/".join((*parts[-depth:], stem)) for parts in folders]
    yield [path.name for path in paths]
    yield [f"{stem} ({number})" for number in range(1, len(paths) + 1)]

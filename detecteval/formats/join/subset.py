"""Evaluating only some images or classes."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import TABLE_SUFFIXES, plain_suffix, read_text
from detecteval.formats.files.folders import is_hidden
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.image_lists import names_in_file, spelt_as_in
from detecteval.formats.source.source import Source
from detecteval.options.inputs import SelectionInput
from detecteval.options.values import listed

_LIST_SUFFIXES = (".txt", ".csv", ".names", ".lst")


def _items(given: SelectionInput, encoding: str | None) -> list[str]:
    """A list, text with commas, a file with one item a line, or a folder's file names."""
    if not isinstance(given, str | os.PathLike):
        return listed(given)
    if os.path.isdir(given):  # noqa: PTH112  (a long list is no valid path)
        return sorted(path.name.removesuffix(".txt") for path in Path(given).iterdir() if not is_hidden(path.name))
    if isinstance(given, str) and not given.endswith(_LIST_SUFFIXES):
        return listed(given)
    text, _ = read_text(Path(given), encoding)
    return [line.strip() for line in text.splitlines() if line.strip()]


def image_keys_of(given: SelectionInput, truth: Source, encoding: str | None) -> list[Key]:
    """In a Python list, whole numbers are ids. Everything else is a name."""
    if isinstance(given, str | os.PathLike) and plain_suffix(Path(given)) in TABLE_SUFFIXES:
        items = spelt_as_in(truth, names_in_file(Path(given), truth, encoding))
    else:
        items = list(dict.fromkeys(_items(given, encoding)))
    if not items:
        raise InputError(f"{spell('only_images')} names no image. Give names or ids, or a file with one a line.")
    if not isinstance(given, str | os.PathLike) and all(isinstance(to_id(item), int) for item in items):
        return [Key(to_id(item)) for item in items]
    return [Key(None, to_name(item)) for item in items]


def chosen_images(truth: Source, keys: list[Key]) -> Flags:
    indices, _ = ImageIndex(truth.images, truth.origin).find(keys, spell("only_images"))
    unknown = [str(key) for key, index in zip(keys, indices, strict=True) if index == ABSENT]
    if unknown:
        raise InputError(
            f"{spell('only_images')}: {counted(len(unknown), 'image')} not in {truth.origin} "
            f"({examples(unknown)}). Remove or mend them."
        )
    return np.isin(np.arange(len(truth.images)), indices)


def chosen_classes(
    classes: tuple[str, ...], given: SelectionInput, encoding: str | None, merged: Sequence[str] = ()
) -> Flags:
    """`merged` has what each class becomes, where classes are merged. Such a name stands for all its members."""
    known = list(dict.fromkeys([*merged, *classes]))
    is_one_name = isinstance(given, str) and given in known  # it may hold a comma
    wanted = [given] if is_one_name else [to_name(item) for item in _items(given, encoding)]
    unknown = [name for name in wanted if name not in known]
    if unknown or not wanted:
        raise InputError(
            f"{spell('only_classes')}: the truth has no class {examples(unknown)}. "
            f"Choose from {examples(known, most=12)}."
        )
    return np.array([own in wanted or name in wanted for own, name in zip(classes, merged or classes, strict=True)])

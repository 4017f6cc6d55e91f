"""Evaluating only some images or classes."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, counted, examples
from detecteval.formats.files.decoding import read_text
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.source import Source
from detecteval.options.values import listed


def _items(given: Any, encoding: str | None) -> list[str]:
    """A list, text with commas, a file with one item a line, or a folder's file names."""
    if isinstance(given, str | os.PathLike) and os.path.isdir(given):  # noqa: PTH112  (a long list is no valid path)
        return sorted(path.name.removesuffix(".txt") for path in Path(given).iterdir() if path.name[0] != ".")
    if isinstance(given, os.PathLike) or (
        isinstance(given, str) and given.endswith((".txt", ".csv", ".names", ".lst"))
    ):
        return [line.strip() for line in read_text(Path(given), encoding)[0].splitlines() if line.strip()]
    return listed(given)


def image_keys_of(given: Any, encoding: str | None) -> list[Key]:
    if not (items := _items(given, encoding)):
        raise InputError("--only-images names no image. Give names or ids, or a file with one a line.")
    by_id = not isinstance(given, str | os.PathLike) and all(isinstance(to_id(item), int) for item in items)
    return [Key(to_id(item)) if by_id else Key(None, to_name(item)) for item in dict.fromkeys(items)]


def chosen_images(truth: Source, keys: list[Key]) -> Flags:
    found = ImageIndex(truth.images, truth.origin).find(keys, "--only-images")[0]
    if unknown := [str(key) for key, index in zip(keys, found, strict=True) if index == ABSENT]:
        raise InputError(
            f"--only-images: {counted(len(unknown), 'image')} not in {truth.origin} "
            f"({examples(unknown)}). Remove or mend them."
        )
    return np.isin(np.arange(len(truth.images)), found)


def chosen_classes(classes: tuple[str, ...], given: Any, encoding: str | None) -> Flags:
    wanted = (
        [given] if isinstance(given, str) and given in classes else [to_name(item) for item in _items(given, encoding)]
    )
    if (unknown := [name for name in wanted if name not in classes]) or not wanted:
        raise InputError(
            f"--only-classes: the truth has no class {examples(unknown)}. Choose from {examples(classes, most=12)}."
        )
    return np.array([name in wanted for name in classes])

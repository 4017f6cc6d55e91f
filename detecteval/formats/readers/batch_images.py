"""What a per-image dict says of its image: its id, its file and its size."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Floats, as_array
from detecteval.data.columns import Id
from detecteval.data.keys import to_id, to_name
from detecteval.data.problems import InputError, quoted
from detecteval.formats.readers.batch_side import numbers_of

FILE_KEYS = ("file_name", "path")

Item = Mapping[str, Any]


def image_id(sides: Sequence[Item], place: str) -> Id | None:
    """`sides` are the dicts of one image, as they are for the functions below."""
    given = [side["image_id"] for side in sides if side.get("image_id") is not None]
    ids = set(map(_as_id, given))
    if None in ids or len(ids) > 1:
        raise InputError(f"{place} has image_id {quoted(given)}. Give one whole number or text.")
    return ids.pop() if ids else None


def _as_id(value: Any) -> Id | None:
    """From a number, a text, or a tensor that holds one."""
    if isinstance(value, int | str):
        return to_id(value)
    array = as_array(value)
    return to_id(array.item()) if array.size == 1 else None


def refuse_some_without_id(ids: Sequence[Id | None]) -> None:
    if len({own is None for own in ids}) > 1:
        raise InputError("Some images have an image_id and some have none. Give it for all, or for none.")


def _paths(sides: Sequence[Item]) -> list[str]:
    given = (side.get(key) for side in sides for key in FILE_KEYS)
    return [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]


def image_name(sides: Sequence[Item]) -> str | None:
    return next(filter(None, map(to_name, _paths(sides))), None)


def image_file(sides: Sequence[Item]) -> str | None:
    """Absolute, since the page may be written from another folder."""
    return next((os.path.abspath(path) for path in _paths(sides) if os.path.isfile(path)), None)  # noqa: PTH100, PTH113


def titles(names: Sequence[str | None]) -> list[str | None]:
    """Absolute paths lose their folders where they can. Names that repeat, as a video's does, tell no image."""
    short = [PurePath(name).name if name and PurePath(name).is_absolute() else name for name in names]
    for candidate in (short, list(names)):
        named = list(filter(None, candidate))
        if len(set(named)) == len(named):
            return candidate
    return [None] * len(names)


def refuse_other_order(targets: Sequence[Item], predictions: Sequence[Item]) -> None:
    """A batch pairs its sides by position, which names that are merely different say nothing against."""
    true, predicted = ([PurePath(image_name([item]) or "").name for item in side] for side in (targets, predictions))
    for index, (own, other) in enumerate(zip(true, predicted, strict=True)):
        if own and other and own != other and other in true:
            raise InputError(
                f"Image {index} of the batch is {own!r} in the targets and {other!r} in the predictions. "
                "Give both in the same order."
            )


def original_size(sides: Sequence[Item]) -> Floats:
    """Width and height. Few options need them, so what is no size counts as unknown."""
    for side in sides:
        with contextlib.suppress(InputError):
            size = numbers_of(side, "orig_size", "", (2,), np.nan)[::-1]
            if side.get("orig_size") is None:
                size = np.concatenate([numbers_of(side, key, "", (1,), np.nan) for key in ("width", "height")])
            if (size > 0).all() and (size <= limits.IMAGE_SIDE).all():
                return size
    return np.full(2, np.nan)

"""Telling a list with one entry per image from other lists, such as COCO's results."""

from collections.abc import Mapping, Sequence
from typing import Any

from detecteval.data.problems import InputError, quoted

_SHAPE_KEYS = ("boxes", "masks", "keypoints", "points", "obb")
_OWN_KEYS = ("image_id", "file_name", "path", "scores")


def is_per_image(given: Any) -> bool:
    if not isinstance(given, list | tuple) or not given:
        return False
    first = given[0]
    if not isinstance(first, Mapping) or "labels" not in first or "category_id" in first:
        return False
    has_shapes = any(key in item for item in given if isinstance(item, Mapping) for key in _SHAPE_KEYS)
    return has_shapes and not _is_other_json(first)


def _is_other_json(item: Mapping[str, Any]) -> bool:
    """Whether it has its image or its scores under a key that only the reader of any JSON knows."""
    from detecteval.formats.readers.box_columns import role_of, singular

    own = {role_of(singular(key)) for key in _OWN_KEYS if key in item}
    others = {role_of(singular(str(key))) for key, value in item.items() if isinstance(value, str | int | list)}
    has_records = any(isinstance(box, Mapping) for box in _as_list(item.get("boxes"))[:1])
    return has_records or bool((others - own) & {"image", "score"})


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else []


def as_items(given: Any, name: str) -> Sequence[Mapping[str, Any]]:
    if not isinstance(given, Sequence) or not all(isinstance(item, Mapping) for item in given):
        raise InputError(f"{name} is {quoted(given)}. Give a list with one dict per image.")
    return given

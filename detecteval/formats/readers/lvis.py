"""What LVIS adds to COCO: which classes were checked in each image."""

from collections.abc import Mapping, Sequence
from typing import Any

from detecteval.data.columns import Id
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, quoted

_LISTS = ("neg_category_ids", "not_exhaustive_category_ids")


def checked_ids(entries: Sequence[Mapping[str, Any]], origin: str) -> list[tuple[list[Id | None], ...]]:
    """Per image: the ids verified to be absent, and those not labelled exhaustively."""
    return [tuple(_ids_under(field, entry, origin) for field in _LISTS) for entry in entries]


def _ids_under(field: str, entry: Mapping[str, Any], origin: str) -> list[Id | None]:
    given = entry.get(field)
    if not isinstance(given, list | tuple):
        raise InputError(
            f"{origin}, image {entry['id']!r}: {field} is {quoted(given)}. Give a list, as other images do."
        )
    return [to_id(value) for value in given]


def named_by_url(images: Sequence[Key], entries: Sequence[Mapping[str, Any]]) -> list[Key]:
    """LVIS gives an image no file name, but the address that ends in it."""
    named = []
    for key, entry in zip(images, entries, strict=True):
        _, _, file_name = str(entry.get("coco_url", "")).rpartition("/")
        named.append(Key(key.id, key.name or to_name(file_name)))
    return named

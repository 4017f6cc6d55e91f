"""What LVIS adds to COCO: which classes were checked in each image, and how frequent each class is."""

from collections.abc import Mapping, Sequence
from typing import Any

from detecteval.data.keys import to_id
from detecteval.data.problems import InputError, quoted

LISTS = ("neg_category_ids", "not_exhaustive_category_ids")


def checked_ids(entries: Sequence[Mapping[str, Any]], origin: str) -> list[tuple[Any, ...]]:
    """Per image: the ids verified to be absent, and those not labelled exhaustively."""
    for entry in entries:
        for field in LISTS:
            if not isinstance(entry.get(field), list | tuple):
                raise InputError(
                    f"{origin}, image {entry['id']!r}: {field} is {quoted(entry.get(field))}. "
                    "Give a list, as other images do."
                )
    return [tuple([to_id(value) for value in entry[field]] for field in LISTS) for entry in entries]

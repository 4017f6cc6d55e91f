"""What LVIS adds to COCO: which classes were checked in each image, and how frequent each class is."""

from collections.abc import Mapping, Sequence
from typing import Any

from detecteval.data.columns import Checked
from detecteval.data.problems import InputError, quoted
from detecteval.formats.source import Source, to_id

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


def checked_names(truth: Source, names: Sequence[str]) -> tuple[Checked, ...] | None:
    """By name, which holds through subsets and merges."""
    if truth.checked is None:
        return None
    name_of = {key.id: name for key, name in zip(truth.classes, names, strict=True)}
    return tuple(
        Checked(*(tuple(name_of[one] for one in ids if one in name_of) for ids in lists)) for lists in truth.checked
    )

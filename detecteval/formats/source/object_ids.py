"""What leads back to a true object in its file: the annotation's id, or else its place, counted from 1."""

import json
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from detecteval.data.arrays import Array, Indices, Integers
from detecteval.data.columns import Id
from detecteval.data.keys import to_id, to_name
from detecteval.kernels import scan

_OWN_TITLES = ("annotation_id", "ann_id", "object_id", "box_id", "bbox_id")
_BARE_TITLE = "id"  # it may as well be the image's or the class's
_INT64 = range(-(2**63), 2**63)

Stated = Sequence[Id | None]  # per row


def id_of(value: object) -> Id | None:
    """Text stays text, even where it spells a number. None for what is no id."""
    return to_name(value) if isinstance(value, str) else to_id(value)


def places_in_file(count: int) -> Integers:
    return np.arange(1, count + 1, dtype=np.int64)


def places_in_files(file: Indices) -> Integers:
    """`file` is each row's, and the rows of a file follow each other."""
    rows = np.arange(file.size, dtype=np.int64)
    starts_file = np.diff(file, prepend=-1) != 0
    return rows - np.maximum.accumulate(rows * starts_file) + 1


def ids_or_places(stated: Stated, places: Integers | None = None) -> Array:
    """Integers of 64 bits where all fit, and else Python's own values, so that no id is rounded."""
    places = places_in_file(len(stated)) if places is None else places
    ids = [place if own is None else own for own, place in zip(stated, places.tolist(), strict=True)]
    all_fit = all(isinstance(own, int) and own in _INT64 for own in ids)
    return np.array(ids, np.int64 if all_fit else object)


def ids_of_records(records: Sequence[object]) -> Array:
    """Of COCO's annotations."""
    return ids_or_places(
        [id_of(record.get("id")) if isinstance(record, dict | Mapping) else None for record in records]
    )


def scanned_ids(scanned: scan.CocoScan) -> Array:
    """What `ids_of_records` gives for the same annotations."""
    ids = np.where(scanned.ids == scan.NO_ID, places_in_file(scanned.ids.size), scanned.ids)
    if not scanned.other_ids:
        return ids
    others = map(id_of, json.loads(b"[" + scanned.other_ids.removesuffix(b",") + b"]"))
    return ids_or_places([next(others) if own == scan.OTHER_ID else own for own in ids.tolist()])


def ids_among_fields(values_under: Callable[[str], Stated], image: Indices, places: Integers) -> Array:
    """For formats that fix no name for the id. A field serves only if it tells the objects apart."""
    for title in (*_OWN_TITLES, _BARE_TITLE):
        stated = values_under(title)
        if not stated:
            continue
        scopes = np.zeros_like(image) if title == _BARE_TITLE else image
        given = [(scope, own) for scope, own in zip(scopes.tolist(), stated, strict=True) if own is not None]
        if given and len(set(given)) == len(given):
            return ids_or_places(stated, places)
    return places

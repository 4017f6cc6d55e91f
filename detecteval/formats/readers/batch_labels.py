"""The labels of one side of a training loop's batch."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data.arrays import Array, as_array
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, quoted
from detecteval.formats.source.labels import Labels

_LARGEST_LABEL = 2**52  # labels pass through floats, and those above stand for text


def read_labels(items: Sequence[Mapping[str, Any]], places: Sequence[str]) -> tuple[Labels, list[int]]:
    """Also how many each image has."""
    per_image = list(map(_labels_of, items, places))
    counts = [labels.size for labels in per_image]
    vocabularies = [getattr(item, "vocabulary", {}) for item in items]
    if not any(vocabularies) and all(labels.dtype != object for labels in per_image):
        numbers, code = np.unique(np.concatenate(per_image), return_inverse=True)
        return Labels(list(map(Key, numbers.tolist())), code, {}), counts

    code_of: dict[Key, int] = {}
    codes: list[int] = []
    for labels, vocabulary, place in zip(per_image, vocabularies, places, strict=True):
        given = labels.tolist()
        own = {label: code_of.setdefault(_key_of(label, vocabulary, place), len(code_of)) for label in given}
        codes += map(own.__getitem__, given)
    distinct = {id(vocabulary): vocabulary for vocabulary in vocabularies}.values()
    joined = {number: name for vocabulary in distinct for number, name in vocabulary.items()}
    return Labels(list(code_of), np.array(codes, np.int64), joined), counts


def _labels_of(item: Mapping[str, Any], place: str) -> Array:
    """Whole numbers, or else Python's own values."""
    given = item.get("labels")
    if given is None:
        raise InputError(f"{place} has no 'labels'. Add it, empty if the image has none.")
    with contextlib.suppress(TypeError, ValueError):
        labels = as_array(given).ravel()
        if labels.dtype.kind in "US" or (labels.dtype == object and any(isinstance(own, str) for own in labels)):
            texts = labels.astype(str) if labels.dtype.kind == "S" else np.asarray(given, object).ravel()
            return np.array([own if isinstance(own, str) else _whole(own, place) for own in texts.tolist()], object)
        numbers = np.asarray(labels, np.float64)
        if not (np.abs(numbers) < _LARGEST_LABEL).all() or (numbers % 1).any():
            raise _not_labels(place, given)
        return numbers.astype(np.int64)
    raise _not_labels(place, given)


def _whole(label: Any, place: str) -> int:
    number = to_id(label)
    if not isinstance(number, int) or abs(number) >= _LARGEST_LABEL:
        raise _not_labels(place, label)
    return number


def _not_labels(place: str, given: Any) -> InputError:
    return InputError(f"{place}: the labels must be whole numbers or text, not {quoted(given)}. Give one for each box.")


def _key_of(label: int | str, vocabulary: Mapping[int, str], place: str) -> Key:
    if isinstance(label, int):
        return Key(label, vocabulary.get(label))
    name = to_name(label)
    if name is None:
        raise InputError(f"{place}: a label is blank. Give each box its class.")
    number = to_id(name)
    return Key(number, str(number)) if isinstance(number, int) and abs(number) < _LARGEST_LABEL else Key(None, name)

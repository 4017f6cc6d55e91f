"""Which class of the truth a name, an id or an index means."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices
from detecteval.data.columns import Checked
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.source.image_index import ABSENT
from detecteval.formats.source.source import Source

_MOST_SUGGESTIONS = 9
_LEAST_LIKENESS = 0.75  # of a name that is suggested for another


def class_order(keys: Sequence[Key]) -> list[int]:
    """Classes by id, or by name where there is none."""

    def sort_key(index: int) -> tuple[bool, int, str]:
        key = keys[index]
        if isinstance(key.id, int):
            return False, key.id, ""
        return True, 0, str(key)

    return sorted(range(len(keys)), key=sort_key)


def class_names(
    keys: Sequence[Key], origin: str, label: Indices | None = None
) -> tuple[tuple[str, ...], list[CodedWarning]]:
    """One distinct name per class, for results. Of namesakes, the only one with objects (`label`) keeps the name."""
    uses = Counter(map(str, keys))
    if len(uses) == len(keys):
        return tuple(uses), []
    with_objects = set(range(len(keys)) if label is None else np.unique(label).tolist())
    uses_with_objects = Counter(str(keys[index]) for index in with_objects)

    def name_of(index: int, key: Key) -> str:
        keeps_name = uses[str(key)] == 1 or (index in with_objects and uses_with_objects[str(key)] == 1)
        return str(key) if keeps_name else f"{key} (id {key.id})"

    names = tuple(name_of(index, key) for index, key in enumerate(keys))
    shared = [name for name, count in uses.items() if count > 1 and uses_with_objects[name] != 1]
    if not shared:
        return names, []
    message = (
        f"In {origin}, several classes share {counted(len(shared), 'name')} ({examples(shared)}). "
        "They are evaluated apart, with their ids added. Give each its own name."
    )
    return names, [warning_codes.CLASS_NAMES_REPEATED.saying(message)]


def find_classes(truth: Source, predictions: Source) -> tuple[list[int], list[CodedWarning]]:
    """For each class of the predictions, its index among the truth's, or ABSENT."""
    join = _ClassJoin(truth, predictions)
    indices = [join.index_of(key) for key in predictions.classes]
    guessed = [
        f"{key.id} = {truth.classes[index]}"
        for key, index in zip(predictions.classes, indices, strict=True)
        if index != ABSENT and join.goes_by_position(key)
    ]
    if not guessed:
        return indices, []
    message = (
        f"Nothing names the {counted(len(guessed), 'class number')} of {predictions.origin}, so they take the truth's "
        f"classes in order ({examples(guessed)}). Give the model's own list with {spell('names', placeholder='FILE')}."
    )
    return indices, [warning_codes.CLASS_ORDER_ASSUMED.saying(message)]


class _ClassJoin:
    """A predicted class joins by its name, else by its position in a list that nothing names, else by its id."""

    def __init__(self, truth: Source, predictions: Source) -> None:
        self._truth = truth
        self._predictions = predictions
        self._by_name: dict[str, list[int]] = {}
        for index, key in enumerate(truth.classes):
            if key.name is not None:
                self._by_name.setdefault(key.name, []).append(index)
        self._by_id = self._ids_of_truth()
        self._indices_meet_no_list = self._lacks_a_list()
        # Indices are all names or all positions: a mixture would send two of them to one class.
        indices = [key.id for key in predictions.classes if key.name is None and isinstance(key.id, int)]
        self._indices_are_names = all(str(index) in self._by_name for index in indices)

    def _ids_of_truth(self) -> dict[object, int]:
        """Without ids, names such as "0" and "1" serve as such, since some tools write indices so."""
        by_id: dict[object, int] = {
            key.id: index for index, key in enumerate(self._truth.classes) if key.id is not None
        }
        return by_id or {to_id(name): fits[0] for name, fits in self._by_name.items() if isinstance(to_id(name), int)}

    def _lacks_a_list(self) -> bool:
        if not self._predictions.indexed or self._truth.indexed:
            return False
        has_own_list = any(None not in key for key in self._predictions.classes)
        return bool(self._by_name) or not has_own_list

    def _goes_by_name(self, key: Key) -> bool:
        return key.name is not None and (bool(self._by_name) or key.id is None)

    def goes_by_position(self, key: Key) -> bool:
        if self._goes_by_name(key) or not isinstance(key.id, int):
            return False
        return self._indices_meet_no_list and not self._indices_are_names

    def index_of(self, key: Key) -> int:
        if self._goes_by_name(key):
            return self._index_of_name(key)
        if isinstance(key.id, int) and self.goes_by_position(key):
            return key.id if 0 <= key.id < len(self._truth.classes) else ABSENT
        is_unknown_text = isinstance(key.id, str) and key.id not in self._by_id
        if is_unknown_text or (self._indices_meet_no_list and self._by_name):
            return self._one_called(str(key.id), key)
        return self._index_of_id(key)

    def _index_of_name(self, key: Key) -> int:
        if self._by_name:
            return self._one_called(str(key), key)
        if self._truth.classes and to_id(key.name) not in self._by_id:
            raise _cannot_join(numbered=self._truth, named=self._predictions)
        return self._by_id.get(to_id(key.name), ABSENT)

    def _index_of_id(self, key: Key) -> int:
        if self._truth.classes and not self._by_id and key.id is not None:
            raise _cannot_join(numbered=self._predictions, named=self._truth)
        return self._by_id.get(key.id, ABSENT)

    def _one_called(self, name: str, key: Key) -> int:
        """Of namesakes, the one with objects, or else the one with the key's id."""
        truth = self._truth
        fits = self._by_name.get(name, [])
        if len(fits) < 2:
            return fits[0] if fits else ABSENT
        with_objects = [index for index in fits if (truth.label == index).any()] or fits[:1]
        if len(with_objects) == 1:
            return with_objects[0]
        candidates = [index for index in fits if truth.classes[index].id == key.id] or with_objects
        if len(candidates) > 1:
            raise InputError(
                f"{truth.origin}: {len(candidates)} classes are called {str(key)!r}. Give each its own name."
            )
        return candidates[0]


def _cannot_join(*, numbered: Source, named: Source) -> InputError:
    return InputError(
        f"{numbered.origin} gives classes as numbers and {named.origin} as names "
        f"({examples([str(key) for key in named.classes])}), so they cannot be joined. "
        f"Give {spell('names', placeholder='FILE')}, with the name of class 0 on its first line."
    )


def unknown_classes(truth: Source, predictions: Source, indices: list[int]) -> list[CodedWarning]:
    """`indices` are those of `find_classes`."""
    if ABSENT not in indices:
        return []
    uses = np.bincount(predictions.label, minlength=len(indices))
    uses[np.array(indices) != ABSENT] = 0
    unknown = [predictions.classes[label] for label in np.flatnonzero(uses).tolist()]
    if not unknown:
        return []
    if renames := _likely_spellings(unknown, truth):
        remedy = f"If they are spelt differently, give {spell('rename', renames)}."
    else:
        remedy = f"{spell('rename')} can map them."
    message = (
        f"{counted(int(uses.sum()), 'box')} of {predictions.origin} left out, in "
        f"{counted(len(unknown), 'class')} that the truth lacks: "
        f"{examples([key.name or key.id for key in unknown], most=12)}. {remedy}"
    )
    return [warning_codes.UNKNOWN_CLASSES.saying(message)]


def _likely_spellings(unknown: list[Key], truth: Source) -> dict[str, str]:
    import difflib

    known = {str(key).lower(): str(key) for key in truth.classes}
    renames = {}
    for key in unknown[:_MOST_SUGGESTIONS]:
        if key.name and (close := difflib.get_close_matches(key.name.lower(), known, 1, _LEAST_LIKENESS)):
            renames[key.name] = known[close[0]]
    return renames


def checked_names(truth: Source, names: Sequence[str]) -> tuple[Checked, ...] | None:
    """By name, which holds through subsets and merges."""
    if truth.checked is None:
        return None
    name_of: dict[object, str] = {key.id: name for key, name in zip(truth.classes, names, strict=True)}

    def named(ids: Sequence[object]) -> tuple[str, ...]:
        return tuple(name_of[identifier] for identifier in ids if identifier in name_of)

    return tuple(Checked(named(absent), named(partial)) for absent, partial in truth.checked)

"""The labels of per-image lists, which may be numbers, text, or numbers that their object names.

Batches are matched by whole numbers before all classes are known. So a name goes by a number made from its letters,
which is the same in every process and in any order of batches.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Integers
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell

_FIRST_OF_TEXT = 2**52  # with 48 bits more, such a label is still exact as a float
_DIGEST_BYTES = 6

Named = tuple[int, str]  # a label and its name


class Labels(NamedTuple):
    """Those of one side."""

    keys: Sequence[Key]  # each distinct one: a number, a name or both
    code: Integers  # per row, its place among the keys
    vocabulary: Mapping[int, str]  # what the side's objects call their numbers, used or not

    def keep(self, rows: Integers) -> "Labels":
        used, code = np.unique(self.code[rows], return_inverse=True)
        return self._replace(keys=[self.keys[index] for index in used.tolist()], code=code)


def is_of_text(label: int) -> bool:
    return label >= _FIRST_OF_TEXT


def label_of_text(name: str) -> int:
    return _FIRST_OF_TEXT + int.from_bytes(hashlib.blake2b(name.encode(), digest_size=_DIGEST_BYTES).digest())


def numbered(
    sides: Sequence[Labels], names: Mapping[int, str] | None, *, by_number: bool = False
) -> tuple[list[Integers], tuple[Named, ...]]:
    """Each side's rows as whole numbers, and the names that were learnt. `names` is the user's list, if any.

    Classes meet by name, unless some have only a number.
    """
    keys = list(dict.fromkeys(key for side in sides for key in side.keys))
    if names is not None:
        label_of = _by_list(keys, names)
    elif by_number or any(key.name is None for key in keys):
        label_of = _by_number(keys, sides)
    else:
        label_of = {key: label_of_text(str(key)) for key in keys}
    learnt = {(label, key.name) for key, label in label_of.items() if key.name is not None}
    if names is None:
        used = set(label_of.values())
        learnt |= {(key.id, key.name) for key in keys if isinstance(key.id, int) and key.name is not None}
        learnt |= {named for side in sides for named in side.vocabulary.items() if named[0] in used}
    rows = [np.array([label_of[key] for key in side.keys], np.int64)[side.code] for side in sides]
    return rows, tuple(sorted(learnt))


def _by_list(keys: Sequence[Key], names: Mapping[int, str]) -> dict[Key, int]:
    listed = {name: label for label, name in sorted(names.items(), reverse=True)}

    def label_of(key: Key) -> int:
        if key.name in listed:
            return listed[key.name]
        is_only_a_number = isinstance(key.id, int) and str(key) == str(key.id)
        return int(str(key)) if is_only_a_number else label_of_text(str(key))

    return {key: label_of(key) for key in keys}


def _by_number(keys: Sequence[Key], sides: Sequence[Labels]) -> dict[Key, int]:
    number_of = {name: number for side in sides for number, name in side.vocabulary.items()}
    label_of = {key: key.id if isinstance(key.id, int) else number_of.get(str(key)) for key in keys}
    if words := [str(key) for key, label in label_of.items() if label is None]:
        raise _cannot_meet(words)
    return {key: label for key, label in label_of.items() if label is not None}


def _cannot_meet(words: Iterable[str]) -> InputError:
    return InputError(
        f"Some labels are text ({examples(sorted(words))}) and others are numbers, so they cannot be joined. "
        f"Give {spell('names')}, with the name of each number."
    )


def settled_classes(labels: Collection[int], learnt: Collection[Named]) -> dict[int, Key]:
    """Once all `labels` are known: the class of each, with the number that goes with its name where there is one."""
    names_of: dict[int, set[str]] = defaultdict(set)
    numbers_of: dict[str, set[int]] = defaultdict(set)
    for label, name in learnt:
        names_of[label].add(name)
        if not is_of_text(label):
            numbers_of[name].add(label)

    def class_of(label: int) -> Key:
        names = sorted(names_of[label])
        if len(names) > 1:
            raise InputError(
                f"The label {label} is called {examples(names)} in different images. "
                f"Give {spell('names')}, with the name of each number."
            )
        if not names:
            return Key(label)
        numbers = numbers_of[names[0]]
        has_own_number = len(numbers) == 1 and len(names_of[min(numbers)]) == 1
        return Key(min(numbers) if is_of_text(label) and has_own_number else label, names[0])

    classes = {label: class_of(label) for label in labels}
    words = [str(key) for key in classes.values() if is_of_text(class_number(key))]
    if words and not all(map(is_of_text, labels)):
        raise _cannot_meet(words)
    return classes


def class_number(key: Key) -> int:
    """Of a class that has been numbered."""
    assert isinstance(key.id, int)
    return key.id


def in_class_order(classes: Iterable[Key]) -> list[Key]:
    """Each once: by number, and then those of text by name."""
    return sorted(set(classes), key=lambda key: (min(class_number(key), _FIRST_OF_TEXT), str(key)))

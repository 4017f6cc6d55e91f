"""Which class of the truth a name, an id or an index means."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices
from detecteval.data.columns import Checked
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.source.image_index import ABSENT
from detecteval.formats.source.source import Source


def class_order(keys: Sequence[Key]) -> list[int]:
    """Classes by id, or by name where there is none."""

    def position(index: int) -> tuple[bool, int, str]:
        identifier = keys[index].id
        return (False, identifier, "") if isinstance(identifier, int) else (True, 0, str(keys[index]))

    return sorted(range(len(keys)), key=position)


def class_names(
    keys: Sequence[Key], origin: str, label: Indices | None = None
) -> tuple[tuple[str, ...], list[CodedWarning]]:
    """One distinct name per class, for results. Of namesakes, the only one with objects (`label`) keeps the name."""
    uses = Counter(map(str, keys))
    if len(uses) == len(keys):
        return tuple(uses), []
    held = set(range(len(keys)) if label is None else np.unique(label).tolist())
    holders = Counter(str(keys[index]) for index in held)
    names = tuple(
        str(key) if uses[str(key)] == 1 or (index in held and holders[str(key)] == 1) else f"{key} (id {key.id})"
        for index, key in enumerate(keys)
    )
    shared = [name for name, count in uses.items() if count > 1 and holders[name] != 1]
    message = (
        f"In {origin}, several classes share {counted(len(shared), 'name')} ({examples(shared)}). "
        "They are evaluated apart, with their ids added. Give each its own name."
    )
    return names, [warning_codes.CLASS_NAMES_REPEATED.saying(message)] if shared else []


def find_classes(truth: Source, predictions: Source) -> tuple[list[int], list[CodedWarning]]:
    """For each class of the predictions, its index among the truth's, or ABSENT."""
    by_id: dict[object, int] = {key.id: index for index, key in enumerate(truth.classes) if key.id is not None}
    by_name: dict[str, list[int]] = {}
    for index, key in enumerate(truth.classes):
        if key.name is not None:
            by_name.setdefault(key.name, []).append(index)
    if not by_id:  # names such as "0" and "1", as some tools write indices
        by_id = {number: fits[0] for name, fits in by_name.items() if isinstance(number := to_id(name), int)}
    # Indices are all names or all positions: a mixture would send two of them to one class.
    indices = [key.id for key in predictions.classes if key.name is None and isinstance(key.id, int)]
    has_own_list = any(None not in key for key in predictions.classes)
    unjoined = predictions.indexed and not truth.indexed and (bool(by_name) or not has_own_list)
    as_names = unjoined and all(str(index) in by_name for index in indices)

    found, guessed = [], []
    for key in predictions.classes:
        if key.name is not None and (by_name or key.id is None):
            _need_names(bool(by_name) or to_id(key.name) in by_id or not truth.classes, truth, predictions)
            found.append(_by_name(key, by_name.get(key.name, []), truth) if by_name else by_id.get(to_id(key.name), -1))
        elif unjoined and not as_names and isinstance(key.id, int):
            found.append(key.id if 0 <= key.id < len(truth.classes) else ABSENT)
            guessed += [f"{key.id} = {truth.classes[key.id]}"] if found[-1] != ABSENT else []
        elif (isinstance(key.id, str) and key.id not in by_id) or (unjoined and by_name):
            found.append(_by_name(key, by_name.get(str(key.id), []), truth))
        else:
            _need_names(bool(by_id) or key.id is None or not truth.classes, predictions, truth)
            found.append(by_id.get(key.id, ABSENT))
    message = (
        f"Nothing names the {counted(len(guessed), 'class number')} of {predictions.origin}, so they take the truth's "
        f"classes in order ({examples(guessed)}). Give the model's own list with --names FILE."
    )
    return found, [warning_codes.CLASS_ORDER_ASSUMED.saying(message)] if guessed else []


def _need_names(can_join: bool, numbered: Source, named: Source) -> None:
    if not can_join:
        raise InputError(
            f"{numbered.origin} gives classes as numbers and {named.origin} as names "
            f"({examples([str(key) for key in named.classes])}), so they cannot be joined. Give --names FILE, with the "
            "name of class 0 on its first line."
        )


def _by_name(key: Key, fits: list[int], truth: Source) -> int:
    if len(fits) > 1:
        same_id = [index for index in fits if truth.classes[index].id == key.id]
        fits = [index for index in fits if (truth.label == index).any()] or fits[:1]
        fits = same_id if len(fits) > 1 and same_id else fits
    if len(fits) > 1:
        raise InputError(f"{truth.origin}: {len(fits)} classes are called {str(key)!r}. Give each its own name.")
    return fits[0] if fits else ABSENT


def unknown_classes(truth: Source, predictions: Source, found: list[int]) -> list[CodedWarning]:
    if ABSENT not in found:
        return []
    uses = np.bincount(predictions.label, minlength=len(found))
    unknown = [key for key, index, used in zip(predictions.classes, found, uses, strict=True) if index < 0 and used]
    if not unknown:
        return []
    import difflib

    known = {str(key).lower(): str(key) for key in truth.classes}
    close = [(key, difflib.get_close_matches(key.name.lower(), known, 1, 0.75)) for key in unknown[:9] if key.name]
    renames = ",".join(f"{key}={known[fits[0]]}" for key, fits in close if fits)
    remedy = f"If they are spelt differently, give --rename '{renames}'." if renames else "--rename can map them."
    count = int(uses[np.array(found) == ABSENT].sum())
    message = (
        f"{counted(count, 'prediction')} of {predictions.origin} left out, in {counted(len(unknown), 'class')} that "
        f"the truth lacks: {examples([key.name or key.id for key in unknown], most=12)}. {remedy}"
    )
    return [warning_codes.UNKNOWN_CLASSES.saying(message)]


def checked_names(truth: Source, names: Sequence[str]) -> tuple[Checked, ...] | None:
    """By name, which holds through subsets and merges."""
    if truth.checked is None:
        return None
    name_of = {key.id: name for key, name in zip(truth.classes, names, strict=True)}
    return tuple(
        Checked(*(tuple(name_of[one] for one in ids if one in name_of) for ids in lists)) for lists in truth.checked
    )

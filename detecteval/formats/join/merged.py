"""Relabelling both sides with their merged classes."""

import dataclasses
from collections.abc import Sequence

from detecteval.data import warning_codes
from detecteval.data.columns import Predictions, Truth
from detecteval.data.keys import Key, look_alikes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.join.classes import class_names
from detecteval.formats.source.image_index import ABSENT
from detecteval.formats.source.merging import ALL, Merging
from detecteval.formats.source.source import Source
from detecteval.formats.tables.coded import Coded


def merged_names(truth: Source, merging: Merging) -> list[str]:
    """For each class of the truth."""
    own_names, _ = class_names(truth.classes, truth.origin, truth.label)
    return merging.names_of(truth.classes, own_names)


def with_merged_placed(truth: Source, predicted: Sequence[Key], positions: list[int], merging: Merging) -> list[int]:
    """A predicted class that the truth lacks may be listed, or be a merged class itself.

    It then joins a true class that becomes the same. `positions` are those among the truth's classes.
    """
    if ABSENT not in positions:
        return positions
    member_of = {name: label for label, name in enumerate(merged_names(truth, merging))}
    names = [str(key) for key in predicted]
    if merging.how is None:  # the entries of the others are the truth's ids
        names = merging.names_of([Key(None, name) for name in names], names)
    return [member_of.get(name, ABSENT) if own == ABSENT else own for own, name in zip(positions, names, strict=True)]


def as_one_class(predictions: Source, truth: Source) -> Source:
    """Under `all`, it does not matter whether the two sides' classes could be joined."""
    classes = [key if key == Key(None) else truth.classes[0] for key in predictions.classes]
    return dataclasses.replace(predictions, classes=classes, indexed=truth.indexed)


def relabelled(truth: Truth, predictions: Predictions, names: Sequence[str]) -> tuple[Truth, Predictions]:
    classes, label = Coded.of(names)
    truth = dataclasses.replace(
        truth, classes=tuple(classes), label=label[truth.label], frequencies=("",) * len(classes)
    )
    return truth, dataclasses.replace(predictions, label=label[predictions.label])


def merging_warnings(merging: Merging, classes: Sequence[Key]) -> list[CodedWarning]:
    if merging.how == ALL:
        return []
    return [*merging.warnings, *_alike_warnings(merging), *_unused_entry_warnings(merging, classes)]


def _alike_warnings(merging: Merging) -> list[CodedWarning]:
    alike = look_alikes(dict.fromkeys(merging.merged.values()))
    if not alike:
        return []
    message = (
        f"Merged classes of {merging.origin} differ only by case, spacing or a stop ({examples(alike)}), and stay "
        "apart. If they are one, spell it one way."
    )
    return [warning_codes.CLASS_NAMES_ALIKE.saying(message)]


def _unused_entry_warnings(merging: Merging, classes: Sequence[Key]) -> list[CodedWarning]:
    """A table may list more classes than the data have. It is suspect only where it also leaves some out."""
    entries = merging.listed_as(classes)
    unlisted = [str(key) for key, entry in zip(classes, entries, strict=True) if entry is None]
    unlisted = [name for name in unlisted if name not in merging.merged.values()]
    used = set(entries)
    unused = [entry for entry in merging.merged if entry not in used]
    if not unused or not unlisted:
        return []
    message = (
        f"{merging.origin} lists {counted(len(unused), 'class')} that the truth lacks ({examples(unused)}), and leaves "
        f"{len(unlisted):,} of its classes unmerged ({examples(unlisted)}). Check the spelling."
    )
    return [warning_codes.MERGE_UNUSED.saying(message)]

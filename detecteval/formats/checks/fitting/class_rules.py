"""The usual rules by which a model's class numbers differ from the truth's. Each covers every class, seen or not."""

from collections.abc import Iterator, Sequence

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices
from detecteval.data.keys import Key
from detecteval.data.warning_codes import Code
from detecteval.formats.checks.fitting.evidence import ClassMap
from detecteval.formats.checks.fitting.sample import Sample

_UNUSED_COCO_IDS = (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
_COCO_IDS = [number for number in range(1, 91) if number not in _UNUSED_COCO_IDS]


def rules(sample: Sample) -> Iterator[ClassMap]:
    """Of those that fit equally well, the earlier is the likelier."""
    if sample.options.get("rename"):  # the numbers are no longer the model's
        return
    numbers = _numbers_of_true_classes(sample)
    if not sample.options.get("class_positions"):
        yield from _by_position(sample, numbers)
        yield from _by_offset(sample, numbers)
    if not sample.predictions.has_class_names:
        yield from _by_known_list(sample)


def _numbers_of_true_classes(sample: Sample) -> list[object]:
    """For each class of the truth, the number that a prediction needs in order to join it."""
    truth = sample.truth
    side = sample.predictions
    if side.has_class_names and truth.has_class_names:
        of_name = {key.name: key.id for key in side.classes} if side.indexed else {}
        return [of_name.get(key.name) for key in truth.classes]
    if side.indexed and not truth.indexed:
        return list(range(len(truth.classes)))
    return [key.id for key in truth.classes]


def _joined_by(sample: Sample, numbers: Sequence[object], shift: int = 0) -> Indices:
    """The true class of each predicted one, if the truth's classes had these numbers."""
    label_of = {number: label for label, number in enumerate(numbers)}
    labels = [label_of.get(key.id + shift, -1) if isinstance(key.id, int) else -1 for key in sample.predictions.classes]
    return np.array(labels, np.int32)


def _by_position(sample: Sample, numbers: list[object]) -> Iterator[ClassMap]:
    ids = [number for number in numbers if isinstance(number, int)]
    has_gaps = bool(ids) and max(ids) - min(ids) >= len(ids)
    if sample.predictions.has_class_names or not has_gaps:  # without gaps, an offset says the same
        return
    for first in (0, 1):
        options: dict[str, object] = {"class_positions": True}
        if first:
            options["class_offset"] = sample.options.get("class_offset", 0) - first
        yield ClassMap(
            warning_codes.CLASS_POSITIONS,
            f"seem to be positions in the truth's list, counted from {first}, while the truth's ids have gaps",
            _joined_by(sample, range(len(numbers)), -first),
            options,
            "Turn each position into the truth's id.",
        )


def _by_offset(sample: Sample, numbers: list[object]) -> Iterator[ClassMap]:
    for shift in (-1, 1):
        yield ClassMap(
            warning_codes.CLASS_OFFSET,
            "look off by one, as when one side counts from 0 and the other from 1",
            _joined_by(sample, numbers, shift),
            {"class_offset": sample.options.get("class_offset", 0) + shift},
            "Count both from 0, or both from 1.",
        )


def _by_known_list(sample: Sample) -> Iterator[ClassMap]:
    classes = sample.truth.classes
    code = warning_codes.CLASSES_MISMATCHED
    if len(classes) == len(_COCO_IDS):
        claim = "seem to be COCO's ids, which run to 90 with gaps, while the truth counts its 80 classes without gaps"
        yield renaming(sample, _joined_by(sample, _COCO_IDS), claim, code)
    if sample.truth.has_class_names:
        in_alphabet = sorted(range(len(classes)), key=lambda label: str(classes[label]))
        places = np.argsort(in_alphabet).tolist()
        for first in (0, 1):
            claim = f"seem to be numbered in the alphabetical order of their names, from {first}"
            yield renaming(sample, _joined_by(sample, places, -first), claim, code)


def renaming(sample: Sample, label_of_code: Indices, claim: str, code: Code) -> ClassMap:
    """The map as a value of `rename`, which includes the renaming that was given."""
    is_moved = (label_of_code != sample.label_of_code) & (label_of_code >= 0) & (sample.count_of_code > 0)
    moves = {
        _as_value(sample.predictions.classes[moved]): _as_value(sample.truth.classes[label_of_code[moved]])
        for moved in np.flatnonzero(is_moved).tolist()
    }
    given = sample.options.get("rename") or {}
    renames = {old: moves.get(new, new) for old, new in given.items()}
    renames |= {old: new for old, new in moves.items() if old not in given.values()}
    return ClassMap(code, claim, label_of_code, {"rename": renames}, "Number the classes alike on both sides.")


def _as_value(key: Key) -> str:
    """A name with a comma or an equals sign would be cut there on a command line."""
    is_awkward = any(mark in str(key) for mark in ",=")
    return str(key.id) if is_awkward and key.id is not None else str(key)

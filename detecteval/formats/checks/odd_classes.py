"""Classes of the truth that are probably not meant as they stand."""

from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Array, Floats
from detecteval.data.keys import look_alikes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source

_RESERVED = ("__ignore__", "_background_", "__background__")
_FEWEST_CROWDS = 5  # a rare class may well appear only in a crowd or two


def odd_classes(truth: Source, box: Floats, reading: Reading, *, in_pixels: bool) -> Iterator[CodedWarning]:
    names = list(map(str, truth.classes))
    objects = np.bincount(truth.label, minlength=len(names))

    def made_up_of(rows: Array, fewest: int = 1) -> list[str]:
        whole = (np.bincount(truth.label[rows], minlength=len(names)) == objects) & (objects >= fewest)
        return [names[index] for index in np.flatnonzero(whole).tolist()]

    if alike := look_alikes(names):
        message = (
            f"Classes of {truth.origin} differ only by case, spacing or a stop ({examples(alike)}), and are "
            "evaluated apart. If they are one class, spell it one way."
        )
        yield warning_codes.CLASS_NAMES_ALIKE.saying(message)
    if reading.options["only_classes"] is not None:
        return  # the classes to score have been chosen
    speck = 1 if in_pixels else 0
    narrow = np.flatnonzero(box[:, 2] <= speck)
    markers = made_up_of(narrow[(box[narrow] <= speck).all(axis=1)]) if narrow.size < len(box) else []
    markers = [name for name, count in zip(names, objects, strict=True) if count and name in (*markers, *_RESERVED)]
    if markers:
        message = (
            f"{examples(markers)} in {truth.origin} may mark empty images or ignored regions, but is scored as a "
            "class and lowers mAP. Remove its boxes, or name the real classes with --only-classes."
        )
        yield warning_codes.MARKER_CLASS.saying(message)
    if (
        truth.crowd is not None
        and not reading.federated
        and (crowded := made_up_of(truth.crowd, 1 if truth.crowd.all() else _FEWEST_CROWDS))
    ):
        message = (
            f"Every object of {counted(len(crowded), 'class')} in {truth.origin} ({examples(crowded)}) is a crowd, so "
            "there is no AP for it. Some tools flag all masks so; if they are single objects, set iscrowd to 0."
        )
        yield warning_codes.ONLY_CROWDS.saying(message)

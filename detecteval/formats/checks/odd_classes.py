"""Classes of the truth that are probably not meant as they stand."""

from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Array, Floats
from detecteval.data.keys import look_alikes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source

_RESERVED = (
    "__ignore__",
    "_background_",
    "__background__",
    "dontcare",
    "don't care",
    "ignored regions",
    "ignored-regions",
)
_FEWEST_CROWDS = 5  # a rare class may well appear only in a crowd or two


def odd_classes(truth: Source, box: Floats, reading: Reading, *, in_pixels: bool) -> Iterator[CodedWarning]:
    yield from _alike_names(truth)
    if reading.options["only_classes"] is not None:
        return  # the classes to score have been chosen
    yield from _markers(truth, box, in_pixels=in_pixels)
    if not reading.federated:
        yield from _only_crowds(truth)


def _made_up_of(truth: Source, rows: Array, fewest: int = 1) -> list[str]:
    """The classes of at least `fewest` objects, all of which are among `rows`."""
    objects = np.bincount(truth.label, minlength=len(truth.classes))
    among_rows = np.bincount(truth.label[rows], minlength=len(truth.classes))
    wholly = (among_rows == objects) & (objects >= fewest)
    return [str(truth.classes[label]) for label in np.flatnonzero(wholly).tolist()]


def _alike_names(truth: Source) -> Iterator[CodedWarning]:
    if alike := look_alikes(map(str, truth.classes)):
        yield warning_codes.CLASS_NAMES_ALIKE.saying(
            f"Classes of {truth.origin} differ only by case, spacing or a stop ({examples(alike)}), and are "
            "evaluated apart. If they are one class, spell it one way."
        )


def _markers(truth: Source, box: Floats, *, in_pixels: bool) -> Iterator[CodedWarning]:
    """Some data sets mark an empty image with a speck at the origin."""
    speck = 1 if in_pixels else 0
    narrow = np.flatnonzero(box[:, 2] <= speck)
    suspect = {str(key) for key in truth.classes if str(key).lower() in _RESERVED}
    if 0 < narrow.size < len(box) and truth.lies_in_pixels:
        suspect.update(_made_up_of(truth, narrow[(box[narrow] <= speck).all(axis=1)]))
    markers = [str(key) for label, key in enumerate(truth.classes) if str(key) in suspect and label in truth.label]
    if markers:
        yield warning_codes.MARKER_CLASS.saying(
            f"{examples(markers)} in {truth.origin} may mark empty images or ignored regions, but is scored as a "
            f"class and lowers mAP. Remove its boxes, or name the real classes with {spell('only_classes')}."
        )


def _only_crowds(truth: Source) -> Iterator[CodedWarning]:
    if truth.crowd is None:
        return
    crowded = _made_up_of(truth, truth.crowd, 1 if truth.crowd.all() else _FEWEST_CROWDS)
    if crowded:
        yield warning_codes.ONLY_CROWDS.saying(
            f"Every object of {counted(len(crowded), 'class')} in {truth.origin} ({examples(crowded)}) is a crowd, so "
            "there is no AP for it. Some tools flag all masks so; if they are single objects, set iscrowd to 0."
        )

"""Rows that have an image but no box, and so say that the image is empty."""

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.keys import Key
from detecteval.formats.source.source import Source

_NOTHING_THERE = ("no finding", "background", "negative", "normal", "none")


def means_nothing_there(class_name: str) -> bool:
    return class_name.lower() in _NOTHING_THERE


def without_markers(source: Source, *, classless: bool) -> Source:
    """Their images stay listed. `classless` says that the table has no column for the class."""
    is_marker = _markers(source, classless=classless)
    rest = source.keep(~is_marker)
    return rest.keep_classes(np.bincount(rest.label, minlength=len(rest.classes)) > 0)


def _markers(source: Source, *, classless: bool) -> Flags:
    is_boxless = np.isnan(source.box).all(axis=1)
    is_no_class = np.array([key == Key(None) or means_nothing_there(str(key)) for key in source.classes])
    says_nothing = is_no_class[source.label]
    if classless:  # nothing else tells a marker from a broken row
        says_nothing = ~np.isin(source.image, source.image[~is_boxless])
        if source.score is not None:
            says_nothing &= np.isnan(source.score)
    is_marker: Flags = is_boxless & says_nothing
    is_marker[list(source.faults)] = False
    return is_marker

"""Rows that have an image but no box, and so say that the image is empty."""

import re

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.keys import Key
from detecteval.formats.source.source import Source

_NOTHING_THERE = ("no finding", "background", "negative", "normal", "none")
_TOTALS = r"(?i)(grand )?(totals?|sum|summe|gesamt|합계|총계|合计|总计)([: ][^.]*)?"


def means_nothing_there(class_name: str) -> bool:
    return class_name.lower() in _NOTHING_THERE


def without_markers(source: Source, *, classless: bool) -> Source:
    """Their images stay listed. `classless` says that the table has no column for the class."""
    is_marker = _markers(source, classless=classless)
    rest = source.keep(~is_marker)
    rest = rest.keep_classes(np.bincount(rest.label, minlength=len(rest.classes)) > 0)
    if is_marker[-1]:
        return _without_totals(rest, int(source.image[-1]), source.place(is_marker.size - 1))
    return rest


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


def _without_totals(source: Source, image: int, place: str) -> Source:
    """`image` is that of the table's last row, which had no box."""
    if not re.fullmatch(_TOTALS, str(source.images[image])) or image in source.image:
        return source
    message = f"{place} was left out as a row of totals. If it is an image, add its suffix."
    others = [index for index in range(len(source.images)) if index != image]
    return source.keep_images(others).with_warnings(warning_codes.ROWS_SKIPPED.saying(message))

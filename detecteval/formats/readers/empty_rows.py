"""Rows that have an image but no box, and so say that the image is empty."""

import re

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.keys import Key
from detecteval.formats.source.source import Source

_NOTHING_THERE = ("no finding", "background", "negative", "normal", "none")
_TOTALS = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|합계|총계|合计|总计)([: ][^.]*)?")


def without_markers(source: Source, *, classless: bool) -> Source:
    nothing = np.array([key == Key(None) or str(key).lower() in _NOTHING_THERE for key in source.classes])
    boxless = np.isnan(source.box).all(axis=1)
    marker = boxless & nothing[source.label]
    if classless:  # nothing else tells a marker from a broken row
        alone = ~np.isin(source.image, source.image[~boxless])
        marker |= boxless & alone & (True if source.score is None else np.isnan(source.score))
    marker[[row for row, fault in source.faults.items() if "class is blank" not in fault]] = False
    rest = source.keep(~marker)
    rest = rest.keep_classes(np.bincount(rest.label, minlength=len(rest.classes)) > 0)
    if marker[-1:].any():
        return _without_totals(rest, int(source.image[-1]), source.place(marker.size - 1))
    return rest


def _without_totals(source: Source, image: int, place: str) -> Source:
    """`image` is that of the table's last row, which had no box."""
    if not _TOTALS.fullmatch(str(source.images[image])) or image in source.image:
        return source
    message = f"{place} was left out as a row of totals. If it is an image, add its suffix."
    others = [index for index in range(len(source.images)) if index != image]
    return source.keep_images(others).with_warnings(warning_codes.ROWS_SKIPPED.saying(message))

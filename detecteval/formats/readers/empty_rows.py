"""Rows that have an image but no box, and so say that the image is empty."""

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.keys import Key
from detecteval.formats.readers.box_columns import role_of
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.table import Table

_NOTHING_THERE = ("no finding", "background", "negative", "normal", "none")


def means_nothing_there(class_name: str) -> bool:
    return class_name.lower() in _NOTHING_THERE


def without_markers(source: Source, table: Table, side: Side) -> Source:
    """Their images stay listed."""
    is_marker = _markers(source, table, side)
    rest = source.keep(~is_marker)
    return rest.keep_classes(np.bincount(rest.label, minlength=len(rest.classes)) > 0)


def _markers(source: Source, table: Table, side: Side) -> Flags:
    is_boxless = np.asarray(np.isnan(source.box).all(axis=1))
    is_no_class = np.array([key == Key(None) or means_nothing_there(str(key)) for key in source.classes])
    says_nothing = is_no_class[source.label]
    if "class" not in map(role_of, table.header):  # nothing else tells a marker from a broken row
        says_nothing = ~np.isin(source.image, source.image[~is_boxless])
        if source.score is not None:
            says_nothing &= np.isnan(source.score)
    elif side.scored and source.score is not None:
        # A table may say how sure it is that an image is empty. Bare rows never do, and "normal" may be a real class.
        may_be_prediction = table.is_headerless | _are_of_real_class(source, is_boxless, side)
        says_nothing &= ~(may_be_prediction & (source.score > 0))
    is_marker: Flags = is_boxless & says_nothing
    is_marker[list(source.faults)] = False
    return is_marker


def _are_of_real_class(source: Source, is_boxless: Flags, side: Side) -> Flags:
    """The rows whose class has a box, here or in the truth."""
    true_classes = side.true_classes_among(map(str, source.classes))
    is_real = np.array([str(key) in true_classes for key in source.classes])
    is_real[source.label[~is_boxless]] = True
    return np.asarray(is_real[source.label])

"""True boxes that no detector can find: those without area, and the second of two that mark one object."""

import numpy as np

from detecteval.analysis.box_pairs import Boxes, box_pairs
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import to_xywh

_LEAST_IOU_OF_DOUBLES = 0.95


def odd_label_notes(truth: Source, wanted: Flags) -> list[CodedWarning]:
    """Of the `wanted` rows."""
    if truth.shapes is not None and not truth.shapes.geometry.is_told_by_its_box:
        return []
    if truth.crowd is not None:
        wanted = wanted & ~truth.crowd
    box = to_xywh(truth.box, truth.layout)
    has_area = (box[:, 2:] > 0).all(axis=1)
    kinds = {
        "degenerate, without width or height": wanted & ~has_area,
        f"doubled, on an earlier box of their class (IoU {_LEAST_IOU_OF_DOUBLES} or more)": _doubles(
            truth, box, wanted & has_area
        ),
    }
    found = [
        f"True boxes that are {kind}: {np.count_nonzero(rows):,}; the first is {truth.place(int(rows.argmax()))}."
        for kind, rows in kinds.items()
        if rows.any()
    ]
    if not found:
        return []
    return [
        warning_codes.ODD_LABELS.saying(" ".join([*found, "Each counts as an object. Remove any made by mistake."]))
    ]


def _doubles(truth: Source, box: Floats, among: Flags) -> Flags:
    rows = np.flatnonzero(among)
    boxes = Boxes(truth.image, box, truth.label).take(rows)
    one, other, _ = box_pairs(boxes, boxes, _LEAST_IOU_OF_DOUBLES)
    doubles = np.zeros(among.size, bool)
    doubles[rows[one[one > other]]] = True
    return doubles

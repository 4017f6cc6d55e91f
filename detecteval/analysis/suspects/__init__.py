"""Labels that may be wrong, ranked for review. docs/labels.md describes the method."""

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.analysis.suspects.against_model import disputed_labels
from detecteval.analysis.suspects.by_themselves import degenerate_labels, duplicate_labels
from detecteval.analysis.suspects.listing import NONE, SUSPECT_KINDS, Suspects, joined
from detecteval.analysis.suspects.witnesses import Witnesses
from detecteval.data.arrays import first_of_each
from detecteval.detection.similarity import Overlaps

__all__ = ["SUSPECT_KINDS", "Suspects", "find_suspects"]

_LEAST_SUSPICION = 0.01
_ROWS_ALWAYS_ALLOWED = 1000
_ROWS_PER_OBJECT = 0.2


def find_suspects(matched: Matched, overlaps: Overlaps) -> Suspects:
    """`overlaps` are those across classes. Where the boxes were not kept, the suspects' boxes are NaN."""
    witnesses = Witnesses(matched)
    parts = disputed_labels(matched, overlaps, witnesses)
    if matched.scene is not None:
        parts += [degenerate_labels(matched, witnesses), duplicate_labels(matched, witnesses)]
    suspects = joined(parts)
    order = np.flatnonzero(suspects.suspicion >= _LEAST_SUSPICION)
    order = order[np.argsort(-suspects.suspicion[order], kind="stable")]

    # Each object is listed for the likeliest of its faults alone.
    objects = suspects.object[order]
    is_listed = objects == NONE
    is_listed[first_of_each(objects)] = True
    most = max(_ROWS_ALWAYS_ALLOWED, int(_ROWS_PER_OBJECT * witnesses.open_to_doubt.sum()))
    return suspects.take(order[is_listed][:most])

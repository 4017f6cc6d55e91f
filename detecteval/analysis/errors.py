"""Why predictions are false and objects missed.

The kinds are those of TIDE (Bolya et al., 2020), at the lowest IoU threshold.
"""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, Integers, first_of_each, positions_among
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import FALSE

KINDS = ("classification", "localization", "both", "duplicate", "background", "missed")
CLASSIFICATION, LOCALIZATION, BOTH, DUPLICATE, BACKGROUND, MISSED = range(len(KINDS))
KINDS_OF_OBJECTS = (CLASSIFICATION, LOCALIZATION, MISSED)
NO_ERROR = -1
NO_OBJECT = -1
BACKGROUND_IOU = 0.1  # a prediction that overlaps no object by more lies on the background


class Errors(NamedTuple):
    kind: Array  # per row
    target: Indices  # per row: the object that it hit or was aiming at, or NO_OBJECT
    iou: Floats  # with that object
    repaired: Flags  # per row: repairing it gives a hit, since it is the best error on an object that nobody took
    object_kind: Array  # per object: the error of the row that would find it, or MISSED


class _Closest(NamedTuple):
    """Per row, the object that it overlaps most among some, or NO_OBJECT with an IoU of 0."""

    object: Indices
    iou: Floats


def find_errors(matches: Matches, overlaps: Overlaps) -> Errors:
    counted = matches.counted()
    found = matches.found()
    kind, target, iou = _kinds_of_rows(matches, overlaps, counted, found)

    repairable = _repairable_rows(matches.ranking, kind, target, found)
    repaired = np.zeros(kind.size, bool)
    repaired[repairable] = True

    object_kind = np.where(counted & ~found, MISSED, NO_ERROR).astype(np.int8)
    object_kind[target[repairable]] = kind[repairable]
    return Errors(kind, target, iou, repaired, object_kind)


def _kinds_of_rows(matches: Matches, overlaps: Overlaps, counted: Flags, found: Flags) -> tuple[Array, Indices, Floats]:
    """Each row's kind of error, its target, and its IoU with that."""
    rows = len(matches.ranking)
    is_false = matches.verdict == FALSE
    on_counted = counted.take(overlaps.object)
    of_false_row = is_false.take(overlaps.row)

    near = overlaps.where(on_counted & of_false_row)
    near_rows, near_kind, aim = _kinds_of_false_rows(matches, near, found)
    kind = np.where(is_false, near_kind[-1], np.int8(NO_ERROR))
    kind[near_rows] = near_kind[:-1]
    target = np.full(rows, NO_OBJECT, np.int32)
    target[matches.paired] = matches.partner
    taken = overlaps.where(on_counted & ~of_false_row & (overlaps.object == target.take(overlaps.row)))

    target[matches.paired] = NO_OBJECT  # an object that does not count is no target
    target[taken.row] = taken.object
    target[near_rows] = aim.object[:-1]
    iou = np.full(rows, np.nan)
    iou[taken.row] = taken.iou
    iou[near_rows] = np.where(aim.object == NO_OBJECT, np.nan, aim.iou)[:-1]
    return kind, target, iou


def _kinds_of_false_rows(matches: Matches, overlaps: Overlaps, found: Flags) -> tuple[Indices, Array, _Closest]:
    """The rows in `overlaps`, with their kinds and targets. One more of each stands for all rows near nothing."""
    threshold = matches.protocol.thresholds[0]
    same_class = matches.ranking.label.take(overlaps.row) == matches.object_label.take(overlaps.object)
    starts_row = np.diff(overlaps.row, prepend=-1) != 0
    rows = overlaps.row.compress(starts_row)
    overlaps = overlaps._replace(row=positions_among(starts_row))

    own_class = _closest(overlaps, same_class, rows.size + 1)
    other_class = _closest(overlaps, ~same_class, rows.size + 1)
    taken = _closest(overlaps, same_class & found.take(overlaps.object), rows.size + 1)

    # The first rule that fits decides. Each has a kind, its condition and the target.
    rules = [
        (LOCALIZATION, (own_class.iou >= BACKGROUND_IOU) & (own_class.iou <= threshold), own_class),
        (CLASSIFICATION, other_class.iou >= threshold, other_class),
        (DUPLICATE, taken.iou >= threshold, taken),
        (BOTH, np.maximum(own_class.iou, other_class.iou) > BACKGROUND_IOU, other_class),
    ]
    kinds, conditions, targets = zip(*rules, strict=True)
    kind = np.select(conditions, kinds, BACKGROUND).astype(np.int8)
    target = np.select(conditions, [closest.object for closest in targets], NO_OBJECT)
    iou = np.select(conditions, [closest.iou for closest in targets], 0)
    return rows, kind, _Closest(target, iou)


def _closest(overlaps: Overlaps, among: Flags, rows: int) -> _Closest:
    """Of objects with equal IoU, the first."""
    pairs = overlaps.where(among)
    closest = _Closest(np.full(rows, NO_OBJECT, np.int32), np.zeros(rows))
    np.maximum.at(closest.iou, pairs.row, pairs.iou)
    best = pairs.where(pairs.iou == closest.iou.take(pairs.row))
    closest.object[best.row] = best.object
    np.minimum.at(closest.object, best.row, best.object)
    return closest


def _repairable_rows(ranking: Ranking, kind: Array, target: Indices, found: Flags) -> Integers:
    """For each object that was not found, the most confident row that has only its class or only its place wrong."""
    rows = np.flatnonzero((kind == CLASSIFICATION) | (kind == LOCALIZATION))
    rows = rows[~found[target[rows]]]
    best_first = rows[np.lexsort((ranking.source[rows], -ranking.score[rows]))]
    return best_first[first_of_each(target[best_first])]

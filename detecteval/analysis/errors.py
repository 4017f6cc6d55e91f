"""Why predictions are false and objects missed, and the AP that each kind of error costs.

The kinds and their repairs are those of TIDE (Bolya et al., 2020), at the lowest IoU threshold.
"""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, Integers, first_of_each
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.scoring import judged_average_precision
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import FALSE, HIT, IGNORED

KINDS = ("classification", "localization", "both", "duplicate", "background", "missed")
CLASSIFICATION, LOCALIZATION, BOTH, DUPLICATE, BACKGROUND, MISSED = range(len(KINDS))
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
    kind, target, iou = _kinds_of_rows(matches, overlaps.where(counted[overlaps.object]), found)

    repairable = _repairable_rows(matches.ranking, kind, target, found)
    repaired = np.zeros(kind.size, bool)
    repaired[repairable] = True

    object_kind = np.where(counted & ~found, MISSED, NO_ERROR).astype(np.int8)
    object_kind[target[repairable]] = kind[repairable]
    return Errors(kind, target, iou, repaired, object_kind)


def _kinds_of_rows(matches: Matches, overlaps: Overlaps, found: Flags) -> tuple[Array, Indices, Floats]:
    """Each row's kind of error, its target, and its IoU with that."""
    rows = len(matches.ranking)
    threshold = matches.protocol.thresholds[0]
    partner = np.full(rows, NO_OBJECT, np.int32)
    partner[matches.paired] = matches.partner
    same_class = matches.ranking.label[overlaps.row] == matches.object_label[overlaps.object]

    matched = _closest(overlaps, overlaps.object == partner[overlaps.row], rows)
    own_class = _closest(overlaps, same_class, rows)
    other_class = _closest(overlaps, ~same_class, rows)
    taken = _closest(overlaps, same_class & found[overlaps.object], rows)

    # The first rule that fits decides. Each has a kind, its condition and the target.
    rules = [
        (NO_ERROR, matches.verdict != FALSE, matched),
        (LOCALIZATION, (own_class.iou >= BACKGROUND_IOU) & (own_class.iou <= threshold), own_class),
        (CLASSIFICATION, other_class.iou >= threshold, other_class),
        (DUPLICATE, taken.iou >= threshold, taken),
        (BOTH, np.maximum(own_class.iou, other_class.iou) > BACKGROUND_IOU, other_class),
    ]
    kinds, conditions, targets = zip(*rules, strict=True)
    kind = np.select(conditions, kinds, BACKGROUND).astype(np.int8)
    target = np.select(conditions, [closest.object for closest in targets], NO_OBJECT)
    iou = np.select(conditions, [closest.iou for closest in targets], np.nan)
    return kind, target, np.where(target == NO_OBJECT, np.nan, iou)


def _closest(overlaps: Overlaps, among: Flags, rows: int) -> _Closest:
    """Of objects with equal IoU, the first."""
    pairs = overlaps.where(among)
    order = np.lexsort((pairs.object, -pairs.iou, pairs.row))
    best = order[first_of_each(pairs.row[order])]
    closest = _Closest(np.full(rows, NO_OBJECT, np.int32), np.zeros(rows))
    closest.object[pairs.row[best]] = pairs.object[best]
    closest.iou[pairs.row[best]] = pairs.iou[best]
    return closest


def _repairable_rows(ranking: Ranking, kind: Array, target: Indices, found: Flags) -> Integers:
    """For each object that was not found, the most confident row that has only its class or only its place wrong."""
    rows = np.flatnonzero((kind == CLASSIFICATION) | (kind == LOCALIZATION))
    rows = rows[~found[target[rows]]]
    best_first = rows[np.lexsort((ranking.source[rows], -ranking.score[rows]))]
    return best_first[first_of_each(target[best_first])]


def ap_lost(matches: Matches, errors: Errors) -> tuple[Floats, Floats]:
    """Each class's AP, and by [kind, class] what repairing that kind alone would add. NaN without objects."""
    objects = matches.objects()
    unrepaired = _ap_after_repair(matches, objects, errors, None)
    gains = [_ap_after_repair(matches, objects, errors, kind) - unrepaired for kind in range(len(KINDS))]
    return unrepaired, np.maximum(gains, 0)


def _ap_after_repair(matches: Matches, objects: Integers, errors: Errors, kind: int | None) -> Floats:
    """Errors of this kind become hits where they can, and otherwise vanish. So do the missed objects."""
    ranking = matches.ranking
    of_kind = errors.kind == kind
    repaired = errors.repaired & of_kind
    kept = (matches.verdict != IGNORED) & (~of_kind | repaired)
    hit = (matches.verdict == HIT) | repaired
    label = ranking.label.copy()
    label[repaired] = matches.object_label[errors.target[repaired]]
    reranked = Ranking.of(
        ranking.image[kept], label[kept], ranking.score[kept], images=len(matches.images), classes=objects.size
    )

    remaining = objects
    if kind == MISSED:
        missed_labels = matches.object_label[errors.object_kind == MISSED]
        remaining = objects - np.bincount(missed_labels, minlength=objects.size)

    interpolation = matches.protocol.interpolation
    ap = judged_average_precision(reranked.starts, hit[kept][reranked.source], remaining, interpolation)
    ap = np.where(remaining == 0, 1.0, ap)  # where every object was missed, misses account for all of the loss
    return np.where(objects == 0, np.nan, ap)

"""Why predictions are false and objects missed, and the AP that each kind of error costs.

The kinds and their repairs are those of TIDE (Bolya et al., 2020), at the lowest IoU threshold.
"""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, first_of_each
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.scoring import judged_average_precision
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import FALSE, HIT, IGNORED

KINDS = ("classification", "localization", "both", "duplicate", "background", "missed")
CLASSIFICATION, LOCALIZATION, BOTH, DUPLICATE, BACKGROUND, MISSED = range(len(KINDS))
NO_ERROR = -1
BACKGROUND_IOU = 0.1


class Errors(NamedTuple):
    kind: Array  # per row
    target: Indices  # per row: the object that it hit or was aiming at, or -1
    iou: Floats  # with that object
    repaired: Flags  # per row: repairing it gives a hit, since it is the best error on an object that nobody took
    object_kind: Array  # per object: the error of the row that would find it, or MISSED


def find_errors(matches: Matches, overlaps: Overlaps) -> Errors:
    rows, threshold = len(matches.ranking), matches.protocol.thresholds[0]
    row, candidate, iou = overlaps.where(matches.counted()[overlaps.object])
    same = matches.ranking.label[row] == matches.object_label[candidate]
    found = matches.found()

    def closest(among: Flags) -> tuple[Indices, Floats]:
        order = np.flatnonzero(among)[np.lexsort((candidate[among], -iou[among], row[among]))]
        best = order[first_of_each(row[order])]
        partner, value = np.full(rows, -1, np.int32), np.zeros(rows)
        partner[row[best]], value[row[best]] = candidate[best], iou[best]
        return partner, value

    own, other, taken = closest(same), closest(~same), closest(same & found[candidate])
    partner = np.full(rows, -1, np.int32)
    partner[matches.paired] = matches.partner
    # The first rule that fits decides.
    rules = [
        (matches.verdict != FALSE, NO_ERROR, closest(candidate == partner[row])),
        ((own[1] >= BACKGROUND_IOU) & (own[1] <= threshold), LOCALIZATION, own),
        (other[1] >= threshold, CLASSIFICATION, other),
        (taken[1] >= threshold, DUPLICATE, taken),
        (np.maximum(own[1], other[1]) > BACKGROUND_IOU, BOTH, other),
    ]
    fits = [rule[0] for rule in rules]
    kind = np.select(fits, [rule[1] for rule in rules], BACKGROUND).astype(np.int8)
    target, value = (
        np.select(fits, [rule[2][part] for rule in rules], default) for part, default in ((0, -1), (1, np.nan))
    )

    hopeful = np.flatnonzero((kind == CLASSIFICATION) | (kind == LOCALIZATION))
    hopeful = hopeful[~found[target[hopeful]]]
    hopeful = hopeful[np.lexsort((matches.ranking.source[hopeful], -matches.ranking.score[hopeful]))]
    winners = hopeful[first_of_each(target[hopeful])]
    repaired = np.zeros(rows, bool)
    repaired[winners] = True
    object_kind = np.where(matches.counted() & ~found, MISSED, NO_ERROR).astype(np.int8)
    object_kind[target[winners]] = kind[winners]
    return Errors(kind, target, np.where(target < 0, np.nan, value), repaired, object_kind)


def ap_lost(matches: Matches, errors: Errors) -> tuple[Floats, Floats]:
    """Each class's AP, and by [kind, class] what repairing that kind alone would add. NaN without objects."""
    ranking, objects = matches.ranking, matches.objects()
    label, hit, judged = ranking.label, matches.verdict == HIT, matches.verdict != IGNORED

    def after_repair(kind: int | None) -> Floats:
        repaired = errors.repaired & (errors.kind == kind)
        kept = judged & ((errors.kind != kind) | repaired)
        new_label = label.copy()
        new_label[repaired] = matches.object_label[errors.target[repaired]]
        order = Ranking.of(
            ranking.image[kept], new_label[kept], ranking.score[kept], images=len(matches.images), classes=objects.size
        )
        dropped = matches.object_label[(errors.object_kind == MISSED) & (kind == MISSED)]
        left = objects - np.bincount(dropped, minlength=objects.size)
        values = judged_average_precision(
            order.starts, (hit | repaired)[kept][order.source], left, matches.protocol.interpolation
        )
        # Where every object was missed, misses account for all of the loss.
        return np.where(objects == 0, np.nan, np.where(left == 0, 1.0, values))

    start = after_repair(None)
    return start, np.maximum([after_repair(kind) - start for kind in range(len(KINDS))], 0)

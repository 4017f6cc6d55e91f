"""The AP that repairing one kind of error would regain, as in TIDE (Bolya et al., 2020)."""

import numpy as np

from detecteval.analysis.errors import CLASSIFICATION, KINDS, MISSED, Errors
from detecteval.data.arrays import Flags, Floats, Indices, Integers, starts_of
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.scoring import judged_average_precision
from detecteval.kernels.loops import HIT, IGNORED


def ap_lost(matches: Matches, errors: Errors) -> tuple[Floats, Floats]:
    """Each class's AP, and by [kind, class] what repairing that kind alone would add. NaN without objects."""
    objects = matches.objects()
    unrepaired = _ap_after_repair(matches, objects, errors, None)
    gains = [_ap_after_repair(matches, objects, errors, kind) - unrepaired for kind in range(len(KINDS))]
    return unrepaired, np.maximum(gains, 0)


def _ap_after_repair(matches: Matches, objects: Integers, errors: Errors, kind: int | None) -> Floats:
    """Errors of this kind become hits where they can, and otherwise vanish. So do the missed objects."""
    starts = matches.ranking.starts
    hit = matches.verdict == HIT
    kept = matches.verdict != IGNORED
    remaining = objects
    if kind == MISSED:
        missed_labels = matches.object_label[errors.object_kind == MISSED]
        remaining = objects - np.bincount(missed_labels, minlength=objects.size)
    elif kind is not None:
        of_kind = errors.kind == kind
        repaired = errors.repaired & of_kind
        kept &= ~of_kind
        if kind == CLASSIFICATION:
            starts, hit, kept = _with_hits_in_true_classes(matches, errors, np.flatnonzero(repaired), hit, kept)
        else:
            hit |= repaired

    ap = judged_average_precision(starts, hit, remaining, matches.protocol.interpolation, kept)
    ap = np.where(remaining == 0, 1.0, ap)  # where every object was missed, misses account for all of the loss
    return np.where(objects == 0, np.nan, ap)


def _with_hits_in_true_classes(
    matches: Matches, errors: Errors, rows: Integers, hit: Flags, kept: Flags
) -> tuple[Integers, Flags, Flags]:
    """The classes' starts and both flags, with a hit inserted for each row. That is far cheaper than sorting anew."""
    label = matches.object_label[errors.target[rows]]
    places = _places_in_classes(matches.ranking, rows, label)
    starts = matches.ranking.starts + starts_of(label, len(matches.classes))
    return starts, np.insert(hit, places, True), np.insert(kept, places, True)


def _places_in_classes(ranking: Ranking, rows: Integers, label: Indices) -> Integers:
    """Where each row would stand in another class: by falling score, then image, then row. All bisect at once."""
    low, high = ranking.starts[label], ranking.starts[label + 1]
    score, image = ranking.score[rows], ranking.image[rows]
    while (is_open := low < high).any():
        middle = np.where(is_open, (low + high) // 2, 0)
        wins_tie = np.where(ranking.image[middle] == image, middle < rows, ranking.image[middle] < image)
        is_ahead = np.where(ranking.score[middle] == score, wins_tie, ranking.score[middle] > score)
        low = np.where(is_open & is_ahead, middle + 1, low)
        high = np.where(is_open & ~is_ahead, middle, high)
    return low

"""What keeps AP from being perfect, in parts that add up. See docs/errors.md.

TIDE's repairs do not add up, and that of a missed object merely removes it, which understates what misses cost.
"""

import numpy as np

from detecteval.analysis.errors import KINDS, MISSED, Errors
from detecteval.data.arrays import Array, Floats, Integers, codes_of
from detecteval.detection.interpolation import Interpolation
from detecteval.detection.matches import Matches
from detecteval.detection.scoring import judged_average_precision
from detecteval.kernels.loops import HIT

TIGHTNESS = "tightness"
PARTS = (TIGHTNESS, *KINDS)


def never_found(matches: Matches, errors: Errors) -> Integers:
    """By [kind, class]: the objects that no prediction hits, at any score."""
    labels = (matches.object_label[errors.object_kind == kind] for kind in range(len(KINDS)))
    return np.array([np.bincount(own, minlength=len(matches.classes)) for own in labels])


def split_ap(matches: Matches, errors: Errors, shown_ap: Floats, lowest_ap: Floats) -> Floats:
    """By [part, class], from the mean AP over all IoU thresholds and that at the lowest. NaN without objects."""
    rule = matches.protocol.interpolation
    objects = matches.objects()
    hits = np.flatnonzero(matches.verdict == HIT)
    hit_starts = hits.searchsorted(matches.ranking.starts)

    perfect = _ap_without_false_alarms(np.ones(1, np.int64), np.ones(1, np.int64), rule)  # Ultralytics' is 0.995
    ceiling = _ap_without_false_alarms(np.diff(hit_starts), objects, rule)
    of_misses = np.maximum(perfect - ceiling, 0) * _shares(never_found(matches, errors))
    of_false_alarms = np.maximum(ceiling - lowest_ap, 0) * _shares(_precision_lost(matches, errors, hits, hit_starts))
    return np.vstack([lowest_ap - shown_ap, of_misses + of_false_alarms])


def _ap_without_false_alarms(found: Integers, objects: Integers, rule: Interpolation) -> Floats:
    starts = np.append(0, found.cumsum())
    return judged_average_precision(starts, np.ones(starts[-1], bool), objects, rule)


def _precision_lost(matches: Matches, errors: Errors, hits: Integers, hit_starts: Integers) -> Floats:
    """By [kind, class]: the area between the envelope and a precision of 1, times the objects.

    Each hit has the precision of the next peak of the curve, and the false alarms above that peak share what it lacks.
    """
    starts = matches.ranking.starts
    label = codes_of(hit_starts)
    false_above = np.zeros((len(KINDS), hits.size))
    false_in_all = np.zeros((len(KINDS), len(matches.classes)))
    for kind in set(range(len(KINDS))) - {MISSED}:
        rows = np.flatnonzero(errors.kind == kind)
        before_class = rows.searchsorted(starts)
        false_above[kind] = rows.searchsorted(hits) - before_class[label]
        false_in_all[kind] = np.diff(before_class)

    found = np.arange(1, hits.size + 1) - hit_starts[label]
    called = found + false_above.sum(axis=0)
    height = found / called - 2 * label  # each class lies wholly below the one before, so one pass serves all
    peaks = np.flatnonzero(height == np.maximum.accumulate(height[::-1])[::-1])
    weight = np.diff(peaks, prepend=-1) / called[peaks]
    lost = np.array([np.bincount(label[peaks], weight * own[peaks], len(matches.classes)) for own in false_above])
    # Where a rule draws a tail from the curve's last point, even false alarms below every hit cost AP.
    return np.where(lost.any(axis=0), lost, false_in_all)


def _shares(amounts: Array) -> Floats:
    """Of each class's total; 0 where there is none."""
    total = amounts.sum(axis=0)
    return np.asarray(amounts / np.where(total, total, 1))

"""From matches to AP and AR."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, starts_of
from detecteval.detection.interpolation import Interpolation
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Measure
from detecteval.kernels import loops


class Accumulated(NamedTuple):
    """By class and IoU threshold; NaN for classes without objects."""

    precision: Floats  # with a third axis: the envelope at the protocol's recall levels
    average_precision: Floats
    recall: Floats


def judged_rows(matches: Matches, size: int, cap: int | None) -> tuple[Flags, Flags]:
    """The rows within the cap, and those of them that are false unless they took an object."""
    counts = matches.excused & (1 << size) == 0
    if cap is None or cap == matches.protocol.cap:
        return np.ones(counts.size, bool), counts
    within_cap = matches.ranking.rank < cap
    return within_cap, counts & within_cap


def accumulate(matches: Matches, size: int = 0, cap: int | None = None) -> Accumulated:
    outcomes = matches.ranking.starts, *judged_rows(matches, size, cap), matches.paired, matches.outcome[size]
    return _accumulated(outcomes, matches.objects(size), matches.protocol.interpolation)


def judged_average_precision(starts: Integers, hit: Flags, objects: Integers, rule: Interpolation) -> Floats:
    """Each class's AP from sorted predictions that are simply right or wrong."""
    everything, paired = np.ones(hit.size, bool), np.flatnonzero(hit).astype(np.int32)
    outcomes = starts, everything, everything, paired, np.full((paired.size, 1), loops.HIT, np.uint8)
    return _accumulated(outcomes, objects, rule).average_precision[:, 0]


def _accumulated(
    outcomes: tuple[Integers, Flags, Flags, Indices, Bytes], objects: Integers, rule: Interpolation
) -> Accumulated:
    sampled, area, found, called = loops.accumulate(*outcomes, objects, rule.recalls, rule.epsilon)
    sampled[objects == 0] = area[objects == 0] = np.nan
    recall = found / np.where(objects, objects, np.nan)[:, None]
    total, highest = (sampled.sum(axis=-1), sampled[..., 0]) if rule.steps else (area, area)
    return Accumulated(sampled, rule.average_precision(total, highest, found, called, recall), recall)


def accumulate_weighted(
    matches: Matches, weights: Bytes, size: int = 0, cap: int | None = None
) -> tuple[Floats, Floats]:
    """AP and recall by [class, IoU threshold, resample], with image i repeated `weights[i, resample]` times."""
    rule = matches.protocol.interpolation
    counted = np.flatnonzero(matches.counted(size))
    label = matches.object_label[counted]
    total, highest, found, called, objects = loops.resample(
        matches.ranking.starts,
        *judged_rows(matches, size, cap),
        matches.paired,
        matches.outcome[size],
        matches.ranking.image,
        starts_of(label, len(matches.classes)),
        matches.object_image[counted[np.argsort(label, kind="stable")]],
        weights,
        rule.steps,
        rule.slack,
        rule.linear,
        rule.epsilon,
    )
    recall = found / np.where(objects, objects, np.nan)[:, None]
    return np.where(objects[:, None], rule.average_precision(total, highest, found, called, recall), np.nan), recall


def pass_of(matches: Matches, measure: Measure) -> tuple[int, int | None]:
    """The size range and cap that a measure needs; measures that agree on them share one pass."""
    return measure.size, None if measure.cap == matches.protocol.cap else measure.cap


def per_class(matches: Matches, measure: Measure, average_precision: Floats, recall: Floats) -> Floats:
    """One measure from values whose first two axes are class and IoU threshold."""
    values = recall if measure.recall else average_precision
    levels = matches.protocol.levels(measure.iou)
    found: Floats = values[:, levels[0] : levels[-1] + 1].mean(axis=1) if levels else values[:, 0] * np.nan
    if measure.frequency:
        found[np.array(matches.frequencies, str) != measure.frequency] = np.nan
    return found


def score_classes(matches: Matches) -> dict[str, Floats]:
    """Every summary key, per class. NaN is undefined."""
    measures = matches.protocol.measures()
    needed = {pass_of(matches, measure) for measure in measures.values()}
    passes = {key: accumulate(matches, *key)[1:] for key in needed}
    return {name: per_class(matches, measure, *passes[pass_of(matches, measure)]) for name, measure in measures.items()}

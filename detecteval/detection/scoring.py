"""From matches to AP and AR."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Integers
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
    counts = matches.unexcused(size)
    if cap is None or cap == matches.protocol.cap:
        return np.ones(counts.size, bool), counts
    within_cap = matches.ranking.rank < cap
    return within_cap, counts & within_cap


def accumulate(matches: Matches, size: int = 0, cap: int | None = None) -> Accumulated:
    rule = matches.protocol.interpolation
    objects = matches.objects(size)
    within_cap, counts = judged_rows(matches, size, cap)
    envelopes = loops.accumulate(
        matches.ranking.starts,
        within_cap,
        counts,
        matches.paired,
        matches.outcome[size],
        objects,
        rule.recalls,
        rule.epsilon,
    )
    return _scored(*envelopes, objects, rule)


def judged_average_precision(
    starts: Integers, hit: Flags, objects: Integers, rule: Interpolation, kept: Flags | None = None
) -> Floats:
    """Each class's AP from sorted predictions that are simply right or wrong. Only the wrong ones `kept` count."""
    everything = np.ones(hit.size, bool)
    counts = everything if kept is None else kept
    paired = np.flatnonzero(hit).astype(np.int32)
    outcome = np.full((paired.size, 1), loops.HIT, np.uint8)
    envelopes = loops.accumulate(starts, everything, counts, paired, outcome, objects, rule.recalls, rule.epsilon)
    return _scored(*envelopes, objects, rule).average_precision[:, 0]


def _scored(
    sampled: Floats, area: Floats, found: Integers, called: Integers, objects: Integers, rule: Interpolation
) -> Accumulated:
    """From what `loops.accumulate` returns."""
    sampled[objects == 0] = np.nan
    area[objects == 0] = np.nan
    recall = recall_of(found, objects)
    if rule.steps:
        average_precision = rule.average_precision(sampled.sum(axis=-1), sampled[..., 0], found, called, recall)
    else:
        average_precision = area
    return Accumulated(sampled, average_precision, recall)


def recall_of(found: Array, objects: Array) -> Floats:
    """NaN for classes without objects. `found` has one more axis, for the IoU threshold, after the class."""
    return np.asarray(found / np.where(objects, objects, np.nan)[:, None])


def pass_of(matches: Matches, measure: Measure) -> tuple[int, int | None]:
    """The size range and cap that a measure needs; measures that agree on them share one pass."""
    cap = None if measure.cap == matches.protocol.cap else measure.cap
    return measure.size, cap


def per_class(matches: Matches, measure: Measure, average_precision: Floats, recall: Floats) -> Floats:
    """One measure from values whose first two axes are class and IoU threshold."""
    values = recall if measure.recall else average_precision
    levels = matches.protocol.levels(measure.iou)
    if not levels:
        return np.full_like(values[:, 0], np.nan)
    means: Floats = values[:, levels[0] : levels[-1] + 1].mean(axis=1)
    if measure.frequency:
        means[np.array(matches.frequencies, str) != measure.frequency] = np.nan
    return means


def score_classes(matches: Matches) -> dict[str, Floats]:
    """Every summary key, per class. NaN is undefined."""
    if matches.protocol.unscored:
        return {name: np.full(len(matches.classes), np.nan) for name in matches.protocol.measures()}
    passes: dict[tuple[int, int | None], tuple[Floats, Floats]] = {}
    scores = {}
    for name, measure in matches.protocol.measures().items():
        needed = pass_of(matches, measure)
        if needed not in passes:
            passes[needed] = accumulate(matches, *needed)[1:]  # without the envelopes, which are large
        scores[name] = per_class(matches, measure, *passes[needed])
    return scores

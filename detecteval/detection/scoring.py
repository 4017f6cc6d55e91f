"""From matches to AP and AR."""

from typing import NamedTuple

import numpy as np

from detecteval import kernels
from detecteval.data.arrays import Flags, Floats, mean_of_defined
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Measure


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
    interpolation = matches.protocol.interpolation
    objects = matches.objects(size)
    sampled, area, found, _ = kernels.accumulate(
        matches.ranking.starts,
        *judged_rows(matches, size, cap),
        matches.paired,
        matches.outcome[size],
        objects,
        np.array(interpolation.recalls),
        interpolation.epsilon,
    )
    sampled[objects == 0] = area[objects == 0] = np.nan
    recall = found / np.where(objects, objects, np.nan)[:, None]
    return Accumulated(sampled, interpolation.average_precision(sampled, area), recall)


def pass_of(matches: Matches, measure: Measure) -> tuple[int, int | None]:
    """The size range and cap that a measure needs; measures that agree on them share one pass."""
    return measure.size, None if measure.cap == matches.protocol.cap else measure.cap


def per_class(matches: Matches, measure: Measure, average_precision: Floats, recall: Floats) -> Floats:
    """One measure from values whose last two axes are class and IoU threshold."""
    values = recall if measure.recall else average_precision
    return np.asarray(mean_of_defined(values[..., matches.protocol.levels(measure.iou)]))


def score_classes(matches: Matches) -> dict[str, Floats]:
    """Every summary key, per class. NaN is undefined."""
    measures = matches.protocol.measures()
    needed = {pass_of(matches, measure) for measure in measures.values()}
    passes = {key: accumulate(matches, *key)[1:] for key in needed}
    return {name: per_class(matches, measure, *passes[pass_of(matches, measure)]) for name, measure in measures.items()}

"""Resampling images or groups, as weights on the matches, and the intervals that follow. See docs/comparing.md."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from detecteval.binary.intervals import Interval, quantile
from detecteval.binary.resampling import Draws
from detecteval.data.arrays import Floats, Integers, mean_of_defined
from detecteval.data.progress import announce
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Measure
from detecteval.detection.scoring import accumulate_weighted, pass_of, per_class

# scripts/simulate_comparisons.py measures what these three buy.
BIAS_ALLOWANCE = 3
FEWEST_FOR_AN_INTERVAL = 5  # images or groups that hold objects
FEWEST_FOR_A_CLASS_TEST = 20

_CELLS_AT_ONCE = 250_000


def resample_classes(matches: Matches, keys: Collection[str], draws: Draws) -> dict[str, Floats]:
    """Summary keys by [class, resample]; NaN where a resample has no object of the class."""
    announce(f"Resampling {draws.resamples:,} times")
    measures = {key: matches.protocol.measures()[key] for key in keys}
    weights = draws.weights if matches.images.groups is None else draws.weights[matches.images.clusters()[0]]
    found = {key: np.empty((len(matches.classes), draws.resamples)) for key in keys}
    step = 32 * max(1, _CELLS_AT_ONCE // (32 * max(1, len(matches.classes)) * len(matches.protocol.iou)))
    for needed in {pass_of(matches, measure) for measure in measures.values()}:
        for part in (slice(start, start + step) for start in range(0, draws.resamples, step)):
            values = accumulate_weighted(matches, np.ascontiguousarray(weights[:, part]), *needed)
            for key, measure in measures.items():
                if pass_of(matches, measure) == needed:
                    found[key][:, part] = per_class(matches, measure, *values)
    return found


def clusters_with_objects(matches: Matches, measure: Measure | None = None) -> tuple[Integers, int]:
    """How many images or groups hold a counted object: of each class, and of any."""
    cluster, counted = (
        matches.images.clusters()[0][matches.object_image],
        matches.counted(measure.size if measure else 0),
    )
    if measure and measure.frequency:
        counted = counted & (np.array(matches.frequencies, str) == measure.frequency)[matches.object_label]
    classes = max(1, len(matches.classes))
    pairs = np.unique(cluster[counted].astype(np.int64) * classes + matches.object_label[counted])
    return np.bincount(pairs % classes, minlength=len(matches.classes)), np.unique(pairs // classes).size


class Spread(NamedTuple):
    """Estimates with what their resamples, along the last axis, say of them. NaN is undefined."""

    estimate: Floats
    bias: Floats
    error: Floats

    @classmethod
    def of(cls, estimate: Floats, resamples: Floats) -> "Spread":
        deviations = resamples - np.asarray(estimate)[..., None]
        bias = mean_of_defined(deviations)
        error = np.sqrt(mean_of_defined((deviations - bias[..., None]) ** 2))
        return cls(np.asarray(estimate), bias, np.where(error < 1e-14, 0.0, error))

    def corrected(self, clusters: Any) -> "Spread":
        """From n images the standard error is too small and itself uncertain; Student's t has this much more spread."""
        few = np.maximum(clusters, FEWEST_FOR_AN_INTERVAL)
        return self._replace(error=self.error * np.sqrt(few / (few - 3)))

    def intervals(self, level: float, lowest: float = 0.0) -> list[Interval | None]:
        """The normal interval, stretched on the side where the bias says that the truth lies; none of zero width.

        AP is too high on few objects, and resampling shows only a part of that.
        """
        reach = quantile(level) * self.error
        low = np.maximum(self.estimate - reach - BIAS_ALLOWANCE * np.maximum(self.bias, 0), lowest)
        high = np.minimum(self.estimate + reach - BIAS_ALLOWANCE * np.minimum(self.bias, 0), 1)
        ends = np.column_stack([low, high]).tolist()
        return [pair if spread > 0 else None for pair, spread in zip(ends, np.atleast_1d(reach), strict=True)]


class Resampled(NamedTuple):
    """One metric of one model."""

    estimates: Floats  # per class
    resamples: Floats  # [class, resample]

    def spread(self, clusters: Any, baseline: "Resampled | None" = None) -> Spread:
        """Of each class, or of its difference from `baseline`. `clusters` are those that hold the class."""
        if baseline is None:
            return Spread.of(*self).corrected(clusters)
        return Spread.of(self.estimates - baseline.estimates, self.resamples - baseline.resamples).corrected(clusters)

    def mean(self) -> "Resampled":
        """The mean over classes, as the one class of a new record. A class that a resample lacks leaves its mean."""
        return Resampled(mean_of_defined(self.estimates)[None], mean_of_defined(self.resamples.T)[None])

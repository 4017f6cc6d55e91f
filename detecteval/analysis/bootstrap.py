"""Resampling images or groups, as weights on the matches, and the intervals that follow. See docs/comparing.md."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from detecteval.binary.intervals import quantile
from detecteval.binary.resampling import ROUNDING_ERROR, Draws
from detecteval.binary.schema import Interval
from detecteval.data.arrays import Floats, Indices, Integers, mean_of_defined
from detecteval.data.progress import announce
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Measure
from detecteval.detection.scoring import accumulate_weighted, pass_of, per_class

# scripts/simulate_comparisons.py measures what these three buy.
BIAS_ALLOWANCE = 3
FEWEST_FOR_AN_INTERVAL = 5  # images or groups that hold objects
FEWEST_FOR_A_CLASS_TEST = 20

_CELLS_AT_ONCE = 250_000
_KERNEL_BLOCK = 32  # the kernel works on so many resamples side by side


def resample_classes(matches: Matches, keys: Collection[str], draws: Draws) -> dict[str, Floats]:
    """Summary keys by [class, resample]; NaN where a resample has no object of the class."""
    announce(f"Resampling {draws.resamples:,} times")
    measures = matches.protocol.measures()
    keys_by_pass: dict[tuple[int, int | None], list[str]] = {}
    for key in keys:
        keys_by_pass.setdefault(pass_of(matches, measures[key]), []).append(key)

    weights = draws.weights
    if matches.images.groups is not None:
        group_of_image, _ = matches.images.clusters()
        weights = weights[group_of_image]

    resampled = {key: np.empty((len(matches.classes), draws.resamples)) for key in keys}
    for (size, cap), keys_of_pass in keys_by_pass.items():
        for batch in draws.batches(_batch_size(matches)):
            ap, recall = accumulate_weighted(matches, np.ascontiguousarray(weights[:, batch]), size, cap)
            for key in keys_of_pass:
                resampled[key][:, batch] = per_class(matches, measures[key], ap, recall)
    return resampled


def _batch_size(matches: Matches) -> int:
    cells_per_block = _KERNEL_BLOCK * max(1, len(matches.classes)) * len(matches.protocol.iou)
    return _KERNEL_BLOCK * max(1, _CELLS_AT_ONCE // cells_per_block)


def clusters_with_objects(matches: Matches, measure: Measure | None = None) -> tuple[Integers, int]:
    """How many images or groups hold a counted object: of each class, and of any."""
    counted = matches.counted(measure.size if measure else 0)
    if measure and measure.frequency:
        in_measure = np.array(matches.frequencies, str) == measure.frequency
        counted = counted & in_measure[matches.object_label]
    cluster_of_image, _ = matches.images.clusters()
    cluster = cluster_of_image[matches.object_image[counted]]
    of_classes = clusters_per_class(cluster, matches.object_label[counted], len(matches.classes))
    return of_classes, np.unique(cluster).size


def clusters_per_class(cluster: Indices, label: Indices, classes: int) -> Integers:
    """From each object's image or group and its class: how many of those hold each class."""
    stride = max(1, classes)
    distinct_pairs = np.unique(cluster.astype(np.int64) * stride + label)
    return np.bincount(distinct_pairs % stride, minlength=classes)


class Spread(NamedTuple):
    """Estimates with what their resamples, along the last axis, say of them. NaN is undefined."""

    estimate: Floats
    bias: Floats
    error: Floats  # the standard error

    @classmethod
    def of(cls, estimate: Floats, resamples: Floats) -> "Spread":
        deviations = resamples - estimate[..., None]
        bias = mean_of_defined(deviations)
        variance = mean_of_defined((deviations - bias[..., None]) ** 2)
        error = np.sqrt(variance)
        return cls(estimate, bias, np.where(error < ROUNDING_ERROR, 0.0, error))

    def corrected(self, clusters: int | Integers) -> "Spread":
        """From n images the standard error is too small and itself uncertain; Student's t has this much more spread."""
        n = np.maximum(clusters, FEWEST_FOR_AN_INTERVAL)
        return self._replace(error=self.error * np.sqrt(n / (n - 3)))

    def intervals(self, level: float, lowest: float = 0.0) -> list[Interval | None]:
        """The normal interval, stretched on the side where the bias says that the truth lies; none of zero width.

        AP is too high on few objects, and resampling shows only a part of that.
        """
        half_width = quantile(level) * self.error
        low = self.estimate - half_width - BIAS_ALLOWANCE * np.maximum(self.bias, 0)
        high = self.estimate + half_width - BIAS_ALLOWANCE * np.minimum(self.bias, 0)
        ends = np.column_stack([np.maximum(low, lowest), np.minimum(high, 1)]).tolist()
        return [interval if width > 0 else None for interval, width in zip(ends, half_width, strict=True)]


class Resampled(NamedTuple):
    """One metric of one model."""

    estimates: Floats  # per class
    resamples: Floats  # [class, resample]

    def spread(self, clusters: int | Integers, baseline: "Resampled | None" = None) -> Spread:
        """Of each class, or of its difference from `baseline`. `clusters` are those that hold the class."""
        estimates, resamples = self
        if baseline is not None:
            estimates = estimates - baseline.estimates
            resamples = resamples - baseline.resamples
        return Spread.of(estimates, resamples).corrected(clusters)

    def mean(self) -> "Resampled":
        """The mean over classes, as the one class of a new record. A class that a resample lacks leaves its mean."""
        estimate = mean_of_defined(self.estimates)
        resamples = mean_of_defined(self.resamples.T)
        return Resampled(estimate[None], resamples[None])

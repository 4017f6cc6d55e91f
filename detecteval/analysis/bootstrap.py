"""Resampling images or groups, as weights on the matches, and the intervals that follow. See docs/intervals.md."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from detecteval.binary.basis import Basis
from detecteval.binary.intervals import Term, of_mean
from detecteval.binary.resampling import Draws
from detecteval.binary.schema import Interval
from detecteval.data.arrays import Flags, Floats, mean_of_defined, stable_order, starts_of
from detecteval.data.progress import announce
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Measure
from detecteval.detection.scoring import pass_of, per_class
from detecteval.detection.weighted import JudgedRows
from detecteval.kernels.background import meanwhile

# AP is too high on few objects, and resampling shows only a part of that. scripts/simulate_intervals.py measures this.
BIAS_ALLOWANCE = 5

_CELLS_AT_ONCE = 250_000
_KERNEL_BLOCK = 32  # the kernel works on so many resamples side by side


@contextmanager
def resampling_classes(
    matches: Matches, keys: Collection[str], draws: Draws
) -> Iterator[Callable[[], dict[str, Floats]]]:
    """Gives a function that waits for the summary keys by [class, resample]. NaN is a class without objects."""
    announce(f"Resampling {draws.resamples:,} times")
    measures = matches.protocol.measures()
    keys_by_pass: dict[tuple[int, int | None], list[str]] = {}
    for key in keys:
        keys_by_pass.setdefault(pass_of(matches, measures[key]), []).append(key)
    resampled = {key: np.empty((len(matches.classes), draws.resamples)) for key in keys}
    weights = draws.weights

    def fill(rows: JudgedRows, keys_of_pass: list[str], batch: slice) -> None:
        ap, recall = rows.accumulate(np.ascontiguousarray(weights[:, batch]))
        for key in keys_of_pass:
            resampled[key][:, batch] = per_class(matches, measures[key], ap, recall)

    steps = []
    for (size, cap), keys_of_pass in keys_by_pass.items():
        rows = JudgedRows.of(matches, size, cap)
        steps += [partial(fill, rows, keys_of_pass, batch) for batch in draws.batches(_batch_size(matches))]

    with meanwhile(steps) as wait:

        def finished() -> dict[str, Floats]:
            wait()
            return resampled

        yield finished


def _batch_size(matches: Matches) -> int:
    cells_per_block = _KERNEL_BLOCK * max(1, len(matches.classes)) * len(matches.protocol.iou)
    return _KERNEL_BLOCK * max(1, _CELLS_AT_ONCE // cells_per_block)


def object_bases(matches: Matches, measure: Measure | None = None) -> tuple[list[Basis], Basis]:
    """Of the objects that a measure counts: for each class, and for all together."""
    counted: Flags = matches.counted(measure.size if measure else 0)
    if measure and measure.frequency:
        in_measure = np.array(matches.frequencies, str) == measure.frequency
        counted = counted & in_measure[matches.object_label]
    cluster_of_image, _ = matches.images.clusters()
    cluster = cluster_of_image[matches.object_image[counted]]
    label = matches.object_label[counted]
    of_classes = np.split(cluster[stable_order(label)], starts_of(label, len(matches.classes))[1:-1])
    bases = [Basis.of(np.unique(own, return_counts=True)[1]) for own in of_classes[: len(matches.classes)]]
    return bases, Basis.of(np.bincount(cluster))


class Resampled(NamedTuple):
    """Several numbers of one model, such as each class's AP. NaN is undefined."""

    estimates: Floats
    resamples: Floats  # [number, resample]
    bases: Sequence[Basis]
    is_biased: bool = True  # it takes a maximum, as AP does for its envelope

    def minus(self, baseline: "Resampled") -> "Resampled":
        bases = list(map(Basis.least, self.bases, baseline.bases))
        return Resampled(
            self.estimates - baseline.estimates, self.resamples - baseline.resamples, bases, self.is_biased
        )


class Spread:
    """What the resamples say of each number, and of a mean of several."""

    def __init__(self, resampled: Resampled) -> None:
        self.estimates = resampled.estimates
        deviations = resampled.resamples - self.estimates[:, None]
        bias = mean_of_defined(deviations)
        deviations -= bias[:, None]
        squares = deviations**2
        self.variance: Floats = np.nan_to_num(mean_of_defined(squares))
        third_moment = np.nan_to_num(mean_of_defined(squares * deviations))
        self.bases = list(map(Basis.after_seeing, resampled.bases, self.variance.tolist(), third_moment.tolist()))
        self.excess: Floats = np.nan_to_num(bias) * (BIAS_ALLOWANCE if resampled.is_biased else 0)
        self.deviations: Floats = np.nan_to_num(deviations, copy=False)

    def defined(self, rows: Sequence[int]) -> list[int]:
        return [row for row in rows if not np.isnan(self.estimates[row])]

    def dependence(self, rows: Sequence[int]) -> float:
        """The variance of these numbers' sum, over what it would be if they were independent."""
        if len(rows) == 1:
            return 1.0
        deviations = self.deviations[rows]
        apart = float((deviations**2).sum())
        return float((deviations.sum(axis=0) ** 2).sum()) / apart if apart else 1.0

    def interval(self, rows: Sequence[int], level: float) -> Interval | None:
        """For the mean of those that are defined. It is stretched on the side where the bias puts the truth."""
        rows = self.defined(rows)
        if not rows:
            return None
        low, high = self.interval_without_bias(rows, level)
        excess = float(self.excess[rows].mean())
        return [max(0.0, low - max(excess, 0)), min(1.0, high - min(excess, 0))]

    def interval_without_bias(self, rows: Sequence[int], level: float) -> Interval:
        terms = []
        for row in rows:
            estimate, variance, basis = float(self.estimates[row]), float(self.variance[row]), self.bases[row]
            terms.append(Term(estimate, basis.score_interval(estimate, variance, level), variance, basis.clusters))
        return of_mean(terms, self.dependence(rows), level)

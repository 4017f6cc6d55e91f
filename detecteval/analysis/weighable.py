"""One number of one model, in a form that can be computed again with its images or groups weighted.

Resampling needs only `under`. The exact test also puts two models side by side, and weighs each cluster's predictions
from the one or from the other.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

import numpy as np

from detecteval.analysis.froc import FrocRules
from detecteval.binary.resampling import Cases, sweep_under, total_under
from detecteval.binary.sweep import UNSCORED
from detecteval.data.arrays import Array, Bytes, Floats
from detecteval.detection.weighted import JudgedRows

Renumbering = Callable[[Array], Array]


class Weighable(Protocol):
    def under(self, weights: Bytes) -> Floats:
        """By resample, from weights by [cluster, resample]. NaN is undefined."""

    def clusters(self) -> Array:
        """Those that bear on the number, perhaps repeated."""

    def renumbered(self, new_cluster: Renumbering) -> Self: ...

    def beside(self, other: Self) -> Self:
        """Both as one, with their scores on one scale of ranks."""


class Ratio(NamedTuple):
    """Two counts, each given as the cluster of every item that it counts."""

    above: Array
    below: Array

    @classmethod
    def of(cls, above: Array, below: Array) -> "Ratio":
        """From the counts in each cluster."""
        clusters = np.arange(above.size, dtype=np.int32)
        return cls(clusters.repeat(above.astype(np.int64)), clusters.repeat(below.astype(np.int64)))

    def under(self, weights: Bytes) -> Floats:
        below = total_under(self.below, weights)
        return total_under(self.above, weights) / np.where(below, below, np.nan)

    def clusters(self) -> Array:
        return np.concatenate(self)

    def renumbered(self, new_cluster: Renumbering) -> "Ratio":
        return Ratio(new_cluster(self.above), new_cluster(self.below))

    def beside(self, other: "Ratio") -> "Ratio":
        return Ratio(np.concatenate([self.above, other.above]), np.concatenate([self.below, other.below]))


class ClassMeasure(NamedTuple):
    """A class's AP or recall, averaged over the IoU thresholds that `rows` has."""

    rows: JudgedRows
    is_recall: bool

    def under(self, weights: Bytes) -> Floats:
        average_precision, recall = self.rows.accumulate(weights)
        return np.asarray((recall if self.is_recall else average_precision)[0].mean(axis=0))

    def clusters(self) -> Array:
        return np.concatenate([self.rows.cluster, self.rows.object_cluster])

    def renumbered(self, new_cluster: Renumbering) -> "ClassMeasure":
        rows = self.rows
        rows = rows._replace(cluster=new_cluster(rows.cluster), object_cluster=new_cluster(rows.object_cluster))
        return self._replace(rows=rows)

    def beside(self, other: "ClassMeasure") -> "ClassMeasure":
        return self._replace(rows=self.rows.dealt_with(other.rows))


class Auc(NamedTuple):
    cases: Cases

    def under(self, weights: Bytes) -> Floats:
        return sweep_under(self.cases, weights).auc

    def clusters(self) -> Array:
        return self.cases.cluster

    def renumbered(self, new_cluster: Renumbering) -> "Auc":
        return Auc(self.cases._replace(cluster=new_cluster(self.cases.cluster)))

    def beside(self, other: "Auc") -> "Auc":
        return Auc(_by_rank(self.cases, other.cases))


class MeanFroc(NamedTuple):
    boxes: Cases  # with the objects that none found, as positives without a score
    places: Array  # the cluster of each image or group that false alarms are divided by
    rules: FrocRules

    def at_rates(self, weights: Bytes, places_drawn: Floats) -> Floats:
        """By [rate, resample]."""
        totals = sweep_under(
            self.boxes, weights, self.rules.budgets(places_drawn), self.rules.interpolation == "linear"
        )
        return totals.found / np.where(totals.positives, totals.positives, np.nan)

    def under(self, weights: Bytes) -> Floats:
        return np.asarray(self.at_rates(weights, total_under(self.places, weights)).mean(axis=0))

    def clusters(self) -> Array:
        return self.places

    def renumbered(self, new_cluster: Renumbering) -> "MeanFroc":
        boxes = self.boxes._replace(cluster=new_cluster(self.boxes.cluster))
        return MeanFroc(boxes, new_cluster(self.places), self.rules)

    def beside(self, other: "MeanFroc") -> "MeanFroc":
        return MeanFroc(_by_rank(self.boxes, other.boxes), np.concatenate([self.places, other.places]), self.rules)


def _by_rank(first: Cases, second: Cases) -> Cases:
    def ranks(scores: Floats) -> Floats:
        """How many scores are not higher, less the count of all."""
        return np.where(scores == UNSCORED, UNSCORED, np.searchsorted(np.sort(scores), scores, "right") - scores.size)

    return Cases(
        np.concatenate([first.positive, second.positive]),
        np.concatenate([ranks(first.scores), ranks(second.scores)]),
        np.concatenate([first.cluster, second.cluster]),
    )

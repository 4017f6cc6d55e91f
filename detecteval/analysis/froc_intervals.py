"""Resampling FROC, and its intervals."""

import itertools

import numpy as np

from detecteval.analysis.bootstrap import Resampled, Spread, object_bases
from detecteval.analysis.froc import pooled_rows
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import Froc, FrocIntervals, Interval
from detecteval.analysis.units import DetectionUnits
from detecteval.analysis.weighable import MeanFroc
from detecteval.binary.basis import Basis
from detecteval.binary.resampling import Cases, total_under
from detecteval.binary.sweep import UNSCORED
from detecteval.data.arrays import Flags, Floats, Integers
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED


class FrocCases:
    """A `label` of None stands for all classes pooled."""

    def __init__(self, matches: Matches, units: DetectionUnits, plan: Plan) -> None:
        self._matches = matches
        self._cluster_of_image = units.cluster_of_image
        self._rules = plan.froc
        self._level = plan.reporting.ci_level
        self._weights = plan.draws(units.clusters).weights
        self._places = np.arange(units.clusters, dtype=np.int32) if plan.froc.per == "group" else units.cluster_of_image
        self._places_drawn = total_under(self._places, self._weights)
        self._class_bases, self._pooled_basis = object_bases(matches)
        self._never_found = matches.counted() & ~matches.found()

    def basis(self, label: int | None) -> Basis:
        return self._pooled_basis if label is None else self._class_bases[label]

    def whole(self, label: int | None, most_alarms: float = np.inf) -> MeanFroc:
        """The pooled boxes may end after `most_alarms`."""
        matches = self._matches
        if label is not None:
            span = matches.ranking.rows_of(label)
            rows = span.start + np.flatnonzero(matches.verdict[span] != IGNORED)
            return self._of_rows(rows, self._never_found & (matches.object_label == label))
        rows = pooled_rows(matches, most_alarms)
        is_listed = np.zeros(len(matches.ranking), bool)
        is_listed[rows] = True
        return self._of_rows(rows, matches.counted() & ~matches.found(is_listed))

    def resampled(self, label: int | None) -> Floats:
        """By [rate, resample]."""
        most_alarms = 2 * self._rules.rates[-1] * self._places_drawn.max(initial=0)  # a resample may draw few of them
        return self.whole(label, most_alarms).at_rates(self._weights, self._places_drawn)

    def intervals(self, label: int | None, froc: Froc) -> FrocIntervals:
        if froc["mean"] is None:
            return {"sensitivity_at": dict.fromkeys(self._rules.names), "mean": None}
        sensitivities = self.resampled(label)
        estimates = np.array([*froc["sensitivity_at"].values(), froc["mean"]])
        resamples = np.vstack([sensitivities, sensitivities.mean(axis=0)])
        spread = Spread(Resampled(estimates, resamples, [self.basis(label)] * estimates.size))
        *at_rates, of_mean = (spread.interval([row], self._level) for row in range(estimates.size))
        _widen_to_rise([interval for interval in at_rates if interval])
        return {"sensitivity_at": dict(zip(self._rules.names, at_rates, strict=True)), "mean": of_mean}

    def _of_rows(self, rows: Integers, missed: Flags) -> MeanFroc:
        matches = self._matches
        misses = int(missed.sum())
        positive = np.concatenate([matches.verdict[rows] == HIT, np.ones(misses, bool)])
        scores = np.concatenate([matches.ranking.score[rows], np.full(misses, UNSCORED)])
        image = np.concatenate([matches.ranking.image[rows], matches.object_image[missed]])
        return MeanFroc(Cases(positive, scores, self._cluster_of_image[image]), self._places, self._rules)


def _widen_to_rise(intervals: list[Interval]) -> None:
    """The true curve cannot fall, so neither end of its intervals may."""
    for earlier, later in itertools.combinations(intervals, 2):
        earlier[0] = min(earlier[0], later[0])
        later[1] = max(earlier[1], later[1])

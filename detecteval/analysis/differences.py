"""Paired differences between models, or between recipes, that were resampled alike. See docs/intervals.md."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.analysis.bootstrap import Resampled, Spread
from detecteval.analysis.exchange import exchange_p
from detecteval.analysis.measuring import FEWEST_FOR_RESAMPLING, Measured
from detecteval.analysis.metrics import Metric
from detecteval.binary.basis import Basis
from detecteval.binary.schema import Change
from detecteval.binary.verdicts import Gap, Tested, agreeing, can_be_tested, judged
from detecteval.data.arrays import mean_of_defined

_MOST_IMBALANCE = 2


class Pair:
    """A model against the baseline."""

    def __init__(self, baseline: Measured, model: Measured) -> None:
        self._sides = baseline, model
        self.spread = Spread(model.resampled.minus(baseline.resampled))
        self.overall = baseline.overall

    def rows_and_clusters(self, label: int | None) -> tuple[list[int], int]:
        """Of one class, or overall. There are no rows where the difference is undefined."""
        return self.spread.defined(self.overall if label is None else [label]), max(self._clusters(label))

    def needs_exact_test(self, label: int | None) -> bool:
        """Precision rests on a model's own calls. If one makes far more, exchanges would even that out, and mislead."""
        fewer, more = sorted(self._clusters(label))
        return fewer < FEWEST_FOR_RESAMPLING and more <= _MOST_IMBALANCE * fewer

    def _clusters(self, label: int | None) -> list[int]:
        return [side.clusters if label is None else side.resampled.bases[label].clusters for side in self._sides]

    def gap(self, rows: list[int]) -> Gap:
        seen, unseen = self._variances(rows)
        spread = self.spread
        estimate = float(spread.estimates[rows].mean())
        return Gap(estimate, math.sqrt(seen + unseen), float(spread.excess[rows].mean()))

    def exact_p(self, rows: list[int], least_p: float, seed: int) -> float | None:
        baseline, model = ([side.weighable[row] for row in rows] for side in self._sides)
        return exchange_p(baseline, model, least_p, seed)

    def _variances(self, rows: list[int]) -> tuple[float, float]:
        """Of the mean difference: what the resamples show, and what so few cases could hide.

        Among many classes the resamples see more of what can go wrong, so the second is shared out.
        """
        bases = [self.spread.bases[row] for row in rows]
        seen = sum(float(self.spread.variance[row]) * basis.inflation for row, basis in zip(rows, bases, strict=True))
        unseen = sum(basis.unseen_variance for basis in bases) / math.sqrt(len(rows))
        return seen * max(1.0, self.spread.dependence(rows)) / len(rows) ** 2, unseen / len(rows) ** 2


class RecipePair(Pair):
    """The mean of several runs against that of the baseline's, by Obuchowski and Rockette's method.

    The runs of a recipe differ by their seeds and by their luck on these images, which their variance covers. What the
    images do to all runs of a recipe alike is added from the resamples.
    """

    def __init__(self, baseline: Sequence[Measured], runs: Sequence[Measured]) -> None:
        super().__init__(_mean_of_runs(baseline), _mean_of_runs(runs))
        self._recipes = [[run.resampled for run in recipe] for recipe in (baseline, runs)]

    def gap(self, rows: list[int]) -> Gap:
        seen, unseen = self._variances(rows)
        between_runs = []
        for runs in self._recipes:
            values = np.array([run.estimates[rows].mean() for run in runs])
            between_runs.append(float(values.var(ddof=1)) / len(runs))
            seen -= _variance_of_luck(runs, rows) / len(runs)
        variance = sum(between_runs) + max(seen, 0) + unseen
        # Satterthwaite's degrees of freedom, as Hillis uses them.
        doubt = sum(part**2 / (len(runs) - 1) for part, runs in zip(between_runs, self._recipes, strict=True))
        return super().gap(rows)._replace(error=math.sqrt(variance), freedom=variance**2 / doubt if doubt else None)

    def exact_p(self, rows: list[int], least_p: float, seed: int) -> None:
        """Exchanging images would say nothing of seeds."""


def _mean_of_runs(runs: Sequence[Measured]) -> Measured:
    parts = [run.resampled for run in runs]
    mean = Resampled(
        np.mean([part.estimates for part in parts], axis=0),
        np.mean([part.resamples for part in parts], axis=0),
        [functools.reduce(Basis.least, bases) for bases in zip(*(part.bases for part in parts), strict=True)],
        parts[0].is_biased,
    )
    return Measured(mean, runs[0].overall, min(run.clusters for run in runs), {})


def _variance_of_luck(runs: Sequence[Resampled], rows: list[int]) -> float:
    """How much the runs differ from each other by the choice of images alone."""
    deviations = np.array([mean_of_defined((run.resamples[rows] - run.estimates[rows, None]).T) for run in runs])
    return float(np.nan_to_num(mean_of_defined(deviations.var(axis=0, ddof=1))))


class Judge(NamedTuple):
    metric: Metric
    level: float
    seed: int

    def changes(self, family: Sequence[tuple[Pair, int | None]], unseen_tests: int = 0) -> list[Change]:
        """For each pair and class, or overall with None. All are one family, with `unseen_tests` more."""
        targets = [pair.rows_and_clusters(label) for pair, label in family]
        is_tested = can_be_tested([clusters if rows else 0 for rows, clusters in targets], self.level)
        size = sum(is_tested) + unseen_tests
        members = [
            self._tested(pair, label, rows, size if can_pass else 0)
            for (pair, label), (rows, _), can_pass in zip(family, targets, is_tested, strict=True)
        ]
        changes = judged(members, self.level, less_is_better=self.metric.less_is_better, size=size)
        return [agreeing(change, self.level) for change in changes]

    def _tested(self, pair: Pair, label: int | None, rows: list[int], size: int) -> Tested:
        """`size` is that of the family; 0 if this member is not tested."""
        if not rows:
            return Tested(None, None, None, None)
        gap = pair.gap(rows)._replace(limit=1.0 if self.metric.is_share else math.inf)
        p = gap.p if size else None
        if size and pair.needs_exact_test(label):
            p = pair.exact_p(rows, (1 - self.level) / size, self.seed) or p
        return Tested(gap.estimate, gap.interval(self.level), p, gap)

    def best_and_not_shown_worse(self, models: Mapping[str, Measured]) -> tuple[str, list[str]]:
        """The best was picked by looking, so any pair could have been its pair: all of them are adjusted for."""

        def merit(name: str) -> float:
            return self.metric.merit(float(mean_of_defined(models[name].resampled.estimates[models[name].overall])))

        best, *others = sorted(models, key=lambda name: -merit(name))
        family = [(Pair(models[best], models[other]), None) for other in others]
        changes = self.changes(family, unseen_tests=math.comb(len(others), 2))
        return best, [other for other, change in zip(others, changes, strict=True) if change["verdict"] != "worse"]

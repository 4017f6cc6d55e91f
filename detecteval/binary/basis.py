"""How much evidence lies behind a share such as AP or AUC, and the interval that follows. See docs/intervals.md."""

import math
from typing import NamedTuple

from detecteval.binary.intervals import quantile
from detecteval.binary.schema import Interval
from detecteval.data.arrays import Array

_LEAST_CLUSTERS = 5  # for the inflation, which has no bound below 4
# A positive that is lost falls among the negatives, and still outranks half of them.
_AUC_TRIALS_PER_CASE = 2


class Basis(NamedTuple):
    clusters: int  # the images or groups that hold any of the cases
    even_clusters: float  # so many of equal size would be worth as much (Kish)
    trials: float  # independent ones, of which one could fail unseen
    fewest_trials: float  # if clusters only ever fail whole

    @classmethod
    def of(cls, by_cluster: Array) -> "Basis":
        """From the cases in each cluster. The m cases of a typical cluster count as √(m + 1) trials."""
        counts = by_cluster[by_cluster > 0].astype(float)
        if not counts.size:
            return cls.independent(0)
        even_clusters = float(counts.sum() ** 2 / (counts**2).sum())
        trials = min(float(counts.sum()), even_clusters * math.sqrt(counts.mean() + 1))
        return cls(counts.size, even_clusters, trials, even_clusters)

    @classmethod
    def independent(cls, cases: int) -> "Basis":
        return cls(cases, cases, cases, cases)

    def least(self, other: "Basis") -> "Basis":
        return Basis._make(map(min, self, other))

    def for_auc(self) -> "Basis":
        trials, fewest = (_AUC_TRIALS_PER_CASE * count for count in (self.trials, self.fewest_trials))
        return self._replace(trials=trials, fewest_trials=fewest)

    def after_seeing(self, variance: float, third_moment: float) -> "Basis":
        """With fewer trials where the resamples leave it open that clusters fail whole.

        They do if they are skewed, as by a few large failures, and if they vary so little that they show no failure.
        """
        if self.clusters < _LEAST_CLUSTERS:
            return self._replace(trials=self.fewest_trials)
        seen_size = abs(third_moment) / variance if variance > 0 else 0.0
        unseen_size = math.exp(-variance * self.trials**2) / self.fewest_trials
        size = max(1 / self.trials, seen_size, unseen_size)  # of one failure, as a share of the whole
        return self._replace(trials=max(self.fewest_trials, 1 / size))

    @property
    def inflation(self) -> float:
        """A variance from few clusters is too small and itself uncertain. Student's t has this much more."""
        clusters = max(self.even_clusters, _LEAST_CLUSTERS)
        return clusters / (clusters - 3)

    @property
    def unseen_variance(self) -> float:
        """For a paired difference: that of one more trial won and one more lost (Bonett and Price)."""
        return 2 / (self.trials + 2) ** 2

    def score_interval(self, share: float, variance: float, level: float) -> Interval:
        """Wilson's interval, for a share whose trials may also succeed in part.

        As in his, each candidate value is tested with its own variance, and not with that of the estimate. A candidate
        below the estimate has the variance that results if some trials fail wholly; one above, if some succeed.
        """
        squared = quantile(level) ** 2
        variance *= self.inflation

        def reach(room: float) -> float:
            if room <= 0:
                return 0.0
            # The distance d solves d² = z² ((1 - d / room) variance + d (room - d) / trials).
            quadratic = 1 + squared / self.trials
            linear = squared * (room / self.trials - variance / room)
            root = math.sqrt(linear**2 + 4 * quadratic * squared * variance)
            return min(room, (linear + root) / (2 * quadratic))

        return [share - reach(share), min(1.0, share + reach(1 - share))]

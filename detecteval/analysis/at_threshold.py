"""The `at_threshold` records: the boxes of each class, and of all classes pooled, at the confidence threshold."""

from typing import NamedTuple

import numpy as np

from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.calls import Calls
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import AtThreshold, AtThresholdIntervals, Interval
from detecteval.analysis.units import NEGATIVE, POSITIVE, DetectionUnits
from detecteval.binary.confusion import Confusion, statistic
from detecteval.binary.uncertainty import proportion_intervals
from detecteval.data.arrays import Array, Flags

_POOLED_RATES = ("per_image", "per_group")
_CLASS_RATES = (*_POOLED_RATES, "per_positive", "per_negative")


class Rate(NamedTuple):
    """Events per image, group or unit. Both arrays have a count for each image."""

    events: Array
    exposure: Array


class _Base(NamedTuple):
    """What a rate of false alarms is taken over."""

    among: Flags  # the images whose alarms count
    exposure: Flags  # one image for each place that they are divided by


class BoxRecords:
    """A `label` of None stands for all classes pooled, in which a class without a threshold misses every object."""

    def __init__(self, calls: Calls, units: DetectionUnits, plan: Plan) -> None:
        self._calls = calls
        self._units = units
        self._plan = plan
        matches = calls.matches
        self._never_found = np.bincount(matches.object_label[calls.never_found], minlength=len(matches.classes))

        # A group is counted at its first image.
        self._every_image = np.ones(len(matches.images), bool)
        self._first_of_group = np.zeros(len(matches.images), bool)
        if matches.images.groups is not None:
            _, firsts = np.unique(units.cluster_of_image, return_index=True)
            self._first_of_group[firsts] = True

    def record(self, label: int | None) -> AtThreshold:
        if not self._has_threshold(label):
            return _without_counts(label)
        # From the outcomes' own images, since counts for every image would take long with many classes.
        hits, alarms, misses = self._calls.images_of_outcomes(label)
        counts = Confusion(hits.size, alarms.size, misses.size, 0)
        surplus = np.bincount(alarms, minlength=self._every_image.size)
        np.subtract.at(surplus, misses, 1)
        never_found = int(self._never_found.sum() if label is None else self._never_found[label])
        return {
            "threshold": self._threshold(label),
            "tp": counts.tp,
            "fp": counts.fp,
            "fn": counts.fn,
            "precision": statistic(BOX_STATISTICS["precision"], counts),
            "recall": statistic(BOX_STATISTICS["recall"], counts),
            "f1": statistic(BOX_STATISTICS["f1"], counts),
            "under_threshold": counts.fn - never_found,
            "never_found": never_found,
            "false_alarms": {
                name: _rate(int(np.count_nonzero(among.take(alarms))), exposure)
                for name, (among, exposure) in self._bases(label).items()
            },
            "count_error": _rate(int(np.abs(surplus).sum()), self._every_image),
            "count_bias": _rate(counts.fp - counts.fn, self._every_image),
        }

    def intervals(self, label: int | None) -> AtThresholdIntervals:
        """They allow for the likeness of the boxes in one image or group."""
        from detecteval.binary.clustered import effective_shares, rate_interval, signed_rate_interval

        reporting = self._plan.reporting
        per_image = self._calls.per_image(label)
        if not self._has_threshold(label):
            return _without_intervals(label)
        shares = effective_shares(self.by_cluster(per_image), reporting.ci_level)
        of_proportions = proportion_intervals(_totals(per_image), reporting.interval, reporting.ci_level, shares)

        def of_proportion(name: str) -> Interval | None:
            interval = of_proportions.get(BOX_STATISTICS[name])
            return interval if isinstance(interval, list) else None

        def of_rate(rate: Rate, *, signed: bool = False) -> Interval | None:
            method = signed_rate_interval if signed else rate_interval
            return method(self.summed(rate.events), self.summed(rate.exposure), reporting.ci_level)

        count_rates = self.count_rates(per_image)
        return {
            "precision": of_proportion("precision"),
            "recall": of_proportion("recall"),
            "f1": of_proportion("f1"),
            "false_alarms": {name: of_rate(rate) for name, rate in self.alarm_rates(per_image, label).items()},
            "count_error": of_rate(count_rates["count_error"]),
            "count_bias": of_rate(count_rates["count_bias"], signed=True),
        }

    def alarm_rates(self, per_image: Confusion, label: int | None) -> dict[str, Rate]:
        return {name: Rate(per_image.fp * among, exposure) for name, (among, exposure) in self._bases(label).items()}

    def _bases(self, label: int | None) -> dict[str, _Base]:
        everywhere = self._every_image
        bases = {"per_image": _Base(everywhere, everywhere), "per_group": _Base(everywhere, self._first_of_group)}
        if label is None:
            return bases
        state = self._units.states_by_image(label)
        is_counted_here = self._first_of_group if self._plan.unit == "group" else everywhere
        for name, wanted in (("per_positive", POSITIVE), ("per_negative", NEGATIVE)):
            among = state == wanted
            bases[name] = _Base(among, is_counted_here & among)
        return bases

    def count_rates(self, per_image: Confusion) -> dict[str, Rate]:
        surplus = per_image.fp - per_image.fn  # calls minus objects
        return {"count_error": Rate(np.abs(surplus), self._every_image), "count_bias": Rate(surplus, self._every_image)}

    def summed(self, per_image: Array) -> Array:
        """By image or, where there are groups, by group."""
        return np.bincount(self._units.cluster_of_image, per_image, self._units.clusters)

    def by_cluster(self, per_image: Confusion) -> Confusion:
        tp, fp, fn = map(self.summed, per_image[:3])
        return Confusion(tp, fp, fn, np.zeros_like(tp))

    def _has_threshold(self, label: int | None) -> bool:
        has_threshold = self._calls.has_threshold
        return bool(has_threshold.any() if label is None else has_threshold[label])

    def _threshold(self, label: int | None) -> float | None:
        """Pooled, the one that all classes share. Those that are only listed need not."""
        if self._plan.unscored:
            return None
        thresholds = self._calls.thresholds
        if label is not None:
            return float(thresholds[label])
        matches = self._calls.matches
        occurs = matches.objects() + matches.predictions() > 0
        own = thresholds[occurs if occurs.any() else self._calls.has_threshold]
        return float(own[0]) if (own == own[0]).all() else None


def _rate(events: int, exposure: Flags) -> float | None:
    places = int(np.count_nonzero(exposure))
    return events / places if places else None


def _totals(per_image: Confusion) -> Confusion:
    return Confusion(int(per_image.tp.sum()), int(per_image.fp.sum()), int(per_image.fn.sum()), 0)


def _rate_names(label: int | None) -> tuple[str, ...]:
    return _POOLED_RATES if label is None else _CLASS_RATES


def _without_counts(label: int | None) -> AtThreshold:
    return {
        "threshold": None,
        "tp": None,
        "fp": None,
        "fn": None,
        "precision": None,
        "recall": None,
        "f1": None,
        "under_threshold": None,
        "never_found": None,
        "false_alarms": dict.fromkeys(_rate_names(label)),
        "count_error": None,
        "count_bias": None,
    }


def _without_intervals(label: int | None) -> AtThresholdIntervals:
    return {
        "precision": None,
        "recall": None,
        "f1": None,
        "false_alarms": dict.fromkeys(_rate_names(label)),
        "count_error": None,
        "count_bias": None,
    }

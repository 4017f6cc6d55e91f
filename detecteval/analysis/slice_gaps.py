"""The largest gaps between the slices of one attribute, and whether they are more than chance. See docs/errors.md."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

from detecteval.analysis.document import value_at
from detecteval.analysis.schema import Evaluation, Interval
from detecteval.binary.intervals import of_difference, quantile

# Each number's label, the path to its record in a slice, and that from the record to the number and to its interval.
_NUMBERS = {
    "mAP": ((), ("summary", "AP"), ("ci", "AP")),
    "box precision": (("at_threshold",), ("precision",), ("ci", "precision")),
    "box recall": (("at_threshold",), ("recall",), ("ci", "recall")),
    "false alarms/image": (("at_threshold",), ("false_alarms", "per_image"), ("ci", "false_alarms", "per_image")),
    "sensitivity": (("one_vs_rest",), ("macro", "sensitivity"), ("ci", "macro", "sensitivity")),
    "specificity": (("one_vs_rest",), ("macro", "specificity"), ("ci", "macro", "specificity")),
}
_RATES = ("false alarms/image",)  # the others are shares


class Side(NamedTuple):
    value: str  # of the attribute
    estimate: float
    interval: Interval


class SliceGap(NamedTuple):
    number: str
    higher: Side
    lower: Side
    interval: Interval  # of the difference; it holds for all pairs and numbers at once

    @property
    def difference(self) -> float:
        return self.higher.estimate - self.lower.estimate

    @property
    def is_shown(self) -> bool:
        return self.interval[0] > 0


def largest_gaps(parts: Mapping[str, Evaluation], level: float) -> list[SliceGap]:
    """For each number, the largest gap that is more than chance or, failing that, the largest.

    A tiny slice often has the most extreme number, and must not hide a gap between two large ones.
    """
    pairs = {number: list(itertools.combinations(_highest_first(parts, number), 2)) for number in _NUMBERS}
    comparisons = sum(map(len, pairs.values()))
    if not comparisons:
        return []
    widening = quantile(1 - (1 - level) / comparisons) / quantile(level)  # Bonferroni's
    gaps = ([_gap(number, *pair, widening) for pair in own] for number, own in pairs.items() if own)
    return [max(own, key=lambda gap: (gap.is_shown, gap.difference)) for own in gaps]


def _highest_first(parts: Mapping[str, Evaluation], number: str) -> list[Side]:
    """The slices in which the number has an interval."""
    to_record, to_estimate, to_interval = _NUMBERS[number]
    sides = []
    for value, part in parts.items():
        estimate, interval = (value_at(part, (*to_record, *path)) for path in (to_estimate, to_interval))
        if estimate is not None and interval is not None:
            sides.append(Side(value, estimate, interval))
    return sorted(sides, key=lambda side: -side.estimate)


def _gap(number: str, higher: Side, lower: Side, widening: float) -> SliceGap:
    """Slices share no image, so they count as independent."""
    difference = higher.estimate - lower.estimate
    ends = of_difference([higher.estimate, lower.estimate], [higher.interval, lower.interval], correlation=0)
    low, high = (difference + widening * (end - difference) for end in ends)
    return SliceGap(number, higher, lower, [low, high] if number in _RATES else [max(low, -1.0), min(high, 1.0)])

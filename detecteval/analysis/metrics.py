"""The numbers that models can be compared on, and where an evaluation holds each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from detecteval.analysis.document import value_at
from detecteval.analysis.schema import Interval, Settings

MACRO_AUC = "auc"
FROC = "froc"
OF_BOXES = ("precision", "recall", "f1", "false_alarms", "count_error")
OF_UNITS = ("sensitivity", "specificity")
BESIDE_SUMMARY = (MACRO_AUC, *OF_BOXES, *OF_UNITS, FROC)
_COUNTS_OF_ERRORS = ("false_alarms", "count_error")


class Metric(NamedTuple):
    name: str
    overall: tuple[str, ...]  # its path in an evaluation
    of_class: tuple[str, ...]  # and in the record of a class

    @classmethod
    def named(cls, name: str, settings: Settings) -> "Metric":
        """Any name that is not `BESIDE_SUMMARY` is a key of the summary."""
        if name in (MACRO_AUC, *OF_UNITS):
            return cls(name, ("one_vs_rest", "macro", name), ("one_vs_rest", name))
        if name not in BESIDE_SUMMARY:
            return cls(name, ("summary", name), (name,))
        path: tuple[str, ...] = (FROC, "mean") if name == FROC else ("at_threshold", name)
        if name == "false_alarms":
            path += (f"per_{settings.get('froc_per', 'image')}",)
        return cls(name, path, path)

    @property
    def less_is_better(self) -> bool:
        return self.name in _COUNTS_OF_ERRORS

    @property
    def is_share(self) -> bool:
        return self.name not in _COUNTS_OF_ERRORS

    @property
    def is_at_threshold(self) -> bool:
        return self.name in (*OF_BOXES, *OF_UNITS)

    @property
    def needs_objects(self) -> bool:
        """The others count false calls, which a class without objects has too."""
        return self.name not in (*_COUNTS_OF_ERRORS, "specificity")

    def merit(self, value: float) -> float:
        """Higher is better."""
        return -value if self.less_is_better else value

    def value(self, evaluation: Mapping[str, Any]) -> float | None:
        value: float | None = value_at(evaluation, self.overall)
        return value

    def class_value(self, record: Mapping[str, Any]) -> float | None:
        value: float | None = value_at(record, self.of_class)
        return value

    def interval(self, record: Mapping[str, Any], *, of_class: bool = False) -> Interval | None:
        """For a metric beside the summary, whose section has its own intervals."""
        section, *rest = self.of_class if of_class else self.overall
        interval: Interval | None = value_at(record, (section, "ci", *rest))
        return interval

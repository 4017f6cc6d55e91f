"""Choosing a threshold among the observed scores. Nothing is interpolated."""

from typing import NamedTuple

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.options.values import number, refusal, share

FALSE_ALARMS = "false-alarms"  # it bounds a rate, not a share, and from above
# The statistic that each other rule bounds or, if it takes no bound, maximises.
_STATISTIC = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "precision": "ppv",
    "recall": "sensitivity",
    "youden": "youden",
    "f1": "f1",
}
# The rules that take a bound, and what each maximises within it.
_MAXIMISED_WITHIN_BOUND = {
    "sensitivity": "specificity",
    "specificity": "sensitivity",
    "precision": "sensitivity",
    "recall": "ppv",
}


class Rule(NamedTuple):
    """How to choose a threshold, such as "sensitivity=0.9" or "youden"."""

    name: str
    bound: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Rule":
        name, equals, bound = str(text).lower().partition("=")
        name = name.strip().replace("_", "-")
        if name == FALSE_ALARMS and equals:
            return cls(name, _rate(bound.strip()))
        takes_bound = name in _MAXIMISED_WITHIN_BOUND
        if name not in _STATISTIC or bool(equals) != takes_bound:
            raise InputError(
                f"{spell('at')} is {text!r}. Give sensitivity=X, specificity=X, precision=X, recall=X, "
                f"{FALSE_ALARMS}=X, youden or f1. A fixed threshold is for {spell('threshold')}."
            )
        if takes_bound:
            return cls(name, share("at", bound.strip(), may_be_one=True))
        return cls(name)

    def __str__(self) -> str:
        return self.name if self.bound is None else f"{self.name}={self.bound!r}"

    @property
    def measured_on_boxes(self) -> bool:
        return self.name in ("precision", "recall", "f1", FALSE_ALARMS)

    def choose(self, sweep: Sweep, places: int) -> float | None:
        """Of equally good thresholds, the highest. None where no threshold meets the rule.

        `places` are the images or groups that false alarms are divided by.
        """
        if self.name == FALSE_ALARMS:
            values = sweep.column("sensitivity")
            allowed = sweep.fp / places <= (self.bound or 0)
        else:
            values = sweep.column(_STATISTIC[self.name])
            allowed = ~np.isnan(values) if self.bound is None else values >= self.bound
        candidates = np.flatnonzero(allowed)
        if not candidates.size or not sweep.positives:
            return None
        if self.name in _MAXIMISED_WITHIN_BOUND:
            maximised = sweep.column(_MAXIMISED_WITHIN_BOUND[self.name])
            gains = np.nan_to_num(maximised[candidates])
            candidates = candidates[gains == gains.max()]
        best = candidates[values[candidates].argmax()]
        return float(sweep.thresholds[best])

    def best_reachable(self, sweep: Sweep, places: int) -> float | None:
        """The nearest that any threshold comes to the bound."""
        if self.name == FALSE_ALARMS:
            return int(sweep.fp[0]) / places if sweep.fp.size else None
        if self.bound is None or (self.name == "specificity" and not sweep.negatives):
            return None
        values = sweep.column(_STATISTIC[self.name])
        return float(np.nan_to_num(values).max(initial=0))


def _rate(text: str) -> float:
    rate = number("at", text)
    if rate < 0:
        raise refusal("at", rate, "a rate of false alarms from 0 up")
    return rate

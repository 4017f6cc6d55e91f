"""Choosing a threshold among the observed scores. Nothing is interpolated."""

from typing import NamedTuple

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.options.values import share

# The statistic that each rule bounds or, if it takes no bound, maximises.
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
        name = name.strip()
        takes_bound = name in _MAXIMISED_WITHIN_BOUND
        if name not in _STATISTIC or bool(equals) != takes_bound:
            raise InputError(
                f"{spell('at')} is {text!r}. Give sensitivity=X, specificity=X, precision=X, recall=X, youden or f1."
            )
        if takes_bound:
            return cls(name, share("at", bound.strip(), may_be_one=True))
        return cls(name)

    def __str__(self) -> str:
        return self.name if self.bound is None else f"{self.name}={self.bound!r}"

    @property
    def measured_on_boxes(self) -> bool:
        return self.name in ("precision", "recall", "f1")

    def choose(self, sweep: Sweep) -> float | None:
        """Of equally good thresholds, the highest. None where no threshold meets the rule."""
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

    def best_reachable(self, sweep: Sweep) -> float:
        """The highest value that the rule's statistic has at any threshold."""
        values = sweep.column(_STATISTIC[self.name])
        return float(np.nan_to_num(values).max(initial=0))

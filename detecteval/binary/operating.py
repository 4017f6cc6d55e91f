"""Choosing a threshold among the observed scores. Nothing is interpolated."""

from typing import NamedTuple

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data.problems import InputError
from detecteval.options.values import share

# rule: the statistic that it bounds or maximises, and the one that it then makes the most of
_RULES = {
    "sensitivity": ("sensitivity", "specificity"),
    "specificity": ("specificity", "sensitivity"),
    "precision": ("ppv", "sensitivity"),
    "recall": ("sensitivity", "ppv"),
    "youden": ("youden", None),
    "f1": ("f1", None),
}


class Rule(NamedTuple):
    name: str
    bound: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Rule":
        name, equals, bound = (part.strip() for part in str(text).lower().partition("="))
        if name not in _RULES or bool(equals) != bool(_RULES[name][1]):
            raise InputError(
                f"--at is {text!r}. Give sensitivity=X, specificity=X, precision=X, recall=X, youden or f1."
            )
        return cls(name, share("at", bound, may_be_one=True) if equals else None)

    def __str__(self) -> str:
        return self.name if self.bound is None else f"{self.name}={self.bound!r}"

    @property
    def measured_on_boxes(self) -> bool:
        return self.name in ("precision", "recall", "f1")

    def choose(self, sweep: Sweep) -> float | None:
        """Of equally good thresholds, the highest."""
        own, other = _RULES[self.name]
        values = sweep.column(own)
        fit = np.flatnonzero(~np.isnan(values) if self.bound is None else values >= self.bound)
        if not fit.size or not sweep.positives:
            return None
        if other is not None:
            gains = np.nan_to_num(sweep.column(other)[fit])
            fit = fit[gains == gains.max()]
        return float(sweep.thresholds[fit[values[fit].argmax()]])

    def best_reachable(self, sweep: Sweep) -> float:
        return float(np.nan_to_num(sweep.column(_RULES[self.name][0])).max(initial=0))

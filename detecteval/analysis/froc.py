"""FROC: the share of objects found at fixed rates of false alarms."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.boxes import box_sweep
from detecteval.analysis.schema import Froc, Settings
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Floats, Integers
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED

_ROUNDING_ERROR = 1e-14  # 0.29 * 100 is under 29
_STRIDE = 16  # between the scores that are sampled to find a cut-off


class FrocRules(NamedTuple):
    """Each field is set by the option of its name, after `froc_`."""

    rates: tuple[float, ...] = (0.125, 0.25, 0.5, 1, 2, 4, 8)
    per: str = "image"
    interpolation: str = "step"

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "FrocRules":
        """From a command's options, or from a result's settings."""
        given: dict[str, Any] = {name: options[f"froc_{name}"] for name in cls._fields if options.get(f"froc_{name}")}
        rules = cls(**given)
        return rules._replace(rates=tuple(rules.rates), interpolation=str(rules.interpolation))

    @property
    def names(self) -> list[str]:
        return [f"{rate:g}" for rate in self.rates]

    def settings(self) -> Settings:
        """Those that are not at their defaults."""
        changed = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return {f"froc_{name}": list(value) if name == "rates" else value for name, value in changed.items()}

    def budgets(self, places: Floats) -> Floats:
        """The false alarms that each rate allows, by [rate, resample]."""
        return np.outer(self.rates, places) * (1 + _ROUNDING_ERROR)

    def found(self, tp: Array, fp_above: Array, fp: Array, places: float) -> Floats:
        """The objects found at each rate, on so many images or groups.

        For each score, the arrays count the hits down to it, and the false alarms above it and down to it.
        """
        rates = np.array(self.rates)
        steps_taken = (fp / places).searchsorted(rates, "right")
        tp = np.concatenate([[0.0], tp])
        found: Floats = tp[steps_taken]
        if self.interpolation == "linear":
            within = steps_taken < fp.size
            step = steps_taken[within]
            spare_alarms = np.maximum(rates[within] * places - fp_above[step], 0)
            found[within] += (tp[step + 1] - tp[step]) * spare_alarms / np.maximum(fp[step] - fp_above[step], 1)
        return found


CPM = "CPM"  # LUNA16's competition performance metric: the mean of the FROC under these rules
CPM_RULES = FrocRules(interpolation="linear")


def froc(sweep: Sweep, rules: FrocRules, places: int) -> Froc:
    objects = sweep.positives
    if not objects:
        return {"sensitivity_at": dict.fromkeys(rules.names), "mean": None}
    fp_above = np.concatenate([[0], sweep.fp])[:-1]
    found = rules.found(sweep.tp, fp_above, sweep.fp, places).tolist()
    return {
        "sensitivity_at": {name: count / objects for name, count in zip(rules.names, found, strict=True)},
        "mean": sum(found) / (len(found) * objects),
    }


def pooled_rows(matches: Matches, most_alarms: float) -> Integers:
    """The judged rows of all classes, best first, far enough down to hold that many false alarms."""
    score = matches.ranking.score
    wanted = matches.verdict != IGNORED
    hits_and_ignored = int(np.count_nonzero(matches.verdict))
    enough_rows = int(min(most_alarms, score.size)) + 1 + hits_and_ignored
    # Each class is sorted, so every sampled score but its first stands for a whole stride of scores as high.
    sample = score[::_STRIDE]
    enough_sampled = enough_rows // _STRIDE + 1 + len(matches.classes)
    if enough_sampled < sample.size:
        cut_off = np.partition(sample, -enough_sampled)[-enough_sampled]
        wanted &= score >= cut_off
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(-score[rows])]


def pooled_sweep(matches: Matches, most_alarms: float = np.inf) -> Sweep:
    """All classes under one threshold, at least as far as that many false alarms."""
    objects = int(matches.objects().sum())
    if most_alarms == np.inf:  # with no need for the rows' order, the scores alone are sorted, which is faster
        judged = matches.verdict != IGNORED
        sweep = Sweep.of(matches.verdict[judged] == HIT, matches.ranking.score[judged])
        return dataclasses.replace(sweep, positives=objects)
    rows = pooled_rows(matches, most_alarms)
    return box_sweep(matches.verdict[rows] == HIT, matches.ranking.score[rows], objects)

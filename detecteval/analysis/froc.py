"""FROC: the share of objects found at fixed rates of false alarms."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.boxes import box_sweep
from detecteval.analysis.schema import Froc, Settings
from detecteval.binary.sweep import Sweep, ends_of_ties
from detecteval.data.arrays import Array, Flags, Floats, Integers
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import FALSE, HIT, IGNORED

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


class BoxScores(NamedTuple):
    """The rising scores of the hits and of the false alarms, and how many objects there are to hit."""

    hits: Floats
    alarms: Floats
    objects: int


CPM = "CPM"  # LUNA16's competition performance metric: the mean of the FROC under these rules
CPM_RULES = FrocRules(interpolation="linear")


def froc(boxes: BoxScores, rules: FrocRules, places: int) -> Froc:
    hits, alarms, objects = boxes
    names = rules.names
    if not objects:
        return {"sensitivity_at": dict.fromkeys(names), "mean": None}
    # The curve rises only at the scores of hits, so no other is needed.
    last_of_ties = ends_of_ties(hits[::-1])
    steps = hits[::-1][last_of_ties]
    fp_above = alarms.size - alarms.searchsorted(steps, "right")
    fp = alarms.size - alarms.searchsorted(steps, "left")
    found = rules.found(last_of_ties + 1, fp_above, fp, places).tolist()
    return {
        "sensitivity_at": {name: count / objects for name, count in zip(names, found, strict=True)},
        "mean": sum(found) / (len(found) * objects),
    }


def scores_of_class(matches: Matches, label: int, objects: int) -> BoxScores:
    rows = matches.ranking.rows_of(label)
    verdict = matches.verdict[rows]
    score = matches.ranking.score[rows]
    return BoxScores(score[verdict == HIT][::-1], score[verdict == FALSE][::-1], objects)


def pooled_scores(matches: Matches, most_alarms: float = np.inf) -> BoxScores:
    """All classes under one threshold, at least as far as that many false alarms."""
    is_high = _high_enough(matches, most_alarms)
    hits, alarms = (matches.ranking.score.compress(is_high & (matches.verdict == kind)) for kind in (HIT, FALSE))
    hits.sort()
    alarms.sort()
    return BoxScores(hits, alarms, int(matches.objects().sum()))


def pooled_rows(matches: Matches, most_alarms: float) -> Integers:
    """The judged rows of all classes, best first, far enough down to hold that many false alarms."""
    rows = np.flatnonzero(_high_enough(matches, most_alarms) & (matches.verdict != IGNORED))
    return rows[np.argsort(-matches.ranking.score[rows])]


def _high_enough(matches: Matches, most_alarms: float) -> Flags:
    """The rows down to a score at which all classes together have more than that many false alarms, if they do."""
    score = matches.ranking.score
    hits_and_ignored = int(np.count_nonzero(matches.verdict))
    enough_rows = int(min(most_alarms, score.size)) + 1 + hits_and_ignored
    # Each class is sorted, so every sampled score but its first stands for a whole stride of scores as high.
    sample = score[::_STRIDE]
    enough_sampled = enough_rows // _STRIDE + 1 + len(matches.classes)
    if enough_sampled >= sample.size:
        return np.ones(score.size, bool)
    return np.asarray(score >= np.partition(sample, -enough_sampled)[-enough_sampled])


def pooled_sweep(matches: Matches, most_alarms: float = np.inf) -> Sweep:
    """All classes under one threshold, at least as far as that many false alarms."""
    objects = int(matches.objects().sum())
    if most_alarms == np.inf:  # with no need for the rows' order, the scores alone are sorted, which is faster
        judged = matches.verdict != IGNORED
        sweep = Sweep.of(matches.verdict[judged] == HIT, matches.ranking.score[judged])
        return dataclasses.replace(sweep, positives=objects)
    rows = pooled_rows(matches, most_alarms)
    return box_sweep(matches.verdict[rows] == HIT, matches.ranking.score[rows], objects)

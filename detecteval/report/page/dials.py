"""A dial holds a class's numbers at each stop of its slider, so that the page's script only looks them up."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.errors import KINDS, MISSED
from detecteval.analysis.evidence import Evidence
from detecteval.binary.confusion import statistic_column
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Floats
from detecteval.report.page.stops import shortened, stops_of, with_chosen
from detecteval.report.views.base import View

UNIT_STATISTICS = ("sensitivity", "specificity", "ppv", "npv", "accuracy", "f1", "lr_positive", "lr_negative")
_BOX_COUNTS = ("threshold", "box_tp", "box_fp", "box_fn")
_DECIMALS = 3
_MANY_DECIMALS_UNDER = 100


class Dial(NamedTuple):
    columns: Columns  # with `threshold`, which rises
    chosen: float | None  # the result's threshold, which is one of the stops
    chosen_as_shown: float | None  # with fewer digits, and the same counts

    def packed(self) -> dict[str, object]:
        columns = {
            key: column if key == "threshold" else _as_shown(column)
            for key, column in self.columns.items()
            if not key.startswith("false_alarms")
        }
        return {"columns": columns, "chosen": self.chosen, "chosenAsShown": self.chosen_as_shown}

    def levels(self, scores: Floats) -> Array:
        """How many of the stops each score reaches."""
        return self.columns["threshold"].searchsorted(scores, "right")


def _as_shown(column: Array) -> Array:
    """Statistics with just the digits that `figure` gives them, which take a fraction of the room."""
    if column.dtype.kind != "f":
        return column
    shown = np.where(column < _MANY_DECIMALS_UNDER, column.round(_DECIMALS), column)
    with np.errstate(invalid="ignore"):  # NumPy and Python may round a near half differently
        near_half = np.flatnonzero(abs(column * 10**_DECIMALS % 1 - 0.5) < 1e-6)
    shown[near_half] = [round(value, _DECIMALS) for value in column[near_half].tolist()]
    return shown.astype(np.float32)


def pooled_dial(view: View, curves: Curves) -> Dial | None:
    """For a detector. Its stops are those of every class too."""
    sweep = curves.box_sweep(None)
    if sweep is None:
        return None
    chosen = view.box_threshold(None)
    columns = curves.confidence_table(None, with_chosen(stops_of(sweep), chosen))
    return Dial(columns, chosen, shortened(chosen, _sweeps(curves, view.listed_names())))


def class_dials(view: View, curves: Curves, pooled: Dial | None, in_full: Collection[str]) -> dict[str, Dial]:
    """Those that are not `in_full` have only what the pooled counts need."""
    thresholds = view.thresholds()
    dials = {}
    for name in view.listed_names() if thresholds else ():
        stops = pooled.columns["threshold"] if pooled else stops_of(curves.sweep(name))
        stops = with_chosen(stops, thresholds[name])
        columns = curves.confidence_table(name, stops) if pooled else {"threshold": stops}
        if name in in_full:
            columns |= _unit_columns(curves, name, stops)
        elif pooled:
            columns = {key: columns[key] for key in _BOX_COUNTS}
        dials[name] = Dial(columns, thresholds[name], shortened(thresholds[name], _sweeps(curves, [name])))
    return dials


def _sweeps(curves: Curves, names: Iterable[str]) -> Iterator[Sweep | None]:
    """Of the boxes and of the units, made only if they are needed."""
    for name in names:
        yield curves.box_sweep(name)
        yield curves.sweep(name)


def _unit_columns(curves: Curves, name: str, stops: Floats) -> Columns:
    counts = curves.sweep(name).at_each(stops)
    return counts._asdict() | {key: statistic_column(key, counts) for key in (*UNIT_STATISTICS, "fpr")}


def with_kinds_of_error(dials: dict[str, Dial], evidence: Evidence) -> dict[str, Dial]:
    """With the false alarms of each kind, which the page could not count where it lacks some predictions."""
    (predicted,) = evidence.models.values()
    starts = predicted.label.searchsorted(np.arange(len(evidence.classes) + 1))
    extended = {}
    for label, name in enumerate(evidence.classes):
        if name in dials:
            rows = slice(starts[label], starts[label + 1])
            scores, kinds = predicted.score[rows], predicted.kind[rows]
            stops = dials[name].columns["threshold"]
            counts = {KINDS[kind]: (-scores[kinds == kind]).searchsorted(-stops, "right") for kind in range(MISSED)}
            extended[name] = dials[name]._replace(columns=dials[name].columns | counts)
    return extended

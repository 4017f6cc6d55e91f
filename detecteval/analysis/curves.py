"""The curves behind a result, which are too long for its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from detecteval.analysis.boxes import cumulative_steps, judged_boxes
from detecteval.analysis.units import DetectionUnits, Units
from detecteval.binary.confusion import FRACTIONS
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array
from detecteval.data.problems import InputError
from detecteval.detection.matches import Matches

Columns = dict[str, Array]


class Curves:
    """A result without curves, and the base of those that have some."""

    def sweep(self, name: str) -> Sweep:
        raise InputError("This result has no scored negatives, so it has no ROC curve. Use evaluate or classify.")

    def precision_recall(self, name: str) -> Columns:
        raise InputError("This result has no scores, so it has no curves. Use evaluate, classify or ranked.")

    def froc(self, name: str) -> Columns:
        raise InputError("This result has no images, so it has no FROC curve. Use evaluate.")

    def roc(self, name: str) -> Columns:
        return dict(zip(("threshold", "fpr", "sensitivity"), self.sweep(name).roc_points(), strict=True))

    def threshold_table(self, name: str) -> Columns:
        sweep = self.sweep(name)
        first = ["sensitivity", "specificity", "ppv", "npv", "f1"]
        names = first + [name for name in FRACTIONS if name not in (*first, "prevalence")]
        return {"threshold": sweep.thresholds, **sweep.counts._asdict(), **{name: sweep.column(name) for name in names}}


@dataclass(frozen=True, eq=False)
class UnitCurves(Curves):
    units: Units

    def sweep(self, name: str) -> Sweep:
        return self.units.sweep(self.units.names.index(name))

    def precision_recall(self, name: str) -> Columns:
        sweep = self.sweep(name)
        rates = {"precision": sweep.column("ppv"), "recall": sweep.column("sensitivity")}
        return {"threshold": sweep.thresholds, "tp": sweep.tp, "fp": sweep.fp, **rates}


@dataclass(frozen=True, eq=False)
class DetectionCurves(UnitCurves):
    units: DetectionUnits
    matches: Matches

    def precision_recall(self, name: str) -> Columns:
        label = self.units.names.index(name)
        return cumulative_steps(*judged_boxes(self.matches, label), self.units.objects(label))

    def froc(self, name: str) -> Columns:
        sweep = self.units.finest_sweep(self.units.names.index(name))
        rate = sweep.fp / len(self.matches.images)
        return {"threshold": sweep.thresholds, "fp_per_image": rate, "sensitivity": sweep.column("sensitivity")}


@dataclass(frozen=True, eq=False)
class RankedCurves(Curves):
    classes: Mapping[str, Mapping[str, Any]]

    def precision_recall(self, name: str) -> Columns:
        record = self.classes[name]
        return cumulative_steps(np.array(record["correct"], bool), np.array(record["confidence"]), record["objects"])


Corners = dict[str, tuple[Columns, Columns]]


def corners_of(matches: Matches, units: DetectionUnits) -> Corners:
    """Each class's PR and ROC curve, cut down to the points at which it turns."""
    found = {}
    curves = DetectionCurves(units, matches)
    for name in units.names:
        steps, roc = curves.precision_recall(name), curves.roc(name)
        turns = np.ones(roc["fpr"].size, bool)
        turns[1:-1] = roc["sensitivity"][2:] != roc["sensitivity"][:-2]
        hits = np.flatnonzero(steps["correct"])
        kept = {key: steps[key][hits] for key in ("confidence", "precision", "recall", "envelope")}
        found[name] = kept, {key: column[turns] for key, column in roc.items()}
    return found


@dataclass(frozen=True, eq=False)
class ModelCurves(Curves):
    models: Mapping[str, Corners]

    def sweep(self, name: str) -> Sweep:
        raise InputError("A comparison keeps only the corners of its curves. Use evaluate on the one model.")

    def precision_recall(self, name: str) -> Columns:
        return self._stacked(name, 0)

    def roc(self, name: str) -> Columns:
        return self._stacked(name, 1)

    def _stacked(self, name: str, kind: int) -> Columns:
        parts = [corners[name][kind] for corners in self.models.values()]
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        return {"model": np.repeat(list(self.models), [next(iter(part.values())).size for part in parts]), **columns}

"""The curves of a comparison, cut down so that many models take little memory."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from detecteval.analysis.curves import NO_CURVES, Columns, Curves
from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.document import Document
from detecteval.analysis.evidence import Evidence
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import stacked_tables
from detecteval.data.problems import InputError

Corners = dict[str, tuple[Columns, Columns]]  # by class: the PR curve and the ROC curve
FrocCorners = dict[str | None, Columns]  # by class, and pooled
_BEYOND_LAST_RATE = 2  # as far as a figure shows
_PRECISION_RECALL = 0
_ROC = 1
_ONLY_CORNERS = "A comparison keeps only the corners of its curves. Use evaluate on the one model."


def corners_of(curves: DetectionCurves) -> Corners:
    """Each class's PR and ROC curve, cut down to the points at which it turns."""
    if curves.plan.unscored:
        return {}
    return {
        name: (_precision_recall_corners(curves.precision_recall(name)), _roc_corners(curves.roc(name)))
        for name in curves.units.names
    }


def froc_corners_of(curves: DetectionCurves) -> FrocCorners:
    if curves.plan.unscored:
        return {}
    rules = curves.plan.froc
    most_alarms = _BEYOND_LAST_RATE * rules.rates[-1] * curves.units.places(rules.per)
    return {name: _roc_corners(curves.froc(name, most_alarms)) for name in (None, *curves.units.names)}


def _precision_recall_corners(steps: Columns) -> Columns:
    hits = np.flatnonzero(steps["correct"])
    return {key: steps[key][hits] for key in ("confidence", "precision", "recall", "envelope")}


def _roc_corners(roc: Columns) -> Columns:
    """Leaves out the points within a level stretch."""
    sensitivity = roc["sensitivity"]
    turns = np.ones(sensitivity.size, bool)
    turns[1:-1] = sensitivity[2:] != sensitivity[:-2]
    return {key: column[turns] for key, column in roc.items()}


@dataclass(frozen=True, eq=False)
class ModelCurves(Curves):
    models: Mapping[str, Corners]
    frocs: Mapping[str, FrocCorners] | None = None  # released pickles have none of these
    changes: Columns | None = None  # the objects that each model gained and lost
    boxes: Evidence | None = None

    def evidence(self, document: Document) -> Evidence | None:
        return self.boxes

    def precision_recall_of_model(self, model: str, name: str | None) -> Columns:
        return self.models[model][str(name)][_PRECISION_RECALL]

    def roc_of_model(self, model: str, name: str | None) -> Columns:
        return self.models[model][str(name)][_ROC]

    def long_tables(self, document: Document) -> dict[str, Columns]:
        return {} if self.changes is None else {"changes": self.changes}

    def sweep(self, name: str) -> Sweep:
        raise InputError(_ONLY_CORNERS)

    def precision_recall(self, name: str) -> Columns:
        return self._of_kind(name, _PRECISION_RECALL)

    def roc(self, name: str) -> Columns:
        return self._of_kind(name, _ROC)

    def froc(self, name: str | None) -> Columns:
        if self.frocs is None:
            raise InputError(_ONLY_CORNERS)
        return _stacked({model: corners[name] for model, corners in self.frocs.items() if corners})

    def _of_kind(self, name: str, kind: int) -> Columns:
        return _stacked({model: corners[name][kind] for model, corners in self.models.items() if corners})


def _stacked(curves: Mapping[str, Columns]) -> Columns:
    """Every model's curve in one table."""
    if not curves:
        raise InputError(NO_CURVES)
    lengths = [next(iter(curve.values())).size for curve in curves.values()]
    return {"model": np.repeat(list(curves), lengths), **stacked_tables(list(curves.values()))}

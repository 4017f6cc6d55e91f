"""The curves of a comparison, cut down so that many models take little memory."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.binary.sweep import Sweep
from detecteval.data.problems import InputError

Corners = dict[str, tuple[Columns, Columns]]  # by class: the PR curve and the ROC curve
_PRECISION_RECALL = 0
_ROC = 1


def corners_of(curves: DetectionCurves) -> Corners:
    """Each class's PR and ROC curve, cut down to the points at which it turns."""
    return {
        name: (_precision_recall_corners(curves.precision_recall(name)), _roc_corners(curves.roc(name)))
        for name in curves.units.names
    }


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

    def sweep(self, name: str) -> Sweep:
        raise InputError("A comparison keeps only the corners of its curves. Use evaluate on the one model.")

    def precision_recall(self, name: str) -> Columns:
        return self._stacked(name, _PRECISION_RECALL)

    def roc(self, name: str) -> Columns:
        return self._stacked(name, _ROC)

    def _stacked(self, name: str, kind: int) -> Columns:
        """Every model's curve of one class, in one table."""
        curves = [corners[name][kind] for corners in self.models.values()]
        keys = list(curves[0])
        lengths = [curve[keys[0]].size for curve in curves]
        table = {"model": np.repeat(list(self.models), lengths)}
        for key in keys:
            table[key] = np.concatenate([curve[key] for curve in curves])
        return table

"""The curves of a comparison, cut down so that many models take little memory."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.binary.sweep import Sweep
from detecteval.data.problems import InputError

Corners = dict[str, tuple[Columns, Columns]]


def corners_of(curves: DetectionCurves) -> Corners:
    """Each class's PR and ROC curve, cut down to the points at which it turns."""
    found = {}
    for name in curves.units.names:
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

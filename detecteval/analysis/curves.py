"""The curves behind a result, which are too long for its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from detecteval.analysis.boxes import cumulative_steps, judged_boxes
from detecteval.analysis.units import ImageUnits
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

    def roc(self, name: str) -> Columns:
        return dict(zip(("threshold", "fpr", "sensitivity"), self.sweep(name).roc_points(), strict=True))


@dataclass(frozen=True, eq=False)
class DetectionCurves(Curves):
    matches: Matches
    units: ImageUnits

    def sweep(self, name: str) -> Sweep:
        return self.units.sweep(self.matches.classes.index(name))

    def precision_recall(self, name: str) -> Columns:
        label = self.matches.classes.index(name)
        return cumulative_steps(*judged_boxes(self.matches, label), int(self.matches.objects()[label]))


@dataclass(frozen=True, eq=False)
class RankedCurves(Curves):
    classes: Mapping[str, Mapping[str, Array]]

    def precision_recall(self, name: str) -> Columns:
        record = self.classes[name]
        return cumulative_steps(
            np.array(record["correct"], bool), np.array(record["confidence"]), int(record["objects"])
        )

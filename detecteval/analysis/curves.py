"""The curves behind a result, which are too long for its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from detecteval.analysis.boxes import cumulative_steps
from detecteval.analysis.document import Document
from detecteval.analysis.units import Units
from detecteval.binary.calibration import calibration
from detecteval.binary.confusion import FRACTIONS
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array
from detecteval.data.problems import InputError

if TYPE_CHECKING:
    from detecteval.analysis.diagnosis import Diagnosis

Columns = dict[str, Array]


class Curves:
    """A result without curves, and the base of those that have some."""

    def sweep(self, name: str) -> Sweep:
        raise InputError("This result has no scored negatives, so it has no ROC curve. Use evaluate or classify.")

    def precision_recall(self, name: str) -> Columns:
        raise InputError("This result has no scores, so it has no curves. Use evaluate, classify or ranked.")

    def froc(self, name: str) -> Columns:
        raise InputError("This result has no images, so it has no FROC curve. Use evaluate.")

    def box_sweep(self, name: str) -> Sweep | None:
        return None

    def explained(self, document: Document) -> Document:
        """The document with all the error analysis that its result allows."""
        return document

    def for_report(self, document: Document) -> Document:
        return self.explained(document)

    def diagnosis(self, document: Document) -> "Diagnosis":
        raise InputError("This result has no boxes whose errors could be analysed. Use evaluate.")

    def long_tables(self, document: Document) -> dict[str, Columns]:
        return {}

    def worst_boxes(self, document: Document, name: str, most: int) -> list[Document]:
        return []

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

    def explained(self, document: Document) -> Document:
        key = "scores" if "scores" in document else "classes"
        records = {
            name: record | {"calibration": calibration(self.units.finest_sweep(label))}
            for label, (name, record) in enumerate(document[key].items())
        }
        return document | {key: records}


@dataclass(frozen=True, eq=False)
class RankedCurves(Curves):
    classes: Mapping[str, Mapping[str, Any]]

    def precision_recall(self, name: str) -> Columns:
        record = self.classes[name]
        return cumulative_steps(np.array(record["correct"], bool), np.array(record["confidence"]), record["objects"])

"""The curves behind a result, which are too long for its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from detecteval.analysis.boxes import cumulative_steps
from detecteval.analysis.document import Document, positive_label
from detecteval.analysis.schema import RankedClass
from detecteval.analysis.units import Units
from detecteval.binary.confusion import FRACTIONS
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Floats
from detecteval.data.problems import InputError

if TYPE_CHECKING:
    from detecteval.analysis.diagnosis import Diagnosis
    from detecteval.analysis.evidence import Evidence
    from detecteval.analysis.suspects import Suspects

Columns = dict[str, Array]
NO_CURVES = "Predictions without scores have one operating point, and no curves. Their counts are in per_class."
_NO_LABELS = "This result has no boxes of one model to hold the labels against. Use evaluate."

_MAIN_STATISTICS = ("sensitivity", "specificity", "ppv", "npv", "f1")
# The prevalence is left out, since it is the same at every threshold.
_OTHER_STATISTICS = tuple(name for name in FRACTIONS if name not in (*_MAIN_STATISTICS, "prevalence"))


class Curves:
    """A result without curves, and the base of those that have some."""

    def sweep(self, name: str) -> Sweep:
        raise InputError("This result has no scored negatives, so it has no ROC curve. Use evaluate or classify.")

    def precision_recall(self, name: str) -> Columns:
        raise InputError("This result has no scores, so it has no curves. Use evaluate, classify or ranked.")

    def froc(self, name: str | None) -> Columns:
        """Here and below, a name of None stands for all classes pooled."""
        raise InputError("This result has no images, so it has no FROC curve. Use evaluate.")

    def box_sweep(self, name: str | None) -> Sweep | None:
        """For a result that has one model's scored boxes."""
        return None

    def confidence_table(self, name: str | None, thresholds: Floats | None = None) -> Columns:
        """At these thresholds, or at every score."""
        raise InputError("This table needs one model's boxes. Use evaluate.")

    def places(self) -> dict[str, int]:
        """How many images, and groups if there are any, one model's false alarms are spread over."""
        return {}

    def explained(self, document: Document) -> Document:
        """The document with all the error analysis that its result allows."""
        return document

    def for_report(self, document: Document) -> Document:
        """The document with all that a report shows."""
        return self.explained(document)

    def remembering(self) -> "Curves":
        """The same curves, for a caller that asks for each many times. A result itself should not grow by them."""
        return self

    def diagnosis(self, document: Document) -> "Diagnosis":
        raise InputError("This result has no boxes whose errors could be analysed. Use evaluate.")

    def label_suspects(self) -> "Suspects":
        raise InputError(_NO_LABELS)

    def label_suspect_table(self) -> Columns:
        raise InputError(_NO_LABELS)

    def long_tables(self, document: Document) -> dict[str, Columns]:
        """The tables that a report exports but that are too long for the JSON, by name."""
        return {}

    def evidence(self, document: Document) -> "Evidence | None":
        """For a result that knows the outcome of each box."""
        return None

    def precision_recall_of_model(self, model: str, name: str | None) -> Columns:
        """Of one of several models that share a figure. Here, the models are the columns of scores."""
        return self.precision_recall(model)

    def roc_of_model(self, model: str, name: str | None) -> Columns:
        return self.roc(model)

    def roc(self, name: str) -> Columns:
        thresholds, fpr, sensitivity = self.sweep(name).roc_points()
        return {"threshold": thresholds, "fpr": fpr, "sensitivity": sensitivity}

    def threshold_table(self, name: str) -> Columns:
        sweep = self.sweep(name)
        statistics = {statistic: sweep.column(statistic) for statistic in (*_MAIN_STATISTICS, *_OTHER_STATISTICS)}
        return {"threshold": sweep.thresholds, **sweep.counts._asdict(), **statistics}


@dataclass(frozen=True, eq=False, repr=False)
class UnitCurves(Curves):
    """The curves of `classify`, and the base of those of `evaluate`."""

    units: Units

    def sweep(self, name: str) -> Sweep:
        return self.units.sweep(self.units.names.index(name))

    def precision_recall(self, name: str) -> Columns:
        sweep = self.sweep(name)
        return {
            "threshold": sweep.thresholds,
            "tp": sweep.tp,
            "fp": sweep.fp,
            "precision": sweep.column("ppv"),
            "recall": sweep.column("sensitivity"),
        }

    def explained(self, document: Document) -> Document:
        """A classifier has no boxes, so all that it gains is each column's calibration."""
        from detecteval.binary.calibration import calibration

        section = "classes" if positive_label(document) is None else "scores"
        records = {}
        for label, (name, record) in enumerate(document[section].items()):
            records[name] = record | {"calibration": calibration(self.units.finest_sweep(label))}
        return document | {section: records}


@dataclass(frozen=True, eq=False, repr=False)
class RankedCurves(Curves):
    """The curves of `ranked`, whose JSON has every step."""

    classes: Mapping[str, RankedClass]

    def precision_recall(self, name: str) -> Columns:
        record = self.classes[name]
        hit = np.array(record["correct"], bool)
        return cumulative_steps(hit, np.array(record["confidence"]), record["objects"])

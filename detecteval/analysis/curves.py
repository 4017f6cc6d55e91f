"""The curves behind a result, which are too long for its JSON."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from detecteval.analysis.boxes import cumulative_steps, judged_boxes
from detecteval.analysis.document import Document, new_document
from detecteval.analysis.evaluation import describe_evaluation
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import DEFAULT_RESAMPLES, Plan
from detecteval.analysis.units import DetectionUnits, Units
from detecteval.binary.calibration import calibration
from detecteval.binary.confusion import FRACTIONS
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array
from detecteval.data.problems import InputError
from detecteval.detection.matches import Matches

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
class DetectionCurves(UnitCurves):
    units: DetectionUnits
    matched: Matched
    plan: Plan

    @property
    def matches(self) -> Matches:
        return self.matched.matches

    def box_sweep(self, name: str) -> Sweep:
        return self.units.finest_sweep(self.units.names.index(name))

    def diagnosis(self, document: Document) -> "Diagnosis":
        from detecteval.analysis.diagnosis import Diagnosis

        if "_diagnosis" not in vars(self):  # a result's thresholds never change, so one serves every call
            vars(self)["_diagnosis"] = Diagnosis(self.matched, document)
        diagnosis: Diagnosis = vars(self)["_diagnosis"]
        return diagnosis

    def explained(self, document: Document) -> Document:
        return document if "errors" in document else self.diagnosis(document).added_to(document, self.units)

    def for_report(self, document: Document) -> Document:
        """A reader should not get AP without its interval, whether or not the caller asked."""
        if "ci" not in document:
            plan = dataclasses.replace(self.plan, bootstrap=DEFAULT_RESAMPLES, target=None)
            resampled = describe_evaluation(self.matched, self.units, plan, only_ap=True)
            settings = resampled["settings"] | {"target": self.plan.target}
            signed = new_document("evaluate", settings, [])["signature"]
            document = (
                {key: value for key, value in document.items() if key != "errors"}
                | resampled
                | {"settings": settings, "signature": signed}
            )
        return self.explained(document) if self.matched.can_cross else document

    def long_tables(self, document: Document) -> dict[str, Columns]:
        if not self.matched.can_cross:
            return {}
        outcomes = self.diagnosis(document).outcomes()
        rows = np.flatnonzero(outcomes["at_threshold"] | (outcomes["kind"] == "object"))
        called = {"row": rows} | {key: column[rows] for key, column in outcomes.items()}
        return {"outcomes": called, "worst-images": self.diagnosis(document).worst_images()}

    def worst_boxes(self, document: Document, name: str, most: int) -> list[Document]:
        return (
            self.diagnosis(document).worst_boxes(self.units.names.index(name), most) if self.matched.can_cross else []
        )

    def precision_recall(self, name: str) -> Columns:
        label = self.units.names.index(name)
        return cumulative_steps(*judged_boxes(self.matches, label), self.units.objects(label))

    def froc(self, name: str) -> Columns:
        sweep = self.box_sweep(name)
        rate = sweep.fp / len(self.matches.images)
        return {"threshold": sweep.thresholds, "fp_per_image": rate, "sensitivity": sweep.column("sensitivity")}


@dataclass(frozen=True, eq=False)
class RankedCurves(Curves):
    classes: Mapping[str, Mapping[str, Any]]

    def precision_recall(self, name: str) -> Columns:
        record = self.classes[name]
        return cumulative_steps(np.array(record["correct"], bool), np.array(record["confidence"]), record["objects"])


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

"""What lies behind the result of `evaluate`: curves, and the error analysis on request."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from detecteval.analysis.boxes import cumulative_steps, judged_boxes
from detecteval.analysis.curves import Columns, UnitCurves
from detecteval.analysis.document import Document, new_document
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import DEFAULT_RESAMPLES, Plan
from detecteval.analysis.results.evaluation import describe_evaluation
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.sweep import Sweep
from detecteval.detection.matches import Matches

if TYPE_CHECKING:
    from detecteval.analysis.diagnosis import Diagnosis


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
            settings = resampled["settings"] | {"target": self.plan.target, "bootstrap_of": "AP"}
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

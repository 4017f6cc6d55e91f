"""What lies behind the result of `evaluate`: curves, and the error analysis on request."""

import copy
import dataclasses
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from detecteval.analysis.boxes import BOX_STATISTICS, cumulative_steps, judged_boxes
from detecteval.analysis.curves import NO_CURVES, Columns, UnitCurves
from detecteval.analysis.document import Document
from detecteval.analysis.froc import pooled_sweep
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import DEFAULT_RESAMPLES, Plan
from detecteval.analysis.results.evaluation import describe_estimates, with_intervals
from detecteval.analysis.schema import EvaluateDocument
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.confusion import statistic_column
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Floats
from detecteval.data.problems import InputError
from detecteval.detection.matches import Matches
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.background import meanwhile

if TYPE_CHECKING:  # most runs need no error analysis, and so do not load it
    from detecteval.analysis.diagnosis import Diagnosis
    from detecteval.analysis.evidence import Attributes, Evidence
    from detecteval.analysis.suspects import Suspects

# For a report without `bootstrap`. Intervals use only the resamples' moments, and their coverage is measured with 256.
_MANY_PREDICTIONS = 200_000
_RESAMPLES_OF_MANY = 256


@dataclass(frozen=True, eq=False, repr=False)
class DetectionCurves(UnitCurves):
    """The curves of `evaluate`."""

    units: DetectionUnits
    matched: Matched
    plan: Plan
    attributes: "Attributes | None" = None  # those of the slices; released pickles have none

    @property
    def matches(self) -> Matches:
        return self.matched.matches

    def sweep(self, name: str) -> Sweep:
        self._require_scores()
        return super().sweep(name)

    def box_sweep(self, name: str | None) -> Sweep | None:
        return None if self.plan.unscored else self._boxes(name, np.inf)

    def precision_recall(self, name: str) -> Columns:
        self._require_scores()
        label = self.units.names.index(name)
        hit, score = judged_boxes(self.matches, label)
        return cumulative_steps(hit, score, self.units.objects(label))

    def froc(self, name: str | None, most_alarms: float = np.inf) -> Columns:
        """The pooled curve may end once it has `most_alarms`."""
        sweep = self._boxes(name, most_alarms)
        rates = {f"fp_per_{place}": sweep.fp / count for place, count in self.places().items()}
        return {"threshold": sweep.thresholds, **rates, "sensitivity": sweep.column("sensitivity")}

    def confidence_table(self, name: str | None, thresholds: Floats | None = None) -> Columns:
        sweep = self._boxes(name, np.inf)
        thresholds = sweep.thresholds if thresholds is None else thresholds
        counts = sweep.at_each(thresholds)
        return {
            "threshold": thresholds,
            "box_tp": counts.tp,
            "box_fp": counts.fp,
            "box_fn": counts.fn,
            **{f"box_{key}": statistic_column(statistic, counts) for key, statistic in BOX_STATISTICS.items()},
            **{f"false_alarms_per_{place}": counts.fp / count for place, count in self.places().items()},
        }

    def _boxes(self, name: str | None, most_alarms: float) -> Sweep:
        self._require_scores()
        if name is None:
            return pooled_sweep(self.matches, most_alarms)
        return self.units.finest_sweep(self.units.names.index(name))

    def places(self) -> dict[str, int]:
        names = ["image"] if self.matches.images.groups is None else ["image", "group"]
        return {name: self.units.places(name) for name in names}

    def _require_scores(self) -> None:
        if self.plan.unscored:
            raise InputError(NO_CURVES)

    def diagnosis(self, document: Document) -> "Diagnosis":
        from detecteval.analysis.diagnosis import Diagnosis

        remembered = vars(self)  # the attributes themselves are frozen
        if "_diagnosis" not in remembered:  # a result's thresholds never change, so one serves every call
            remembered["_diagnosis"] = Diagnosis(self.matched, self._overlaps, _typed(document))
        diagnosis: Diagnosis = remembered["_diagnosis"]
        return diagnosis

    def label_suspects(self) -> "Suspects":
        return self._suspects

    def label_suspect_table(self) -> Columns:
        return self._suspects.table(self.matched)

    @cached_property
    def _suspects(self) -> "Suspects":
        from detecteval.analysis.suspects import find_suspects

        return find_suspects(self.matched, self._overlaps)

    @cached_property
    def _overlaps(self) -> Overlaps:
        return self.matched.cross_class_overlaps()

    def explained(self, document: Document) -> Document:
        is_explained = "errors" in document
        if is_explained:
            return document
        return dict(self.diagnosis(document).added_to(_typed(document), self.units))

    def for_report(self, document: Document) -> Document:
        """A reader should not get AP without its interval, whether or not the caller asked."""
        if not self.matched.can_cross:
            return self._with_intervals(document)
        # The report will ask for these. NumPy does most of their work, so they can use another core.
        with meanwhile([self.label_suspects, lambda: self.box_sweep(None)]) as wait:
            document = self._with_intervals(document)
            wait()
        return self.explained(document)

    def _with_intervals(self, document: Document) -> Document:
        if self.plan.bootstrap:
            return document
        is_large = len(self.matches.ranking) > _MANY_PREDICTIONS
        by_default = _RESAMPLES_OF_MANY if is_large else DEFAULT_RESAMPLES
        # Nested units and slices have been resampled already, and a result states one number for all.
        plan = dataclasses.replace(self.plan, bootstrap=document["settings"]["bootstrap"] or by_default)
        is_released = "at_threshold" not in document
        if is_released:  # it lacks sections that get intervals, so it is described anew
            unexplained = {key: value for key, value in document.items() if key != "errors"}
            document = {**unexplained, **describe_estimates(self.matched, self.units, plan)}
        return dict(with_intervals(_typed(document), self.matched, self.units, plan))

    def remembering(self) -> "DetectionCurves":
        twin = copy.copy(self)
        for method in (self.sweep, self._boxes, self.label_suspect_table):
            vars(twin)[method.__name__] = cache(method)
        return twin

    def long_tables(self, document: Document) -> dict[str, Columns]:
        if not self.matched.can_cross:
            return {}
        diagnosis = self.diagnosis(document)
        return {
            "outcomes": diagnosis.outcomes().at_threshold(),
            "worst-images": diagnosis.worst_images(),
            "label-suspects": self.label_suspect_table(),
        }

    def evidence(self, document: Document) -> "Evidence | None":
        if not self.matched.can_cross:
            return None
        return self.diagnosis(document).evidence(self.units, self.attributes or {})


def _typed(document: Document) -> EvaluateDocument:
    """These curves go with the result of `evaluate` alone."""
    return cast(EvaluateDocument, document)

"""The error analysis of one evaluation, at each class's threshold: as JSON and as long tables."""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from detecteval.analysis.ap_split import PARTS, never_found, split_ap
from detecteval.analysis.calls import Calls
from detecteval.analysis.class_confusion import confusion_matrix
from detecteval.analysis.errors import KINDS, KINDS_OF_OBJECTS, MISSED, find_errors
from detecteval.analysis.evidence import Attributes, Evidence, confusable_pairs, evidence_of_model
from detecteval.analysis.froc import pooled_sweep
from detecteval.analysis.matched import Matched
from detecteval.analysis.outcomes import Outcomes
from detecteval.analysis.repairs import ap_lost
from detecteval.analysis.schema import (
    Calibration,
    ConfusionMatrix,
    DetectionClass,
    ErrorBreakdown,
    EvaluateDocument,
    WorstImage,
)
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.calibration import calibration
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Flags, Floats, Indices, Integers, defined, mean_of_defined, positions_among
from detecteval.data.progress import announce
from detecteval.detection.closeness import Closeness
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import FALSE

_WORST_IMAGES = 20


class Diagnosis:
    def __init__(self, matched: Matched, overlaps: Overlaps, document: EvaluateDocument) -> None:
        announce("Sorting out the errors")
        matches = matched.matches
        self._matched = matched
        self._matches = matches
        self._overlaps = overlaps
        self._errors = find_errors(matches, self._overlaps)

        # Per class: whether it has a threshold. One without has no calls, and no misses either.
        calls = Calls.of(document, matches)
        self._set = calls.has_threshold

        # Per row: its class, whether it passes the threshold, and whether it is then a false alarm.
        self._label = matches.ranking.label
        self._called = calls.called
        self._false = self._called & (matches.verdict == FALSE)

        # Per object, at the threshold.
        self._found = calls.found
        self._missed = calls.missed & self._set[matches.object_label]

    # The JSON

    def added_to(self, document: EvaluateDocument, units: DetectionUnits) -> EvaluateDocument:
        """A copy with the errors and the calibration, overall and per class."""
        ap, lost = ap_lost(self._matches, self._errors)
        shown_ap = np.array([record["AP"] for record in document["classes"].values()], float)
        split = split_ap(self._matches, self._errors, shown_ap, ap)
        if self._matches.protocol.unscored:
            ap, lost, split = (np.full_like(own, np.nan) for own in (ap, lost, split))
        breakdown = _Breakdown(ap, lost, split, self._error_counts(), never_found(self._matches, self._errors))
        classes: dict[str, DetectionClass] = {}
        for label, (name, record) in enumerate(document["classes"].items()):
            classes[name] = record.copy()
            classes[name]["errors"] = breakdown.of_class(label).record()
            classes[name]["calibration"] = self._calibration(units.finest_sweep(label))

        explained = document.copy()
        explained["classes"] = classes
        explained["errors"] = {
            "iou": Closeness.of(self._matches.protocol.settings()).lowest,
            **breakdown.overall().record(),
            "confusion": self._confusion(),
            "worst_images": self._worst_image_records(),
        }
        explained["calibration"] = self._calibration(pooled_sweep(self._matches))
        return explained

    def _calibration(self, boxes: Sweep) -> Calibration | None:
        return None if self._matches.protocol.unscored else calibration(boxes)

    def _error_counts(self) -> Integers:
        """By [kind, class]. Misses are counted among the objects, and all else among the predictions."""
        of_kinds = (np.flatnonzero(self._errors.kind == kind) for kind in range(len(KINDS)))
        counts = np.array([np.diff(rows.searchsorted(self._matches.ranking.starts)) for rows in of_kinds])
        counts[MISSED] = self._per_class(self._matches.object_label[self._errors.object_kind == MISSED])
        return counts

    def _per_class(self, labels: Indices) -> Integers:
        return np.bincount(labels, minlength=len(self._matches.classes))

    def _confusion(self) -> ConfusionMatrix:
        """Rows are the truth. The diagonal is the hits, so rows sum to the objects and columns to the calls."""
        classes = list(itertools.compress(self._matches.classes, self._set))
        background = len(classes)
        position = positions_among(self._set)  # a class without a threshold has no cases
        true_class = position[self._matches.object_label]
        object_called = np.where(self._found, true_class, background)

        # A false alarm and a miss that overlap are one confusion. Each is used once.
        false = self._false.copy()
        missed = self._missed.copy()
        for row, target in self._false_alarms_on_other_classes():
            if false[row] and missed[target]:
                false[row] = missed[target] = False
                object_called[target] = position[self._label[row]]

        objects = self._found | self._missed
        called_on_nothing = position[self._label[false]]
        true = np.concatenate([true_class[objects], np.full_like(called_on_nothing, background)])
        called = np.concatenate([object_called[objects], called_on_nothing])
        return confusion_matrix(classes, true, called)

    def _false_alarms_on_other_classes(self) -> Iterator[tuple[int, int]]:
        """Pairs of a false alarm and a missed object of another class that it overlaps enough, closest first."""
        pairs = confusable_pairs(self._matched, self._overlaps)
        pairs = pairs.where(self._false[pairs.row] & self._missed[pairs.object])
        return zip(pairs.row.tolist(), pairs.object.tolist(), strict=True)

    def _worst_image_records(self) -> list[WorstImage]:
        columns = [column[:_WORST_IMAGES].tolist() for column in self.worst_images().values()]
        return [
            {"image": image, "objects": objects, "missed": missed, "false_alarms": false_alarms}
            for image, objects, missed, false_alarms in zip(*columns, strict=True)
        ]

    # The long tables

    @cached_property
    def _titles(self) -> Array:
        return np.array(self._matches.images.titles(), object)

    def worst_images(self) -> dict[str, Array]:
        """The images with errors, the most first."""
        matches = self._matches
        objects = self._per_image(matches.object_image, matches.counted())
        missed = self._per_image(matches.object_image, self._missed)
        false_alarms = self._per_image(matches.ranking.image, self._false)
        errors = missed + false_alarms
        # Without scores, nothing may depend on the order of the images.
        ties = self._titles.astype(str) if matches.protocol.unscored else np.arange(errors.size)
        order = np.lexsort((ties, -errors))[: np.count_nonzero(errors)]
        return {
            "image": self._titles[order],
            "objects": objects[order],
            "missed": missed[order],
            "false_alarms": false_alarms[order],
        }

    def _per_image(self, image: Indices, among: Flags) -> Integers:
        return np.bincount(image[among], minlength=len(self._matches.images))

    def outcomes(self) -> Outcomes:
        return Outcomes(self._matched, self._errors, called=self._called, found=self._found, missed=self._missed)

    def evidence(self, units: DetectionUnits, attributes: Attributes) -> Evidence:
        confusable = confusable_pairs(self._matched, self._overlaps)
        return evidence_of_model(self._matched, self._called, self._errors, confusable, units, attributes)


class _Breakdown(NamedTuple):
    """The last axis of each is the class, until one is picked or all are pooled."""

    ap: Floats
    lost: Floats
    split: Floats
    counts: Integers
    never_found: Integers

    def of_class(self, label: int) -> "_Breakdown":
        return _Breakdown._make(own[..., label] for own in self)

    def overall(self) -> "_Breakdown":
        ap, lost, split = map(mean_of_defined, (self.ap, self.lost, self.split))
        return _Breakdown(ap, lost, split, self.counts.sum(axis=1), self.never_found.sum(axis=1))

    def record(self) -> ErrorBreakdown:
        return {
            "AP": defined(self.ap),
            "ap_lost": dict(zip(KINDS, map(defined, self.lost), strict=True)),
            "counts": dict(zip(KINDS, self.counts.tolist(), strict=True)),
            "ap_split": dict(zip(PARTS, map(defined, self.split), strict=True)),
            "never_found": {KINDS[kind]: int(self.never_found[kind]) for kind in KINDS_OF_OBJECTS},
        }

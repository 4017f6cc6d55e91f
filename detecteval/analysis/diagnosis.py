"""The error analysis of one evaluation, at each class's threshold: as JSON and as long tables."""

import itertools
from functools import cached_property
from typing import Any

import numpy as np

from detecteval.analysis.document import Document
from detecteval.analysis.errors import KINDS, MISSED, ap_lost, find_errors
from detecteval.analysis.matched import Matched
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.calibration import calibration
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Floats, defined, mean_of_defined
from detecteval.data.progress import announce
from detecteval.kernels.loops import FALSE, HIT, IGNORED

BACKGROUND_LABEL = "(background)"
_WORST_IMAGES = 20


class Diagnosis:
    def __init__(self, matched: Matched, document: Document) -> None:
        announce("Sorting out the errors")
        self._matched, self._matches = matched, matched.matches
        self._overlaps = matched.cross_class_overlaps()
        self._errors = find_errors(self._matches, self._overlaps)
        self._label = self._matches.ranking.label
        thresholds = np.array([record["at_threshold"]["threshold"] for record in document["classes"].values()], float)
        self._called = self._matches.ranking.score >= thresholds[self._label]  # nothing is, at a null threshold
        self._false = self._called & (self._matches.verdict == FALSE)
        self._found = self._matches.found(np.flatnonzero(self._called)) & self._matches.counted()
        self._set = ~np.isnan(thresholds)  # a class without a threshold has no misses either
        self._missed = self._matches.counted() & ~self._found & self._set[self._matches.object_label]

    def added_to(self, document: Document, units: DetectionUnits) -> Document:
        matches, (start, lost) = self._matches, ap_lost(self._matches, self._errors)
        counts = np.array(
            [np.bincount(self._label[self._errors.kind == kind], minlength=start.size) for kind in range(len(KINDS))]
        )
        counts[MISSED] = np.bincount(matches.object_label[self._errors.object_kind == MISSED], minlength=start.size)

        def breakdown(ap: Any, losses: Floats, numbers: Array) -> Document:
            return {
                "AP": defined(ap),
                "ap_lost": dict(zip(KINDS, map(defined, losses), strict=True)),
                "counts": dict(zip(KINDS, numbers.tolist(), strict=True)),
            }

        classes = {
            name: record
            | {
                "errors": breakdown(start[label], lost[:, label], counts[:, label]),
                "calibration": calibration(units.finest_sweep(label)),
            }
            for label, (name, record) in enumerate(document["classes"].items())
        }
        worst = {key: column[:_WORST_IMAGES].tolist() for key, column in self.worst_images().items()}
        judged = matches.verdict != IGNORED
        return document | {
            "classes": classes,
            "errors": {
                "iou": document["settings"]["iou"][0],
                **breakdown(mean_of_defined(start), mean_of_defined(lost), counts.sum(axis=1)),
                "confusion": {
                    "labels": [*itertools.compress(matches.classes, self._set), BACKGROUND_LABEL],
                    "counts": self._confusion().tolist(),
                },
                "worst_images": [dict(zip(worst, row, strict=True)) for row in zip(*worst.values(), strict=True)],
            },
            "calibration": calibration(Sweep.of(matches.verdict[judged] == HIT, matches.ranking.score[judged])),
        }

    def _confusion(self) -> Array:
        """Rows are the truth. The diagonal is the hits, so rows sum to the objects and columns to the calls."""
        true, size = self._matches.object_label, len(self._matches.classes)
        counts = np.diag(np.bincount(true[self._found], minlength=size + 1))
        false, missed = self._false.copy(), self._missed.copy()
        row, candidate, iou = self._overlaps
        crossed = (
            false[row]
            & missed[candidate]
            & (iou >= self._matches.protocol.thresholds[0])
            & (self._label[row] != true[candidate])
        )
        order = np.flatnonzero(crossed)[np.argsort(-iou[crossed], kind="stable")]
        for prediction, target in zip(row[order].tolist(), candidate[order].tolist(), strict=True):
            if false[prediction] and missed[target]:
                false[prediction] = missed[target] = False
                counts[true[target], self._label[prediction]] += 1
        counts[size, :size] = np.bincount(self._label[false], minlength=size)
        counts[:size, size] = np.bincount(true[missed], minlength=size)
        shown = np.append(self._set, True)
        return np.asarray(counts[shown][:, shown])

    @cached_property
    def _titles(self) -> Array:
        return np.array([self._matches.images.title(image) for image in range(len(self._matches.images))], object)

    def worst_images(self) -> dict[str, Array]:
        """The images with errors, the most first."""
        matches = self._matches
        objects, missed, false = (
            np.bincount(images, minlength=len(matches.images))
            for images in (
                matches.object_image[matches.counted()],
                matches.object_image[self._missed],
                matches.ranking.image[self._false],
            )
        )
        order = np.argsort(-(missed + false), kind="stable")[: np.count_nonzero(missed + false)]
        return {
            "image": self._titles[order],
            "objects": objects[order],
            "missed": missed[order],
            "false_alarms": false[order],
        }

    def outcomes(self) -> dict[str, Array]:
        """Every judged prediction and then every object. `partner` is a row of this same table, or -1."""
        matches, errors, scene = self._matches, self._errors, self._matched.scene
        rows, objects = len(matches.ranking), matches.object_label.size
        hits = np.flatnonzero(matches.verdict == HIT)
        finder = np.full(objects, -1)
        finder[errors.target[hits]] = hits
        of_rows = np.array(["false alarm", "hit", "ignored"], object)[matches.verdict]
        of_objects = np.array(["ignored", "missed", "found"], object)[matches.counted().astype(int) + (finder >= 0)]
        table = {
            "kind": np.repeat(np.array(["prediction", "object"], object), [rows, objects]),
            "image": self._titles[np.concatenate([matches.ranking.image, matches.object_image])],
            "class": np.array(matches.classes, object)[np.concatenate([self._label, matches.object_label])],
            "score": np.concatenate([matches.ranking.score, np.append(matches.ranking.score, np.nan)[finder]]),
            "at_threshold": np.concatenate([self._called, self._found]),
            "outcome": np.concatenate([of_rows, of_objects]),
            "error": np.array([*KINDS, None], object)[np.concatenate([errors.kind, errors.object_kind])],
            "partner": np.concatenate([np.where(errors.target < 0, -1, errors.target + rows), finder]),
            "iou": np.concatenate([errors.iou, np.append(errors.iou, np.nan)[finder]]),
        }
        if scene is not None:
            table |= zip("xywh", np.vstack([scene[1].box[matches.ranking.source], scene[0].box]).T, strict=True)
        return table

    def worst_boxes(self, label: int, most: int) -> list[Document]:
        """A class's most confident false alarms and largest misses, with what is needed to draw them."""
        matches, scene = self._matches, self._matched.scene
        if scene is None or matches.images.files is None:
            return []
        span = matches.ranking.rows_of(label)
        alarms = span.start + np.flatnonzero(self._false[span])[:most]
        missed = np.flatnonzero(self._missed & (matches.object_label == label))
        found = [
            (
                matches.ranking.image[row],
                scene[1].box[matches.ranking.source[row]],
                f"false alarm, {matches.ranking.score[row]:.2f}",
                KINDS[self._errors.kind[row]],
            )
            for row in alarms
        ] + [
            (matches.object_image[index], scene[0].box[index], "missed", "")
            for index in missed[np.argsort(-scene[0].area[missed], kind="stable")[:most]]
        ]
        return [
            {
                "file": matches.images.files[image],
                "image": self._titles[image],
                "size": matches.images.sizes[image],
                "box": box,
                "what": what,
                "error": kind,
            }
            for image, box, what, kind in found
            if matches.images.files[image]
        ]

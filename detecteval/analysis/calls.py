"""What the thresholds make of a model's boxes, at the lowest IoU threshold."""

from collections.abc import Iterable

import numpy as np

from detecteval.analysis.schema import AtThreshold, BinaryRecord, EvaluateDocument
from detecteval.binary.confusion import Confusion
from detecteval.data.arrays import Flags, Floats, Indices, Integers, stable_order, starts_of
from detecteval.data.columns import CERTAIN
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import FALSE, HIT


def applied_thresholds(records: Iterable[AtThreshold | BinaryRecord]) -> Floats:
    """NaN for a class that has none. Counts without a threshold are those of predictions without scores."""
    thresholds = [
        CERTAIN if record["threshold"] is None and record["tp"] is not None else record["threshold"]
        for record in records
    ]
    return np.array(thresholds, float)


class Calls:
    """A call is a prediction at or above its class's threshold. A class without a threshold makes none."""

    def __init__(self, matches: Matches, thresholds: Floats) -> None:
        self.matches = matches
        self.thresholds = thresholds
        self.has_threshold: Flags = ~np.isnan(thresholds)

        ranking = matches.ranking
        self.called: Flags = np.empty(len(ranking), bool)  # per row
        for label, threshold in enumerate(thresholds.tolist()):
            of_class = ranking.rows_of(label)
            np.greater_equal(ranking.score[of_class], threshold, out=self.called[of_class])
        rows = np.flatnonzero(self.called)

        # Per object:
        counted = matches.counted()
        self.found: Flags = counted & matches.found(self.called)
        self.missed: Flags = counted & ~self.found
        self.never_found: Flags = counted & ~matches.found()

        verdict = matches.verdict[rows]
        self._images = [
            self._images_of_rows(rows[verdict == HIT]),
            self._images_of_rows(rows[verdict == FALSE]),
            self._images_of_objects(self.missed),
        ]

    @classmethod
    def of(cls, document: EvaluateDocument, matches: Matches) -> "Calls":
        """At the thresholds that the document states."""
        return cls(matches, applied_thresholds(record["at_threshold"] for record in document["classes"].values()))

    def images_of_outcomes(self, label: int | None) -> list[Indices]:
        """The image of each hit, of each false alarm and of each miss: of one class, or of all."""
        return [image if label is None else image[starts[label] : starts[label + 1]] for image, starts in self._images]

    def per_image(self, label: int | None) -> Confusion:
        """How many of those each image has."""
        tp, fp, fn = (np.bincount(own, minlength=len(self.matches.images)) for own in self.images_of_outcomes(label))
        return Confusion(tp, fp, fn, 0)

    def _images_of_rows(self, rows: Integers) -> tuple[Indices, Integers]:
        """Sorted by class, with where each class starts."""
        ranking = self.matches.ranking
        return ranking.image[rows], np.searchsorted(rows, ranking.starts)

    def _images_of_objects(self, wanted: Flags) -> tuple[Indices, Integers]:
        label = self.matches.object_label[wanted]
        image = self.matches.object_image[wanted]
        return image[stable_order(label)], starts_of(label, len(self.matches.classes))

"""One model's matches, with what goes along from reading to the result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.errors import BACKGROUND_IOU
from detecteval.analysis.plan import Plan
from detecteval.analysis.units import DetectionUnits
from detecteval.data.arrays import Flags
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import CodedWarning, InputError
from detecteval.detection.matches import Matches
from detecteval.detection.similarity import Overlaps, find_overlaps


class Matched(NamedTuple):
    matches: Matches
    warnings: Sequence[CodedWarning]
    settings: dict[str, Any]  # how the input was read
    scene: tuple[Truth, Predictions] | None = None  # the boxes, where they were kept
    overlaps: Overlaps | None = None  # across classes, where they were asked for

    @property
    def can_cross(self) -> bool:
        return self.overlaps is not None or self.scene is not None

    def cross_class_overlaps(self) -> Overlaps:
        """The overlaps across classes, down to what still counts as near an object."""
        if self.overlaps is not None:
            return self.overlaps
        if self.scene is None:
            raise InputError("This result kept neither boxes nor overlaps. Pass errors=True (--errors) for that.")
        protocol = self.matches.protocol
        least = min(BACKGROUND_IOU, protocol.thresholds[0])
        return find_overlaps(*self.scene, self.matches.ranking, protocol, least=least, across_classes=True)

    def without_boxes(self, *, keep_overlaps: bool) -> "Matched":
        return self._replace(scene=None, overlaps=self.cross_class_overlaps() if keep_overlaps else None)

    def units(self, plan: Plan) -> DetectionUnits:
        overlaps = None
        if plan.unit == "object":
            overlaps = self.cross_class_overlaps()
            overlaps = overlaps.where(overlaps.iou >= self.matches.protocol.thresholds[0])
        return DetectionUnits(self.matches, plan.unit, plan.localized, overlaps)

    def on_images(self, wanted: Flags) -> "Matched":
        """Only these images, without matching again."""
        matches, overlaps = self.matches, self.overlaps
        if overlaps is not None:
            rows, objects = wanted[matches.ranking.image], wanted[matches.object_image]
            row, candidate, iou = overlaps.where(rows[overlaps.row])
            overlaps = Overlaps(
                rows.cumsum(dtype=np.int32)[row] - 1, objects.cumsum(dtype=np.int32)[candidate] - 1, iou
            )
        return Matched(matches.on_images(wanted), self.warnings, self.settings, overlaps=overlaps)

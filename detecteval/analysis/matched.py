"""One model's matches, with what goes along from reading to the result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import Settings
from detecteval.analysis.units import DetectionUnits
from detecteval.data.arrays import Flags, Floats, positions_among
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.detection.matches import Matches
from detecteval.detection.matching import match
from detecteval.detection.protocols import Protocol
from detecteval.detection.similarity import Overlaps, find_overlaps
from detecteval.geometry.registry import geometry_named

if TYPE_CHECKING:
    from detecteval.detection.clipping import Edges


class Matched(NamedTuple):
    matches: Matches
    warnings: Sequence[CodedWarning]
    settings: Settings  # how the input was read
    scene: tuple[Truth, Predictions] | None = None  # the boxes, where they were kept
    overlaps: Overlaps | None = None  # across classes, where they were asked for
    edges: "Edges | None" = None  # where the protocol's own number is that of unclipped boxes

    @classmethod
    def of(cls, truth: Truth, predictions: Predictions, protocol: Protocol) -> "Matched":
        if protocol.unscored:
            from detecteval.detection.unscored import in_order_of_boxes

            truth, predictions = in_order_of_boxes(truth, predictions)
        edges = None
        if protocol.scores_unclipped_boxes:
            from detecteval.detection.clipping import Edges

            edges = Edges.of(truth, predictions)
        return cls(match(truth, predictions, protocol), [], {}, (truth, predictions), edges=edges)

    @property
    def can_cross(self) -> bool:
        """Whether the overlaps across classes are at hand or can be computed."""
        return self.overlaps is not None or self.scene is not None

    def cross_class_overlaps(self) -> Overlaps:
        """The overlaps across classes, down to what still counts as near an object."""
        if self.overlaps is not None:
            return self.overlaps
        if self.scene is None:
            raise InputError(f"This result kept neither boxes nor overlaps. Pass {spell('errors', True)} for that.")
        from detecteval.analysis.errors import BACKGROUND_IOU

        protocol = self.matches.protocol
        least = min(BACKGROUND_IOU, protocol.thresholds[0])
        return find_overlaps(*self.scene, self.matches.ranking, protocol, least=least, across_classes=True)

    def depths(self) -> tuple[Floats, Floats] | None:
        """In three dimensions: the least z and the extent along it, of each object and of each row of the ranking."""
        if self.scene is None:
            return None
        protocol = self.matches.protocol
        geometry = geometry_named(protocol.geometry)
        sketches = [geometry.sketch(side, protocol.reach) if side.label.size else None for side in self.scene]
        depths = [None if sketch is None else sketch.depth for sketch in sketches]
        if all(depth is None for depth in depths):
            return None
        true, predicted = (np.empty((0, 2)) if depth is None else np.diff(depth, prepend=0) for depth in depths)
        return true, predicted[self.matches.ranking.source]

    def without_boxes(self, *, keep_overlaps: bool) -> "Matched":
        overlaps = self.cross_class_overlaps() if keep_overlaps else None
        return self._replace(scene=None, overlaps=overlaps)

    def units(self, plan: Plan) -> DetectionUnits:
        overlaps = None
        if plan.unit == "object":
            overlaps = self.cross_class_overlaps()
            overlaps = overlaps.where(overlaps.iou >= self.matches.protocol.thresholds[0])
        return DetectionUnits(self.matches, plan.unit, plan.localized, overlaps)

    def on_images(self, wanted: Flags) -> "Matched":
        """Only these images, without matching again."""
        overlaps = None
        if self.overlaps is not None:
            kept_rows = wanted[self.matches.ranking.image]
            kept_objects = wanted[self.matches.object_image]
            kept = self.overlaps.where(kept_rows[self.overlaps.row])
            overlaps = Overlaps(
                positions_among(kept_rows)[kept.row], positions_among(kept_objects)[kept.object], kept.iou
            )
        return Matched(self.matches.on_images(wanted), self.warnings, self.settings, overlaps=overlaps)

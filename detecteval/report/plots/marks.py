"""What one image holds: its objects, predictions and regions, each with its outcome and its lines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.analysis.errors import NO_OBJECT
from detecteval.analysis.evidence import Evidence
from detecteval.data.arrays import Floats
from detecteval.geometry.base import Sketch, box_outline, closed_outline
from detecteval.kernels.loops import FALSE, HIT

REGION = "Region to ignore"
_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Shape(NamedTuple):
    border: Floats  # as [line, end, x y]: its box, its polygon, or the circle of its reach
    point: Floats | None = None  # where it is one
    depth: Floats | None = None
    is_box: bool = False

    @classmethod
    def of(cls, box: Floats, sketch: Sketch | None, row: int) -> "Shape":
        corners, reach, depth = (sketch or Sketch()).take(row)
        if corners is None:
            return cls(box_outline(box[row]), depth=depth, is_box=True)
        if len(corners) > 1:
            return cls(closed_outline(corners), depth=depth)
        around = np.empty((0, 2)) if reach is None else corners + reach * _UNIT_CIRCLE
        return cls(closed_outline(around), corners[0], depth)

    @property
    def places(self) -> Floats:
        """All that it passes through, as [place, x y]."""
        return self.border[:, 0] if self.point is None else np.vstack([self.border[:, 0], self.point])

    @property
    def centre(self) -> Floats:
        return np.asarray((self.places.min(axis=0) + self.places.max(axis=0)) / 2)


class Mark(NamedTuple):
    outcome: str
    text: str
    shape: Shape
    is_true: bool
    outline: Floats | None = None  # of a shape that has more to it than its border
    aim: Floats | None = None  # the centre of a prediction's object


def marks_of(evidence: Evidence, image: int, *, is_scored: bool) -> list[Mark]:
    return [*_regions(evidence, image), *_objects(evidence, image), *_predictions(evidence, image, is_scored)]


def _regions(evidence: Evidence, image: int) -> Iterator[Mark]:
    regions = evidence.objects.regions
    if regions is None:
        return
    for index in np.flatnonzero(regions.image == image).tolist():
        yield Mark(REGION, "", Shape.of(regions.box, regions.sketch, index), is_true=True)


def _objects(evidence: Evidence, image: int) -> Iterator[Mark]:
    objects = evidence.objects
    assert objects.box is not None
    found = evidence.found_by(next(iter(evidence.models)))
    for index in np.flatnonzero(objects.image == image).tolist():
        outcome = "Found object" if found[index] else "Missed object"
        is_group = objects.is_group is not None and objects.is_group[index]
        yield Mark(
            outcome if objects.counted[index] else "Ignored",
            evidence.classes[objects.label[index]] + (" (group)" if is_group else ""),
            Shape.of(objects.box, objects.sketch, index),
            is_true=True,
            outline=evidence.shaped.of_object(index) if evidence.shaped else None,
        )


def _predictions(evidence: Evidence, image: int, is_scored: bool) -> Iterator[Mark]:
    (predicted,) = evidence.models.values()
    objects = evidence.objects
    assert predicted.boxes is not None
    assert objects.box is not None
    shown = (predicted.image == image) & (predicted.called | (predicted.verdict == HIT))
    for row in np.flatnonzero(shown).tolist():
        outcome = {HIT: "Hit", FALSE: "False alarm"}.get(predicted.verdict[row], "Ignored")
        source, target = predicted.source[row], predicted.target[row]
        yield Mark(
            outcome if predicted.called[row] else "Hit under the threshold",
            evidence.classes[predicted.label[row]] + (f" {predicted.score[row]:.3g}" if is_scored else ""),
            Shape.of(predicted.boxes, predicted.sketch, source),
            is_true=False,
            outline=evidence.shaped.of_prediction(source) if evidence.shaped else None,
            aim=None if target == NO_OBJECT else Shape.of(objects.box, objects.sketch, target).centre,
        )

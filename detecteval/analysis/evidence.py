"""Every object and prediction with its outcome: what the pictures behind the numbers are drawn from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.analysis.calls import Calls
from detecteval.analysis.errors import NO_ERROR, NO_OBJECT, Errors
from detecteval.analysis.matched import Matched
from detecteval.analysis.units import LEFT_OUT, DetectionUnits
from detecteval.data.arrays import Array, Bytes, Flags, Floats, Indices, Integers, Signs, stable_order
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Protocol
from detecteval.detection.similarity import Overlaps
from detecteval.geometry.base import Sketch
from detecteval.geometry.registry import geometry_named
from detecteval.kernels.loops import FALSE, HIT

Attributes = Mapping[str, Sequence[str]]  # each image's value, by attribute


class Regions(NamedTuple):
    """Those in which a prediction is ignored."""

    image: Indices
    box: Floats
    sketch: Sketch | None


class TrueObjects(NamedTuple):
    image: Indices
    label: Indices
    counted: Flags
    kind: Signs  # of the error for which it is never found
    box: Floats | None  # where the boxes were kept
    strata: Array | None  # as in `Truth`
    sketch: Sketch | None = None
    regions: Regions | None = None
    in_pixels: bool = True  # as in `Truth`
    is_group: Flags | None = None  # where a protocol takes a crowd for one object

    def take(self, rows: Array) -> "TrueObjects":
        return self._replace(
            image=self.image[rows],
            label=self.label[rows],
            counted=self.counted[rows],
            kind=self.kind[rows],
            box=None if self.box is None else self.box[rows],
            strata=None if self.strata is None else self.strata[rows],
            sketch=self.sketch and self.sketch.take(rows),
            is_group=None if self.is_group is None else self.is_group[rows],
        )


class Predicted(NamedTuple):
    """One model's predictions, by class and falling score."""

    image: Indices
    label: Indices
    score: Floats
    called: Flags  # at or above the result's threshold
    verdict: Bytes
    kind: Signs  # of error
    target: Indices  # the object that it hit or was aiming at, or NO_OBJECT
    iou: Floats  # with that object
    unit_state: Signs  # of the image or group that it makes positive once it is called, or LEFT_OUT
    source: Indices  # its row in `boxes` and `sketch`
    boxes: Floats | None
    sketch: Sketch | None = None

    def take(self, rows: Array) -> "Predicted":
        """With boxes of its own, so that the others can be let go."""
        columns = {name: getattr(self, name)[rows] for name in self._fields if name not in ("boxes", "sketch")}
        source = columns.pop("source")
        boxes = None if self.boxes is None else self.boxes[source]
        sketch = self.sketch and self.sketch.take(source)
        return Predicted(**columns, source=np.arange(source.size, dtype=np.int32), boxes=boxes, sketch=sketch)


class Shaped(NamedTuple):
    """Both sides, where their rows are more than boxes and too intricate for a sketch."""

    geometry: str
    truth: Truth
    predictions: Predictions

    def of_object(self, index: int) -> Floats:
        return geometry_named(self.geometry).outline(self.truth, index)

    def of_prediction(self, source: int) -> Floats:
        return geometry_named(self.geometry).outline(self.predictions, source)


class Evidence(NamedTuple):
    images: Images
    classes: tuple[str, ...]
    objects: TrueObjects
    models: Mapping[str, Predicted]  # of a comparison, the baseline is the first
    attributes: Attributes
    confusable: Overlaps | None = None  # false predictions on objects of other classes, the closest first
    shaped: Shaped | None = None

    def found_by(self, model: str) -> Flags:
        """The objects that it finds at the result's thresholds."""
        predicted = self.models[model]
        found = np.zeros(self.objects.label.size, bool)
        found[predicted.target[predicted.called & (predicted.verdict == HIT)]] = True
        return found


def confusable_pairs(matched: Matched, overlaps: Overlaps) -> Overlaps:
    """False predictions and the objects of other classes that they overlap enough, the closest first."""
    matches = matched.matches
    pairs = overlaps.where((overlaps.iou >= matches.protocol.thresholds[0]) & (matches.verdict[overlaps.row] == FALSE))
    of_another_class = matches.ranking.label[pairs.row] != matches.object_label[pairs.object]
    pairs = pairs.where(of_another_class & matches.counted()[pairs.object])
    order = np.argsort(-pairs.iou, kind="stable")
    return Overlaps(pairs.row[order], pairs.object[order], pairs.iou[order])


def evidence_of_model(
    matched: Matched, called: Flags, errors: Errors, confusable: Overlaps, units: DetectionUnits, attributes: Attributes
) -> Evidence:
    matches = matched.matches
    objects = _objects(matched, errors.object_kind)
    predicted = _predicted(matched, called, errors.target)._replace(
        kind=errors.kind, iou=errors.iou, unit_state=units.states_by_row()
    )
    shaped = None
    if matched.scene and not objects.sketch and not geometry_named(matches.protocol.geometry).is_plain_box:
        shaped = Shaped(matches.protocol.geometry, *matched.scene)
    return Evidence(matches.images, matches.classes, objects, {"": predicted}, attributes, confusable, shaped)


def shared_order(matches: Matches) -> Integers:
    """Of the objects, the same for every model. Shards change the order of the images, but not that within one."""
    return stable_order(matches.object_image)


def calls_and_hits(matched: Matched, calls: Calls) -> tuple[TrueObjects, Predicted]:
    """What a comparison keeps of a model. The objects are in `shared_order`."""
    matches = matched.matches
    order = shared_order(matches)
    place = np.append(np.argsort(order), NO_OBJECT).astype(np.int32)  # NO_OBJECT, being -1, stays
    target = np.full(len(matches.ranking), NO_OBJECT, np.int32)
    target[matches.paired] = place[matches.partner]
    kept = np.flatnonzero(calls.called | (matches.verdict == HIT))

    objects = _objects(matched, np.full(order.size, NO_ERROR, np.int8))
    return objects.take(order), _predicted(matched, calls.called, target).take(kept)


def _objects(matched: Matched, kind: Signs) -> TrueObjects:
    matches = matched.matches
    objects = TrueObjects(
        matches.object_image, matches.object_label, matches.counted(), kind, None, matches.object_strata
    )
    if matched.scene is None:
        return objects
    truth, _ = matched.scene
    protocol = matches.protocol
    return objects._replace(
        box=truth.box,
        sketch=_sketch(truth, protocol),
        regions=None if truth.regions is None else _regions(truth.regions, protocol),
        in_pixels=truth.in_pixels,
        is_group=truth.crowd if protocol.crowds == "groups" else None,
    )


def _regions(regions: Truth, protocol: Protocol) -> Regions:
    geometry = geometry_named(protocol.geometry).of_regions()
    return Regions(regions.image, regions.box, geometry.sketch(regions, protocol.reach))


def _sketch(side: Truth | Predictions, protocol: Protocol) -> Sketch | None:
    return geometry_named(protocol.geometry).sketch(side, protocol.reach)


def _predicted(matched: Matched, called: Flags, target: Indices) -> Predicted:
    """Without what only the error analysis knows."""
    ranking = matched.matches.ranking
    rows = len(ranking)
    return Predicted(
        image=ranking.image,
        label=ranking.label,
        score=ranking.score,
        called=called,
        verdict=matched.matches.verdict,
        kind=np.broadcast_to(np.int8(NO_ERROR), rows),
        target=target,
        iou=np.broadcast_to(np.nan, rows),
        unit_state=np.broadcast_to(np.int8(LEFT_OUT), rows),
        source=ranking.source,
        boxes=None if matched.scene is None else matched.scene[1].box,
        sketch=None if matched.scene is None else _sketch(matched.scene[1], matched.matches.protocol),
    )

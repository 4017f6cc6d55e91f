"""Which predictions are close to which objects."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, stable_order, starts_of
from detecteval.data.columns import Predictions, Truth
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.geometry.base import Criterion
from detecteval.geometry.registry import geometry_named
from detecteval.kernels import loops

_ANY_LABEL = -1  # to the kernel


class Overlaps(NamedTuple):
    """A sparse table of prediction (a row of the ranking), object and IoU, sorted by row."""

    row: Indices
    object: Indices
    iou: Floats

    def where(self, wanted: Flags) -> "Overlaps":
        pairs = np.flatnonzero(wanted)  # indices copy several times faster than scattered flags
        return Overlaps(self.row[pairs], self.object[pairs], self.iou[pairs])


def find_overlaps(
    truth: Truth,
    predictions: Predictions,
    ranking: Ranking,
    protocol: Protocol,
    *,
    least: float,
    across_classes: bool = False,
    among: Flags | None = None,
) -> Overlaps:
    """The pairs within one image whose similarity is at least `least`; `among` narrows the objects."""
    objects = _objects_in_order(truth, protocol, among)
    if not objects.size or not len(ranking):  # an empty side may have no shapes to ask
        return Overlaps(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    geometry = geometry_named(protocol.geometry)
    crowd = truth.crowd & (protocol.crowds in ("regions", "groups"))
    criterion = Criterion(
        least, crowd, protocol.sigmas, protocol.single_precision, protocol.probabilistic, protocol.reach
    )
    bounds = geometry.bounds(truth, predictions, criterion)
    row, position, iou = loops.overlaps(
        predictions.image,
        np.full_like(predictions.label, _ANY_LABEL) if across_classes else predictions.label,
        ranking.source,
        bounds.predicted,
        starts_of(truth.image[objects], len(truth.images)),
        truth.label[objects],
        bounds.true.take(objects, axis=0),
        crowd[objects],
        protocol.pixel,
        bounds.least_iou,
    )
    proposed = Overlaps(row, objects[position], iou)
    if bounds.is_similarity:
        return proposed
    similarity = geometry.similarity(truth, predictions, proposed.object, ranking.source[row], criterion)
    return proposed._replace(iou=similarity).where(similarity >= least)


def _objects_in_order(truth: Truth, protocol: Protocol, among: Flags | None) -> Indices:
    """By image and class, and within those in the order that breaks the protocol's ties."""
    objects = np.arange(truth.label.size, dtype=np.int32)
    if protocol.single_precision:
        objects = objects[::-1]
    if among is not None:
        objects = objects[among[objects]]
    return objects[stable_order(truth.image[objects], truth.label[objects])]

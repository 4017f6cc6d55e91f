"""How much predictions and objects overlap."""

from typing import NamedTuple

import numpy as np

from detecteval import kernels
from detecteval.data.arrays import Flags, Floats, Indices, starts_of
from detecteval.data.columns import Predictions, Truth
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking


class Overlaps(NamedTuple):
    """A sparse table of prediction (a row of the ranking), object and IoU, sorted by row."""

    row: Indices
    object: Indices
    iou: Floats

    def where(self, wanted: Flags) -> "Overlaps":
        return Overlaps(self.row[wanted], self.object[wanted], self.iou[wanted])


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
    """The pairs within one image whose IoU is at least `least`; `among` narrows the objects."""
    order = np.argsort(truth.image.astype(np.int64) * len(truth.classes) + truth.label, kind="stable").astype(np.int32)
    if among is not None:
        order = order[among[order]]
    row, candidate, iou = kernels.overlaps(
        ranking.image,
        np.full(len(ranking), -1, np.int32) if across_classes else ranking.label,
        ranking.source,
        predictions.box,
        starts_of(truth.image[order], len(truth.images)),
        truth.label[order],
        truth.box.take(order, axis=0),
        truth.crowd[order] & protocol.crowd_regions,
        protocol.pixel,
        least,
    )
    return Overlaps(row, order[candidate], iou)

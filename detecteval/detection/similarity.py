"""How much predictions and objects overlap."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, stable_order, starts_of
from detecteval.data.columns import Predictions, Truth
from detecteval.data.masks import Masks
from detecteval.data.problems import InputError
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.kernels import loops

_TOUCHING = 1e-300  # the least IoU that is not 0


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
    order = np.arange(truth.label.size, dtype=np.int32)[:: -1 if protocol.single_precision else 1]
    order = order if among is None else order[among[order]]
    order = order[stable_order(truth.image[order], truth.label[order])]
    crowd = truth.crowd & (protocol.crowds == "regions")

    def of_boxes(box: Floats, true_box: Floats, bound: float) -> Overlaps:
        row, candidate, iou = loops.overlaps(
            predictions.image,
            np.full_like(predictions.label, -1) if across_classes else predictions.label,
            ranking.source,
            box,
            starts_of(truth.image[order], len(truth.images)),
            truth.label[order],
            true_box.take(order, axis=0),
            crowd[order],
            protocol.pixel,
            bound,
        )
        return Overlaps(row, order[candidate], iou)

    if not order.size or not len(ranking) or (protocol.geometry == "bbox" and not protocol.single_precision):
        return of_boxes(predictions.box, truth.box, least)
    from detecteval.detection import shape_overlaps

    # For all else, the boxes only propose the pairs.
    found, true = predictions.shapes, truth.shapes
    if protocol.geometry == "bbox":
        row, target, _ = of_boxes(predictions.box, truth.box, max(least - 1e-3, 1e-9))
        iou = shape_overlaps.single_precision_iou(predictions.box[ranking.source[row]], truth.box[target])
    elif isinstance(found, Masks) and isinstance(true, Masks):
        row, target, _ = of_boxes(found.box, true.box, _TOUCHING if least else 0)
        iou = shape_overlaps.mask_iou(found, true, ranking.source[row], target, crowd, least)
    else:
        assert isinstance(found, np.ndarray) and isinstance(true, np.ndarray)
        if not found.shape[1] == true.shape[1] == len(protocol.sigmas):
            raise InputError(
                f"The truth has {true.shape[1]} keypoints, the predictions {found.shape[1]}, and there are "
                f"{len(protocol.sigmas)} sigmas. All must agree; give --sigmas for a skeleton other than COCO's."
            )
        sigmas = np.array(protocol.sigmas)
        if least:
            reach = shape_overlaps.within_reach(true, truth.box, truth.area, sigmas, least)
            row, target, _ = of_boxes(shape_overlaps.padded_box_around(found), reach, _TOUCHING)
        else:
            row, target, _ = of_boxes(predictions.box, truth.box, 0)
        iou = shape_overlaps.keypoint_similarity(
            found, true, truth.box, truth.area, ranking.source[row], target, sigmas
        )
    return Overlaps(row, target, iou).where(iou >= least)

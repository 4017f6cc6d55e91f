"""Upright boxes."""

import numpy as np

from detecteval.data.arrays import Array, Floats, Indices
from detecteval.data.columns import Predictions, Truth
from detecteval.geometry.base import Bounds, Criterion, Geometry

_SINGLE_PRECISION_MARGIN = 1e-3  # far more than rounding to 32 bits moves an IoU
_LEAST_PROPOSED_IOU = 1e-9


class BoxGeometry(Geometry):
    """A box is its own bound, so the kernel that proposes pairs has already compared them."""

    plural = "boxes"
    batch_key = "boxes"
    is_plain_box = True
    protocols = ("coco", "voc07", "voc12", "lvis", "ultralytics-8.4", "ultralytics-8.3", "openimages")

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        if not criterion.single_precision:
            return Bounds(predictions.box, truth.box, criterion.least, is_similarity=True)
        least_iou = max(criterion.least - _SINGLE_PRECISION_MARGIN, _LEAST_PROPOSED_IOU)
        return Bounds(predictions.box, truth.box, least_iou)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        """IoU from corners in 32 bits, as training frameworks take it. It decides the pairs that lie on a threshold."""
        low, high = _corners_in_32_bits(predictions.box[predicted])
        true_low, true_high = _corners_in_32_bits(truth.box[objects])
        shared_sides = np.minimum(high, true_high) - np.maximum(low, true_low)
        shared = shared_sides.clip(0).prod(axis=1)
        area = (high - low).prod(axis=1)
        true_area = (true_high - true_low).prod(axis=1)
        return np.asarray(shared / (true_area + area - shared), np.float64)


def _corners_in_32_bits(box: Floats) -> tuple[Array, Array]:
    low = box[:, :2]
    high = low + box[:, 2:]
    return low.astype(np.float32), high.astype(np.float32)

"""Masks, compared by the IoU of their pixels."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, spans_of
from detecteval.data.columns import Predictions, Shapes, Truth
from detecteval.data.masks import Masks
from detecteval.geometry.base import Bounds, Criterion, Faults, GatheredShapes, Geometry
from detecteval.geometry.mask_codes import RunLengths, pixels_of
from detecteval.geometry.segmentations import gather_segmentations
from detecteval.kernels import loops

Segmentations = GatheredShapes  # the name by which `Source.shapes` is annotated

_ROUNDING_MARGIN = 1e-9


class MaskGeometry(Geometry):
    plural = "masks"
    batch_key = "masks"
    takes_polygons = True
    protocols = ("coco", "lvis")

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        segmentations, faults = gather_segmentations(self, values, count)
        return segmentations, segmentations.columns.box, faults

    def concatenated(self, parts: Sequence[Shapes]) -> Shapes:
        """Only the rows' own codes are taken, since a selection shares those of all masks."""
        masks = list(map(_as_masks, parts))
        codes = [part.codes[begin:end] for part in masks for begin, end in part.span.tolist()]
        return Masks(
            codes=np.concatenate([np.empty(0, np.uint8), *codes]),
            span=spans_of(np.array([code.size for code in codes], np.int64)),
            size=np.concatenate([part.size for part in masks]),
            area=np.concatenate([part.area for part in masks]),
            box=np.concatenate([part.box for part in masks]),
        )

    def areas(self, shapes: Shapes) -> Floats:
        return _as_masks(shapes).area

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        """The masks' own tight boxes, since a record's box may be anywhere."""
        bounds = super().bounds(truth, predictions, criterion)
        return bounds._replace(predicted=_as_masks(predictions.shapes).box, true=_as_masks(truth.shapes).box)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        true_masks = _as_masks(truth.shapes)
        masks = _as_masks(predictions.shapes)
        hopeful = np.flatnonzero(_may_meet(true_masks, masks, objects, predicted, criterion))
        hopeful = hopeful[np.argsort(objects[hopeful], kind="stable")]  # the kernel is fastest object by object
        true_rows = objects[hopeful]
        iou = np.zeros(objects.size)
        iou[hopeful] = loops.mask_iou(
            masks.codes,
            masks.span[predicted[hopeful]],
            true_masks.codes,
            true_masks.span[true_rows],
            true_masks.size[true_rows],
            criterion.crowd[true_rows],
        )
        return iou

    def outline(self, side: Truth | Predictions, row: int) -> Floats:
        """The edges between the mask's pixels and the others."""
        masks = _as_masks(side.shapes)
        height, width = masks.size[row].tolist()
        begin, end = masks.span[row]
        pixels = pixels_of(RunLengths(height, width, masks.codes[begin:end].tobytes()))
        left, top, across, down = masks.box[row].astype(int).tolist()
        pixels = pixels[top : top + down, left : left + across]
        upright = _level_edges(pixels.T)[..., ::-1]
        lines: Floats = np.concatenate([upright, _level_edges(pixels)]) + np.array([left, top])
        return lines


def _as_masks(shapes: Shapes | None) -> Masks:
    assert isinstance(shapes, Masks)
    return shapes


def _may_meet(true_masks: Masks, masks: Masks, objects: Indices, predicted: Indices, criterion: Criterion) -> Flags:
    """False where the boxes and areas alone show that a pair's IoU is too low."""
    box = masks.box[predicted]
    true_box = true_masks.box[objects]
    low = np.maximum(box[:, :2], true_box[:, :2])
    high = np.minimum(box[:, :2] + box[:, 2:], true_box[:, :2] + true_box[:, 2:])
    shared_by_boxes = (high - low).clip(0).prod(axis=1)
    area = masks.area[predicted]
    true_area = true_masks.area[objects]
    most_shared = np.minimum(shared_by_boxes, np.minimum(area, true_area))
    least_union = np.where(criterion.crowd[objects], area, area + true_area - most_shared)
    needed = (criterion.least - _ROUNDING_MARGIN) * least_union
    return np.asarray((most_shared > 0) & (most_shared >= needed))


def _level_edges(pixels: Flags) -> Floats:
    """A line along each stretch in which a row of pixels differs from the one above."""
    differs = np.diff(pixels, axis=0, prepend=False, append=False)
    starts_and_ends = np.argwhere(np.diff(differs, axis=1, prepend=False, append=False))
    return starts_and_ends[:, ::-1].reshape(-1, 2, 2).astype(np.float64)

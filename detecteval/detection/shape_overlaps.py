"""The similarity of pairs of masks or of keypoints."""

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.keypoints import box_around
from detecteval.data.masks import Masks
from detecteval.kernels import loops

_PAIRS_AT_ONCE = 1000
_NEGLIGIBLE = 700  # beyond it, exp() underflows, which is slow


def mask_iou(found: Masks, true: Masks, source: Indices, target: Indices, crowd: Flags, least: float) -> Floats:
    """The IoU of `found[source]` and `true[target]`; 0 where the boxes and areas show that it is under `least`."""
    a, b, own, other = found.box[source], true.box[target], found.area[source], true.area[target]
    boxes_share = (
        (np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
    )
    most = np.minimum(boxes_share, np.minimum(own, other))
    hopeful = np.flatnonzero((most > 0) & (most >= (least - 1e-9) * np.where(crowd[target], own, own + other - most)))
    hopeful = hopeful[np.argsort(target[hopeful], kind="stable")]
    iou = np.zeros(source.size)
    ours, theirs = source[hopeful], target[hopeful]
    iou[hopeful] = loops.mask_iou(
        found.codes, found.span[ours], true.codes, true.span[theirs], true.size[theirs], crowd[theirs]
    )
    return iou


def padded_box_around(keypoints: Floats) -> Floats:
    """Points in a line have a box without area, which would overlap nothing."""
    box = box_around(keypoints)
    box[:, 2:] += 1 + 1e-6 * np.abs(box[:, :2])
    return box


def within_reach(true: Floats, box: Floats, area: Floats, sigmas: Floats, least: float) -> Floats:
    """Per object, a box in which a prediction must have a point for its similarity to reach `least`."""
    around, bare = box_around(true, labelled_only=True), ~(true[..., 2:] > 0).any(axis=1)
    low, sides = np.where(bare, box[:, :2] - box[:, 2:], around[:, :2]), np.where(bare, 3 * box[:, 2:], around[:, 2:])
    reach = 2 * sigmas.max() * np.sqrt(-2 * np.log(least) * (area[:, None] + np.spacing(1)))
    reach = reach + 1 + 1e-6 * (reach + np.abs(low) + sides)  # far more than rounding can take
    return np.hstack([low - reach, sides + 2 * reach])


def keypoint_similarity(
    found: Floats, true: Floats, box: Floats, area: Floats, source: Indices, target: Indices, sigmas: Floats
) -> Floats:
    """COCO's object keypoint similarity. Without labelled points, distances are to the tripled box."""
    similarity = np.empty(source.size)
    for start in range(0, source.size, _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        objects = target[part]
        points, labels = found.take(source[part], axis=0), true.take(objects, axis=0)
        labelled, distance = labels[..., 2] > 0, points - labels
        bare = np.flatnonzero(~labelled.any(axis=1))
        for axis in (0, 1):
            at, corner, side = points[bare, :, axis], box[objects[bare], axis, None], box[objects[bare], axis + 2, None]
            distance[bare, :, axis] = np.maximum(0, corner - side - at) + np.maximum(0, at - (corner + side * 2))
        labelled[bare] = True
        squared = distance[..., 0] ** 2 + distance[..., 1] ** 2
        error = squared / (sigmas * 2) ** 2 / (area[objects, None] + np.spacing(1)) / 2
        closeness = np.exp(-np.minimum(error, _NEGLIGIBLE))
        similarity[part] = (closeness * labelled).sum(axis=1) / labelled.sum(axis=1)
    return similarity


def single_precision_iou(found: Floats, true: Floats) -> Floats:
    """Box IoU from corners in 32 bits, as training frameworks take it; it decides the pairs that lie on a threshold."""
    (a_low, a_high), (b_low, b_high) = (
        (box[:, :2].astype(np.float32), (box[:, :2] + box[:, 2:]).astype(np.float32)) for box in (found, true)
    )
    shared = (np.minimum(a_high, b_high) - np.maximum(a_low, b_low)).clip(0).prod(axis=1)
    return np.asarray(shared / ((b_high - b_low).prod(axis=1) + (a_high - a_low).prod(axis=1) - shared), np.float64)

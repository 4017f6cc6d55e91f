"""The similarity of pairs of masks or of keypoints."""

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.masks import Masks

_PAIRS_AT_ONCE = 20_000


def mask_iou(found: Masks, true: Masks, source: Indices, target: Indices, crowd: Flags, least: float) -> Floats:
    """The IoU of `found[source]` and `true[target]`; 0 where the boxes and areas show that it is under `least`."""
    from pycocotools import mask

    a, b, own, other = found.box[source], true.box[target], found.area[source], true.area[target]
    boxes_share = (
        (np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
    )
    most = np.minimum(boxes_share, np.minimum(own, other))
    hopeful = np.flatnonzero((most > 0) & (most >= (least - 1e-9) * np.where(crowd[target], own, own + other - most)))
    hopeful = hopeful[np.argsort(target[hopeful], kind="stable")]
    iou = np.zeros(source.size)
    for pairs in np.split(hopeful, np.flatnonzero(np.diff(target[hopeful])) + 1) if hopeful.size else ():
        one = target[pairs[:1]]
        iou[pairs] = mask.iou(found.encoded(source[pairs]), true.encoded(one), crowd[one].tolist())[:, 0]
    return iou


def keypoint_similarity(
    found: Floats, true: Floats, box: Floats, area: Floats, source: Indices, target: Indices, sigmas: Floats
) -> Floats:
    """COCO's object keypoint similarity. Without labelled points, distances are to the tripled box."""
    similarity = np.empty(source.size)
    for start in range(0, source.size, _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        points, labels = found[source[part], :, :2], true[target[part]]
        labelled, distance = labels[..., 2] > 0, points - labels[..., :2]
        bare = ~labelled.any(axis=1)
        corner, sides = box[target[part][bare], None, :2], box[target[part][bare], None, 2:]
        distance[bare] = np.maximum(0, corner - sides - points[bare]) + np.maximum(
            0, points[bare] - (corner + sides * 2)
        )
        labelled[bare] = True
        error = (
            (distance[..., 0] ** 2 + distance[..., 1] ** 2)
            / (sigmas * 2) ** 2
            / (area[target[part], None] + np.spacing(1))
            / 2
        )
        similarity[part] = (np.exp(-error) * labelled).sum(axis=1) / labelled.sum(axis=1)
    return similarity


def single_precision_iou(found: Floats, true: Floats) -> Floats:
    """Box IoU from corners in 32 bits, as training frameworks take it; it decides the pairs that lie on a threshold."""
    (a_low, a_high), (b_low, b_high) = (
        (box[:, :2].astype(np.float32), (box[:, :2] + box[:, 2:]).astype(np.float32)) for box in (found, true)
    )
    shared = (np.minimum(a_high, b_high) - np.maximum(a_low, b_low)).clip(0).prod(axis=1)
    return np.asarray(shared / ((b_high - b_low).prod(axis=1) + (a_high - a_low).prod(axis=1) - shared), np.float64)

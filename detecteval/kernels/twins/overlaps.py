"""Box overlaps."""

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, Integers, expand_ranges

PAIRS_ALWAYS_ALLOWED, PAIRS_PER_ROW = 10_000_000, 50  # past their sum, OverflowError
_PAIRS_AT_ONCE = 500_000


def overlaps(
    image: Indices,
    label: Indices,
    source: Indices,
    box: Floats,
    image_starts: Integers,
    object_label: Indices,
    object_box: Floats,
    crowd: Flags,
    pixel: float,
    least_iou: float,
) -> tuple[Indices, Indices, Floats]:
    """Every (row, object, IoU) of one image and label with at least `least_iou`, sorted by row and object.

    Row i is prediction `source[i]`, with an xywh box; a label of -1 meets objects of every label. Objects are sorted by
    image, then label. `pixel` is added to every side. A crowd's overlap is a share of the prediction alone.
    """
    image, label = image[source], label[source]
    span = max(int(label.max(initial=0)), int(object_label.max(initial=0))) + 1
    object_key = np.repeat(np.arange(image_starts.size - 1), np.diff(image_starts)) * span + object_label
    key = image.astype(np.int64) * span + label
    first = np.where(label < 0, image_starts[image], np.searchsorted(object_key, key, "left"))
    last = np.where(label < 0, image_starts[image + 1], np.searchsorted(object_key, key, "right"))
    cuts = np.flatnonzero(np.diff(np.cumsum(last - first) // _PAIRS_AT_ONCE)) + 1
    parts, room = [], PAIRS_ALWAYS_ALLOWED + PAIRS_PER_ROW * image.size
    for rows in np.split(np.arange(image.size), cuts):
        owner, candidate = expand_ranges(first[rows], last[rows])
        iou = _iou(box[source[rows[owner]]], object_box[candidate], crowd[candidate], pixel)
        close = iou >= least_iou
        parts.append((rows[owner][close], candidate[close], iou[close]))
        room -= int(close.sum())
        if room < 0:
            raise OverflowError("too many overlapping pairs")
    row, candidate, iou = (np.concatenate(column) for column in zip(*parts, strict=True))
    return row.astype(np.int32), candidate.astype(np.int32), iou


def _iou(a: Floats, b: Floats, crowd: Flags, pixel: float) -> Floats:
    with np.errstate(all="ignore"):
        sides = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2]) + pixel
        shared = sides.prod(axis=1)
        own, other = (a[:, 2:] + pixel).prod(axis=1), (b[:, 2:] + pixel).prod(axis=1)
        return np.where((sides > 0).all(axis=1), shared / np.where(crowd, own, own + other - shared), 0.0)

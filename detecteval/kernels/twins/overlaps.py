"""Box overlaps."""

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, Integers, codes_of, expand_ranges

# More overlapping pairs than these two allow together raise OverflowError.
PAIRS_ALWAYS_ALLOWED = 10_000_000
PAIRS_PER_ROW = 50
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
    first, last = _objects_to_meet(image[source], label[source], image_starts, object_label)
    piece_of_row = np.cumsum(last - first) // _PAIRS_AT_ONCE
    cuts = np.flatnonzero(np.diff(piece_of_row)) + 1
    room = PAIRS_ALWAYS_ALLOWED + PAIRS_PER_ROW * source.size
    parts = []
    for rows in np.split(np.arange(source.size), cuts):
        owner, candidate = expand_ranges(first[rows], last[rows])
        row = rows[owner]
        iou = _iou(box[source[row]], object_box[candidate], crowd[candidate], pixel)
        close = iou >= least_iou
        parts.append((row[close], candidate[close], iou[close]))
        room -= int(close.sum())
        if room < 0:
            raise OverflowError("too many overlapping pairs")
    row, candidate, iou = (np.concatenate(column) for column in zip(*parts, strict=True))
    return row.astype(np.int32), candidate.astype(np.int32), iou


def _objects_to_meet(
    image: Indices, label: Indices, image_starts: Integers, object_label: Indices
) -> tuple[Integers, Integers]:
    """Per row, where the objects of its image and label begin and end."""
    highest_label = max(label.max(initial=0), object_label.max(initial=0))
    label_count = int(highest_label) + 1
    object_key = codes_of(image_starts).astype(np.int64) * label_count + object_label
    key = image.astype(np.int64) * label_count + label
    meets_all = label < 0
    first = np.where(meets_all, image_starts[image], np.searchsorted(object_key, key, "left"))
    last = np.where(meets_all, image_starts[image + 1], np.searchsorted(object_key, key, "right"))
    return first, last


def _iou(box: Floats, true_box: Floats, crowd: Flags, pixel: float) -> Floats:
    with np.errstate(all="ignore"):
        low = np.maximum(box[:, :2], true_box[:, :2])
        high = np.minimum(box[:, :2] + box[:, 2:], true_box[:, :2] + true_box[:, 2:])
        shared_sides = high - low + pixel
        shared = shared_sides.prod(axis=1)
        area = (box[:, 2:] + pixel).prod(axis=1)
        true_area = (true_box[:, 2:] + pixel).prod(axis=1)
        union = np.where(crowd, area, area + true_area - shared)
        return np.where((shared_sides > 0).all(axis=1), shared / union, 0.0)

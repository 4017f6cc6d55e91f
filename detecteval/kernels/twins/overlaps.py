"""Box overlaps."""

import itertools
from collections.abc import Iterator

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, Integers, codes_of, expand_ranges, stable_order

# More overlapping pairs than these two allow together raise OverflowError.
PAIRS_ALWAYS_ALLOWED = 10_000_000
PAIRS_PER_ROW = 50
_PAIRS_AT_ONCE = 500_000
# Up to either of these, it is faster to compare every pair than to make a tree.
_FEW_OBJECTS = 64
_FEW_PAIRS = 20_000
_NEARLY = 0.999  # leaves room for rounding in the area that a box must share

_Pieces = Iterator[tuple[Integers, Integers]]  # of rows and objects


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
    crowded = _crowded_groups(first, last) if least_iou > 0 else []
    proposals = [_pairs_nearby(rows, first, last, box[source[rows]], object_box, pixel, least_iou) for rows in crowded]
    is_plain = np.ones(source.size, bool)
    for rows in crowded:
        is_plain[rows] = False

    room = PAIRS_ALWAYS_ALLOWED + PAIRS_PER_ROW * source.size
    parts: list[tuple[Indices, Indices, Floats]] = []
    with np.errstate(all="ignore"):
        for row, candidate in itertools.chain(_all_pairs(np.flatnonzero(is_plain), first, last), *proposals):
            iou = _iou(box[source[row]], object_box[candidate], crowd[candidate], pixel)
            close = iou >= least_iou
            parts.append((row[close].astype(np.int32), candidate[close].astype(np.int32), iou[close]))
            room -= int(close.sum())
            if room < 0:
                raise OverflowError("too many overlapping pairs")
    pair_row, pair_object, pair_iou = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = stable_order(pair_row, pair_object) if crowded else slice(None)
    return pair_row[order], pair_object[order], pair_iou[order]


def _crowded_groups(first: Integers, last: Integers) -> list[Integers]:
    """Groups of rows that meet the same objects, and so many that a tree of those repays its making."""
    rows = np.flatnonzero(last - first > _FEW_OBJECTS)
    rows = rows[stable_order(first[rows], last[rows])]
    cuts = np.flatnonzero(np.diff(first[rows]) | np.diff(last[rows])) + 1
    return [group for group in np.split(rows, cuts) if (last[group] - first[group]).sum() > _FEW_PAIRS]


def _all_pairs(rows: Integers, first: Integers, last: Integers) -> _Pieces:
    """Each of these rows with each object that it is to meet. There is always a piece."""
    piece_of_row = np.cumsum(last[rows] - first[rows]) // _PAIRS_AT_ONCE
    for piece in np.split(rows, np.flatnonzero(np.diff(piece_of_row)) + 1):
        owner, candidate = expand_ranges(first[piece], last[piece])
        yield piece[owner], candidate


def _pairs_nearby(
    rows: Integers, first: Integers, last: Integers, box: Floats, object_box: Floats, pixel: float, least_iou: float
) -> _Pieces:
    """Each row of one crowded group, whose boxes are `box`, with the objects that may be close enough."""
    from detecteval.kernels.twins.box_tree import BoxTree

    objects = slice(first[rows[0]], last[rows[0]])
    needed = _NEARLY * least_iou * (box[:, 2] + pixel) * (box[:, 3] + pixel)
    for asker, member in BoxTree(object_box[objects], pixel).near(box, needed):
        yield rows[asker], objects.start + member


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
    low = np.maximum(box[:, :2], true_box[:, :2])
    high = np.minimum(box[:, :2] + box[:, 2:], true_box[:, :2] + true_box[:, 2:])
    width, height = (high - low + pixel).T
    shared = width * height
    area = (box[:, 2] + pixel) * (box[:, 3] + pixel)
    true_area = (true_box[:, 2] + pixel) * (true_box[:, 3] + pixel)
    union = np.where(crowd, area, area + true_area - shared)
    return np.where((width > 0) & (height > 0), shared / union, 0.0)

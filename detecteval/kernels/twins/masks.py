"""Checking, measuring and intersecting masks in COCO's compressed run-length code."""

import itertools
from typing import Any

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Integers

_LONGEST_NUMBER = 6  # digits of five bits


def measure_masks(codes: Bytes, span: Integers, size: Integers) -> tuple[Floats, Floats]:
    """The area and tight xywh box of each mask `codes[slice(*span[i])]` of `size[i]`, height and width.

    The area is -1 unless the code is well formed and its runs fill the mask exactly. pycocotools trusts
    its input, so nothing else may reach it.
    """
    area, box = np.full(len(size), -1.0), np.zeros((len(size), 4))
    digits = codes - np.uint8(48)
    for index, (height, width) in enumerate(size.tolist()):
        runs = _runs(digits[slice(*span[index])].astype(np.int64))
        if runs is None or runs.min() < 0 or runs.sum() != height * width:
            continue
        area[index], drawn = runs[1::2].sum(), runs[1::2] > 0
        if area[index]:
            last = runs.cumsum()[1::2][drawn] - 1
            (left, top), (right, bottom) = np.divmod(last - runs[1::2][drawn] + 1, height), np.divmod(last, height)
            low, high = (top.min(), bottom.max()) if (left == right).all() else (0, height - 1)
            box[index] = left[0], low, right[-1] - left[0] + 1, high - low + 1
    return area, box


def mask_iou(
    codes: Bytes, span: Integers, true_codes: Bytes, true_span: Integers, size: Integers, crowd: Flags
) -> Floats:
    """The IoU of each pair of checked masks; against a crowd, the share of the first. Best sorted by the second."""
    from pycocotools import mask

    def encoded(pool: Bytes, spans: Integers, sides: list[int]) -> list[dict[str, Any]]:
        return [{"size": sides, "counts": pool[begin:end].tobytes()} for begin, end in spans.tolist()]

    iou = np.zeros(crowd.size)
    edges = np.flatnonzero(np.diff(2 * true_span[:, 0] + crowd, prepend=-1, append=-1)).tolist()
    for first, last in itertools.pairwise(edges):
        sides, one = size[first].tolist(), slice(first, first + 1)
        found, true = encoded(codes, span[first:last], sides), encoded(true_codes, true_span[one], sides)
        runs = _runs(true_codes[slice(*true_span[first])].astype(np.int64) - 48)
        if runs is not None and not runs[1:].all():  # pycocotools stops where both masks have an empty run
            true = mask.encode(mask.decode(true))
        iou[first:last] = mask.iou(found, true, crowd[one].tolist())[:, 0]
    return iou


def _runs(digits: Integers) -> Integers | None:
    """Each number is signed, five bits a digit, lowest first; from the fourth on, a difference from two before."""
    if not digits.size or digits.max() > 63 or digits[-1] & 32:
        return None
    last = np.flatnonzero(digits & 32 == 0)
    lengths = np.diff(last, prepend=-1)
    if lengths.max() > _LONGEST_NUMBER:
        return None
    first = last - lengths + 1
    runs: Integers = np.add.reduceat((digits & 31) << 5 * (np.arange(digits.size) - np.repeat(first, lengths)), first)
    runs -= (digits[last] >> 4 & 1) << 5 * lengths
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return runs

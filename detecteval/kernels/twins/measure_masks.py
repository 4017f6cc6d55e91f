"""Checking and measuring masks in COCO's compressed run-length code."""

import numpy as np

from detecteval.data.arrays import Floats, Integers

_LONGEST_NUMBER = 6  # digits of five bits


def measure_masks(codes: bytes, bounds: Integers, size: Integers) -> tuple[Floats, Floats]:
    """The area and tight xywh box of each mask `codes[bounds[i]:bounds[i + 1]]` of `size[i]`, height and width.

    The area is -1 unless the code is well formed and its runs fill the mask exactly. pycocotools trusts
    its input, so nothing else may reach it.
    """
    area, box = np.full(len(size), -1.0), np.zeros((len(size), 4))
    digits = np.frombuffer(codes, np.uint8) - np.uint8(48)
    for index, (height, width) in enumerate(size.tolist()):
        runs = _runs(digits[bounds[index] : bounds[index + 1]].astype(np.int64))
        if runs is None or runs.min() < 0 or runs.sum() != height * width:
            continue
        area[index], drawn = runs[1::2].sum(), runs[1::2] > 0
        if area[index]:
            last = runs.cumsum()[1::2][drawn] - 1
            (left, top), (right, bottom) = np.divmod(last - runs[1::2][drawn] + 1, height), np.divmod(last, height)
            low, high = (top.min(), bottom.max()) if (left == right).all() else (0, height - 1)
            box[index] = left[0], low, right[-1] - left[0] + 1, high - low + 1
    return area, box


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

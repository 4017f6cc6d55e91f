"""Checking, measuring and intersecting masks in COCO's compressed run-length code."""

import itertools
from typing import Any

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Integers

# A code is a list of numbers. Each byte is a digit of five bits, with a sixth that says whether more digits follow.
_ZERO_DIGIT = np.uint8(ord("0"))
_HIGHEST_DIGIT = 0b111111
_MORE_FOLLOW = 0b100000
_VALUE = 0b011111
_SIGN = 0b010000  # in a number's last digit
_BITS_PER_DIGIT = 5
_LONGEST_NUMBER = 6  # digits


def measure_masks(codes: Bytes, span: Integers, size: Integers) -> tuple[Floats, Floats]:
    """The area and tight xywh box of each mask `codes[slice(*span[i])]` of `size[i]`, height and width.

    The area is -1 unless the code is well formed and its runs fill the mask exactly. pycocotools trusts
    its input, so nothing else may reach it.
    """
    area = np.full(len(size), -1.0)
    box = np.zeros((len(size), 4))
    for index, (height, width) in enumerate(size.tolist()):
        runs = _runs(codes[slice(*span[index])])
        if runs is None or runs.min() < 0 or runs.sum() != height * width:
            continue
        area[index] = runs[1::2].sum()
        if area[index]:
            box[index] = _tight_box(runs, height)
    return area, box


def _tight_box(runs: Integers, height: int) -> tuple[int, int, int, int]:
    """Runs go down the columns, and every second one is of set pixels."""
    lengths = runs[1::2]
    ends = runs.cumsum()[1::2]
    is_drawn = lengths > 0
    first_column, first_row = np.divmod((ends - lengths)[is_drawn], height)
    last_column, last_row = np.divmod(ends[is_drawn] - 1, height)
    if (first_column == last_column).all():
        top = first_row.min()
        bottom = last_row.max()
    else:  # a run that goes on in the next column touches both edges
        top = 0
        bottom = height - 1
    left = first_column[0]
    right = last_column[-1]
    return left, top, right - left + 1, bottom - top + 1


def mask_iou(
    codes: Bytes, span: Integers, true_codes: Bytes, true_span: Integers, size: Integers, crowd: Flags
) -> Floats:
    """The IoU of each pair of checked masks; against a crowd, the share of the first. Best sorted by the second."""
    from pycocotools import mask

    iou = np.zeros(crowd.size)
    true_identity = 2 * true_span[:, 0] + crowd
    changes = np.flatnonzero(np.diff(true_identity, prepend=-1, append=-1))
    for first, last in itertools.pairwise(changes.tolist()):
        sides = size[first].tolist()
        predicted = [_encoded(codes[begin:end], sides) for begin, end in span[first:last].tolist()]
        true_code = true_codes[slice(*true_span[first])]
        true = [_encoded(true_code, sides)]
        runs = _runs(true_code)
        if runs is not None and not runs[1:].all():  # pycocotools stops where both masks have an empty run
            true = mask.encode(mask.decode(true))
        iou[first:last] = mask.iou(predicted, true, [bool(crowd[first])])[:, 0]
    return iou


def _encoded(code: Bytes, sides: list[int]) -> dict[str, Any]:
    return {"size": sides, "counts": code.tobytes()}


def _runs(code: Bytes) -> Integers | None:
    """None if the code is malformed. From the fourth on, a number is the difference from the run two before."""
    runs = _numbers((code - _ZERO_DIGIT).astype(np.int64))
    if runs is not None:
        runs[1::2] = runs[1::2].cumsum()
        runs[2::2] = runs[2::2].cumsum()
    return runs


def _numbers(digits: Integers) -> Integers | None:
    """Each is signed, with its lowest digit first."""
    if not digits.size or digits.max() > _HIGHEST_DIGIT or digits[-1] & _MORE_FOLLOW:
        return None
    last = np.flatnonzero((digits & _MORE_FOLLOW) == 0)
    lengths = np.diff(last, prepend=-1)
    if lengths.max() > _LONGEST_NUMBER:
        return None
    first = last - lengths + 1
    position = np.arange(digits.size) - np.repeat(first, lengths)
    values = (digits & _VALUE) << (_BITS_PER_DIGIT * position)
    numbers: Integers = np.add.reduceat(values, first)
    is_negative = (digits[last] & _SIGN) != 0
    numbers[is_negative] -= 1 << (_BITS_PER_DIGIT * lengths[is_negative])
    return numbers

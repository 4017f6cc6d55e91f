"""Giving objects to predictions."""

import itertools

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices

FALSE = 0
HIT = 1
IGNORED = 2
_NOBODY = -1


def assign(
    row: Indices,
    candidate: Indices,
    iou: Floats,
    excused: Bytes,
    ignored: Bytes,
    reusable: Flags,
    thresholds: Floats,
    ranges: int,
    second_choice: bool,
) -> tuple[Indices, Bytes, Indices]:
    """Walk the candidate pairs in row order; each row takes one object per size range and IoU threshold.

    With `second_choice` (COCO) it takes the closest free object, a counted one before any ignored one, the
    last of equals. Without (VOC) it tries only the closest object, the first of equals. Bit a of `ignored`
    (per object) and of `excused` (per row, when unmatched) makes the outcome IGNORED in size range a.

    Returns the rows that have a candidate, their outcomes by [range, row, threshold], and the objects they
    took (-1: none) in the first range and at the first threshold.
    """
    rows, firsts = np.unique(row, return_index=True)
    bit = np.arange(ranges)[:, None]
    is_ignored = ((ignored >> bit) & 1).astype(bool)  # by range and object
    is_excused = (excused[rows] >> bit) & 1  # by range and row
    free = np.ones((ignored.size, ranges, thresholds.size), bool)
    partner = np.full((rows.size, ranges, thresholds.size), _NOBODY, np.int32)
    reaches = iou[:, None] >= thresholds
    bounds = np.append(firsts, row.size).tolist()
    for index, (first, last) in enumerate(itertools.pairwise(bounds)):
        chosen = partner[index]
        if second_choice and last - first > 1:
            pairs = sorted(range(first, last), key=iou.__getitem__)
            _choose_among(candidate[pairs], reaches[pairs], free, is_ignored, chosen)
        else:
            closest = max(range(first, last), key=iou.__getitem__)
            pairs = [closest]
            chosen[free[candidate[closest]] & reaches[closest]] = candidate[closest]
        for pair in pairs:
            target = candidate[pair]
            if not reusable[target]:
                free[target] &= chosen != target

    partner = np.ascontiguousarray(partner.transpose(1, 0, 2))
    if_unmatched = np.where(is_excused, IGNORED, FALSE)[:, :, None]
    if_matched = np.where(is_ignored[bit[:, :, None], partner], IGNORED, HIT)
    outcome = np.where(partner == _NOBODY, if_unmatched, if_matched).astype(np.uint8)
    return rows, outcome, partner[0, :, 0].copy()


def _choose_among(targets: Indices, reaches: Flags, free: Flags, is_ignored: Flags, chosen: Indices) -> None:
    """Writes one row's choice by [range, threshold]. `targets` rise in IoU, and better ones overwrite worse ones."""
    for ignored_ones in (True, False):
        for target, reached in zip(targets, reaches, strict=True):
            has_its_turn = is_ignored[:, target, None] == ignored_ones
            chosen[free[target] & reached & has_its_turn] = target

"""Giving objects to predictions."""

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices

FALSE, HIT, IGNORED = 0, 1, 2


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
    is_ignored = (ignored >> bit & 1).astype(bool)
    free = np.ones((ignored.size, ranges, thresholds.size), bool)
    partner = np.full((rows.size, ranges, thresholds.size), -1, np.int32)
    reaches = iou[:, None] >= thresholds
    bounds = np.append(firsts, row.size).tolist()
    for index in range(rows.size):
        pairs = range(bounds[index], bounds[index + 1])
        if len(pairs) > 1 and second_choice:
            chosen = partner[index]
            for wanted_ignored in (True, False):  # better candidates come later and overwrite
                for pair in sorted(pairs, key=iou.__getitem__):
                    fits = (is_ignored[:, candidate[pair]] == wanted_ignored)[:, None]
                    chosen[free[candidate[pair]] & reaches[pair] & fits] = candidate[pair]
        else:
            pairs = range(best := max(pairs, key=iou.__getitem__), best + 1)
            partner[index][free[candidate[best]] & reaches[best]] = candidate[best]
        for pair in pairs:
            if not reusable[candidate[pair]]:
                free[candidate[pair]] &= partner[index] != candidate[pair]

    partner = np.ascontiguousarray(partner.transpose(1, 0, 2))
    unmatched = np.where(excused[rows] >> bit & 1, IGNORED, FALSE)[:, :, None]
    matched = np.where(is_ignored[bit[:, :, None], partner], IGNORED, HIT)
    outcome = np.where(partner < 0, unmatched, matched).astype(np.uint8)
    return rows, outcome, partner[0, :, 0].copy()

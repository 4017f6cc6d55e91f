"""Sweeping ranked cases under weightings of their clusters, for the intervals of AUC, average precision and FROC."""

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, codes_of

_CELLS_AT_ONCE = 1_000_000
_FIXED_TOTALS = 5


def resample_sweep(
    starts: Integers,
    scored_blocks: int,
    positive: Flags,
    cluster: Indices,
    weights: Bytes,
    budgets: Floats,
    linear: bool,
) -> Floats:
    """Each case is repeated as often as `weights[cluster, resample]` says.

    The cases lie in blocks, best first; those of a block with positives are tied. Blocks from `scored_blocks` on are
    never called. Returns these totals by resample: the positives; the negatives; the scored positives; the pairs in
    which the negative is higher, ties counting half; the sum of the precision at each scored positive; and, for each
    row of `budgets`, the positives found within so many false alarms. With budgets, the two before are left at 0.
    """
    from scipy.sparse import csr_array

    block = codes_of(starts)
    blocks = starts.size - 1
    # The product widens every weight that it is given, so it gets only those of the clusters that count.
    used, column = np.unique(cluster, return_inverse=True)
    positives, negatives = (
        csr_array((np.ones(rows.sum(), np.int32), (block[rows], column[rows])), shape=(blocks, used.size))
        for rows in (positive, ~positive)
    )
    steps = np.unique(block[positive])
    scored = slice(int(np.searchsorted(steps, scored_blocks)))

    totals = np.zeros((_FIXED_TOTALS + len(budgets), weights.shape[1]))
    batch_size = max(1, _CELLS_AT_ONCE // (blocks + 1))
    for start in range(0, weights.shape[1], batch_size):
        batch = slice(start, start + batch_size)
        gain = (positives @ weights[used, batch])[steps]
        tied = negatives @ weights[used, batch]
        fp = tied.cumsum(axis=0)[steps]
        fp_above = fp - tied[steps]
        totals[:3, batch] = gain.sum(axis=0), tied.sum(axis=0), gain[scored].sum(axis=0)
        if not len(budgets):
            tp = gain.cumsum(axis=0)
            totals[3, batch] = _in_order(gain * ((fp_above + fp) / 2))
            totals[4, batch] = _in_order((gain * (tp / np.maximum(tp + fp, 1)))[scored])
        for row, budget in enumerate(budgets[:, batch], _FIXED_TOTALS):
            part = np.maximum(budget - fp_above, 0) / np.maximum(fp - fp_above, 1) if linear else 0
            totals[row, batch] = _in_order((gain * np.where(fp <= budget, 1, part))[scored])
    return totals


def _in_order(terms: Floats) -> Floats | float:
    """Unlike sum(), it adds in the order of the compiled kernel."""
    return np.asarray(terms.cumsum(axis=0)[-1]) if len(terms) else 0.0

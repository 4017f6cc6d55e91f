"""Precision envelopes."""

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers
from detecteval.kernels.twins.assign import HIT, IGNORED


def accumulate(
    starts: Integers,
    within_cap: Flags,
    counts: Flags,
    paired: Indices,
    outcome: Bytes,
    objects: Integers,
    recalls: Floats,
    epsilon: float,
) -> tuple[Floats, Floats, Integers, Integers]:
    """Per class and IoU threshold: the envelope at `recalls`, the area under it, the hits, and hits plus false alarms.

    The rows in `paired` have their `outcome` if they are `within_cap`; any other row is false if it `counts`.
    `epsilon` is added to the denominator of precision.
    """
    shape = (objects.size, outcome.shape[1])
    sampled, area = np.zeros((*shape, recalls.size)), np.zeros(shape)
    found, called = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    unpaired = counts.copy()
    unpaired[paired] = False
    unpaired_before = np.concatenate([[0], unpaired.cumsum()])
    bounds = np.searchsorted(paired, starts)
    for label, total in enumerate(np.maximum(objects, 1)):
        part = slice(bounds[label], bounds[label + 1])
        rows = paired[part]
        outcomes = np.where(within_cap[rows, None], outcome[part], IGNORED)
        judged = (outcomes != IGNORED).cumsum(axis=0) + (unpaired_before[rows, None] - unpaired_before[starts[label]])
        called[label] = (outcomes != IGNORED).sum(axis=0) + unpaired[starts[label] : starts[label + 1]].sum()
        for level in range(shape[1]):
            judged_at_hits = judged[outcomes[:, level] == HIT, level]
            hits = np.arange(1, judged_at_hits.size + 1)
            from_the_end = np.maximum.accumulate((hits / (judged_at_hits + epsilon))[::-1])
            sampled[label, level] = np.append(from_the_end[::-1], 0.0)[np.searchsorted(hits / total, recalls)]
            area[label, level] = from_the_end.cumsum()[-1] / total if hits.size else 0.0
            found[label, level] = hits.size
    return sampled, area, found, called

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
    sampled = np.zeros((*shape, recalls.size))
    area = np.zeros(shape)
    found = np.zeros(shape, np.int64)
    called = np.zeros(shape, np.int64)
    is_false = counts.copy()  # at every threshold, since it overlaps nothing
    is_false[paired] = False
    false_before = np.concatenate([[0], is_false.cumsum()])
    paired_starts = np.searchsorted(paired, starts)
    for label, total in enumerate(np.maximum(objects, 1)):
        part = slice(paired_starts[label], paired_starts[label + 1])
        rows = paired[part]
        outcomes = np.where(within_cap[rows, None], outcome[part], IGNORED)
        is_called = outcomes != IGNORED
        false_in_earlier_classes = false_before[starts[label]]
        false_so_far = false_before[rows, None] - false_in_earlier_classes
        called_so_far = is_called.cumsum(axis=0) + false_so_far
        all_false = false_before[starts[label + 1]] - false_in_earlier_classes
        called[label] = is_called.sum(axis=0) + all_false
        for level in range(outcome.shape[1]):
            called_at_hits = called_so_far[outcomes[:, level] == HIT, level]
            found[label, level] = called_at_hits.size
            sampled[label, level], area[label, level] = _envelope(called_at_hits, total, recalls, epsilon)
    return sampled, area, found, called


def _envelope(called_at_hits: Integers, objects: int, recalls: Floats, epsilon: float) -> tuple[Floats, float]:
    """Its value at `recalls`, and the area under it."""
    if not called_at_hits.size:
        return np.zeros(recalls.size), 0.0
    hits = np.arange(1, called_at_hits.size + 1)
    precision = hits / (called_at_hits + epsilon)
    from_the_end = np.maximum.accumulate(precision[::-1])
    envelope = np.append(from_the_end[::-1], 0.0)  # it is 0 at recalls that no hit reaches
    first_to_reach = np.searchsorted(hits / objects, recalls)
    total = from_the_end.cumsum()[-1]  # unlike sum(), it adds in the order of the compiled kernel
    return envelope[first_to_reach], total / objects

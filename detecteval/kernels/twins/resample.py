"""Accumulating under weightings of the images, for the bootstrap."""

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers
from detecteval.kernels.twins.assign import HIT, IGNORED


def resample(
    starts: Integers,
    within_cap: Flags,
    counts: Flags,
    paired: Indices,
    outcome: Bytes,
    image: Indices,
    object_starts: Integers,
    object_image: Indices,
    weights: Bytes,
    steps: int,
    slack: float,
    strict: bool,
    epsilon: float,
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Like `accumulate`, with each row and object repeated as often as `weights[image, resample]` says.

    Returns, by [class, IoU threshold, resample]: the envelope summed over the recall samples, its highest value,
    the hits, and hits plus false alarms; and by [class, resample] the objects. Sample i is `i * (1 / steps)`. A recall
    reaches it if, with `slack` added, it is greater, or equal and not `strict`. With no steps, the sum is the area.
    """
    classes = starts.size - 1
    resamples = weights.shape[1]
    total, highest, found, called = np.zeros((4, classes, outcome.shape[1], resamples))
    objects = np.zeros((classes, resamples))
    is_false = counts.copy()  # at every threshold, since it overlaps nothing
    is_false[paired] = False
    paired_starts = np.searchsorted(paired, starts)
    for label in range(classes):
        own_objects = slice(object_starts[label], object_starts[label + 1])
        objects[label] = weights[object_image[own_objects]].sum(axis=0)
        rows = slice(starts[label], starts[label + 1])
        part = slice(paired_starts[label], paired_starts[label + 1])
        paired_rows = paired[part]
        false_weight = weights[image[rows]] * is_false[rows, None]
        false_so_far = false_weight.cumsum(axis=0, dtype=np.int32)[paired_rows - starts[label]]
        weight = weights[image[paired_rows]].astype(np.int32)
        outcomes_by_level = np.where(within_cap[paired_rows, None], outcome[part], IGNORED).T
        for level, outcomes in enumerate(outcomes_by_level):
            called_weight = weight * (outcomes != IGNORED)[:, None]
            called[label, level] = called_weight.sum(axis=0)
            is_hit = outcomes == HIT
            if not is_hit.any():
                continue
            hits = weight[is_hit].cumsum(axis=0)
            called_so_far = called_weight.cumsum(axis=0) + false_so_far
            precision = hits / (np.maximum(called_so_far[is_hit], 1) + epsilon)
            recall = hits / np.maximum(objects[label], 1)
            reached = _samples_reached(recall, steps, slack, strict)
            total[label, level], highest[label, level] = _envelope(precision, reached)
            found[label, level] = hits[-1]
        called[label] += false_weight.sum(axis=0)
    return total, highest, found, called, objects


def _samples_reached(recall: Floats, steps: int, slack: float, strict: bool) -> Floats:
    """How many samples each recall reaches; with no steps, the recall itself."""
    if not steps:
        return recall
    samples = np.arange(steps + 1) * (1 / steps)
    count = np.searchsorted(samples, recall + slack, "left" if strict else "right")
    return np.where(recall > 0, count, 0.0)


def _envelope(precision: Floats, reached: Floats) -> tuple[Floats, Floats]:
    """Its sum over the samples, and its highest value. Both arguments are by hit and resample."""
    from_the_end = np.maximum.accumulate(precision[::-1])
    newly_reached = np.diff(reached, axis=0, prepend=0)
    terms = from_the_end * newly_reached[::-1]
    total = terms.cumsum(axis=0)[-1]  # unlike sum(), it adds in the order of the compiled kernel
    return total, from_the_end[-1]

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
    classes, levels = starts.size - 1, outcome.shape[1]
    total, highest, found, called = np.zeros((4, classes, levels, weights.shape[1]))
    objects = np.zeros((classes, weights.shape[1]))
    bounds = np.searchsorted(paired, starts)
    for label in range(classes):
        objects[label] = weights[object_image[object_starts[label] : object_starts[label + 1]]].sum(axis=0)
        rows, part = slice(starts[label], starts[label + 1]), slice(bounds[label], bounds[label + 1])
        unpaired = counts[rows].copy()
        unpaired[paired[part] - starts[label]] = False
        false_weights = weights[image[rows]] * unpaired[:, None]
        false_before = false_weights.cumsum(axis=0, dtype=np.int32)[paired[part] - starts[label]]
        weight = weights[image[paired[part]]].astype(np.int32)
        for level, outcomes in enumerate(np.where(within_cap[paired[part], None], outcome[part], IGNORED).T):
            judged = weight * (outcomes != IGNORED)[:, None]
            called[label, level] = judged.sum(axis=0)
            if not (hit := outcomes == HIT).any():
                continue
            hits = weight[hit].cumsum(axis=0)
            precision = hits / (np.maximum((judged.cumsum(axis=0) + false_before)[hit], 1) + epsilon)
            from_the_end = np.maximum.accumulate(precision[::-1])
            reached = _reached(hits / np.maximum(objects[label], 1), steps, slack, strict)
            total[label, level] = (from_the_end * np.diff(reached, axis=0, prepend=0)[::-1]).cumsum(axis=0)[-1]
            highest[label, level], found[label, level] = from_the_end[-1], hits[-1]
        called[label] += false_weights.sum(axis=0)
    return total, highest, found, called, objects


def _reached(recall: Floats, steps: int, slack: float, strict: bool) -> Floats:
    if not steps:
        return recall
    count = np.searchsorted(np.arange(steps + 1) * (1 / steps), recall + slack, "left" if strict else "right")
    return np.where(recall > 0, count, 0.0)

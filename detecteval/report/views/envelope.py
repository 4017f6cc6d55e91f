"""The last step of `ranked`: from the precision at each rank to the envelope, and from that to AP."""

import numpy as np

from detecteval.analysis.boxes import cumulative_steps
from detecteval.analysis.results.ranked import ENVELOPES
from detecteval.analysis.schema import RankedClass
from detecteval.data.arrays import Array, Floats
from detecteval.report.blocks import Table, figure


def steps_of(record: RankedClass) -> dict[str, Array]:
    return cumulative_steps(np.array(record["correct"], bool), np.array(record["confidence"]), record["objects"])


def sum_table(name: str, record: RankedClass, interpolation: str) -> Table:
    """One row for each stretch of recall over which the height is the same, and their sum. Needs objects."""
    objects = record["objects"]
    steps = steps_of(record)
    rule = ENVELOPES.get(interpolation)
    height_name = "precision" if rule is None else "envelope"
    heights = np.append(steps[height_name][steps["correct"]], 0.0)  # at each hit, and beyond the last

    if rule and rule.steps:
        reaching_hit = np.searchsorted(steps["recall"][steps["correct"]], rule.recalls)
        rows = _sample_rows(heights[reaching_hit])
        weight_name = "samples"
        how = f"AP is the mean of the envelope at {rule.steps + 1} evenly spaced recalls."
    else:
        rows = _area_rows(heights, objects)
        weight_name = "width"
        how = f"AP is the area under the {height_name}: each hit adds 1/{objects:,} of recall."
    if rule:
        how = f"The envelope is the best precision at that recall or any higher one. {how}"
    header = ["recall", height_name, weight_name, "adds"]
    return Table(f"{name}: from the {height_name} to AP", header, [*rows, ["AP", "", "", figure(record["AP"])]], how)


def _sample_rows(heights: Floats) -> list[list[str]]:
    samples = heights.size
    rows = []
    for start, end in _level_stretches(heights):
        recalls = dict.fromkeys(f"{sample / (samples - 1):g}" for sample in (start, end - 1))
        adds = heights[start] * (end - start) / samples
        rows.append([" to ".join(recalls), figure(heights[start]), f"{end - start} of {samples}", figure(adds)])
    return rows


def _area_rows(heights: Floats, objects: int) -> list[list[str]]:
    """The last height stands for all the objects that were never found."""
    rows = []
    for start, end in _level_stretches(heights[:objects]):
        reached = end if heights[start] else objects
        recalls = f"{figure(start / objects)} to {figure(reached / objects)}"
        width = (reached - start) / objects
        rows.append([recalls, figure(heights[start]), figure(width), figure(heights[start] * width)])
    return rows


def _level_stretches(heights: Floats) -> list[tuple[int, int]]:
    starts = np.flatnonzero(np.diff(heights, prepend=np.inf)).tolist()
    return list(zip(starts, [*starts[1:], heights.size], strict=True))

"""Which prediction takes which object, and the rules that spare some of the others."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, first_of_each
from detecteval.detection.protocols import Protocol
from detecteval.detection.similarity import Overlaps
from detecteval.kernels import loops
from detecteval.kernels.loops import FALSE, HIT, IGNORED

EVERY_SIZE = np.uint8(255)  # one bit per size range


class Assignment(NamedTuple):
    """The fields are those of `Matches`."""

    paired: Indices
    outcome: Bytes
    partner: Indices


class Roles(NamedTuple):
    """Per object."""

    present: Flags  # it can be matched at all
    reusable: Flags  # it can be matched more than once
    ignored: Bytes  # bit a: it does not count in size range a
    is_group: Flags | None  # it is one object that absorbs the predictions within it


def assigned(
    overlaps: Overlaps, on_regions: Overlaps | None, excused: Bytes, roles: Roles, protocol: Protocol
) -> Assignment:
    """`on_regions` are the overlaps with regions to ignore."""
    thresholds = np.array(protocol.thresholds)
    on_groups = None
    if roles.is_group is not None:
        with_group = roles.is_group[overlaps.object]
        on_groups = overlaps.where(with_group)
        overlaps = overlaps.where(~with_group)
    pardons = [overlaps] if protocol.ignores_repeats else []
    pardons += [] if on_regions is None else [on_regions]

    if protocol.unscored:
        assignment = _largest(overlaps, pardons, excused, roles)
    else:
        sizes = len(protocol.sizes)
        rule = protocol.second_choice
        assignment = Assignment(
            *loops.assign(*overlaps, excused, roles.ignored, roles.reusable, thresholds, sizes, rule)
        )
    if on_groups is not None:
        assignment = _absorbed(_covering(assignment, on_groups.row, excused), on_groups, thresholds)
    for pardon in pardons:
        assignment = _pardoned(_covering(assignment, pardon.row, excused), pardon, thresholds)
    return assignment


def _largest(overlaps: Overlaps, pardons: list[Overlaps], excused: Bytes, roles: Roles) -> Assignment:
    """The matching must know which rows cost nothing if it leaves them out."""
    from detecteval.detection.unscored import largest_matching

    excused = excused.copy()
    for pardon in pardons:
        excused[pardon.row] = EVERY_SIZE
    return Assignment(*largest_matching(overlaps, excused, roles.ignored, roles.reusable))


def _covering(assignment: Assignment, rows: Indices, excused: Bytes) -> Assignment:
    """A copy in which these rows too have outcomes of their own."""
    paired = np.union1d(assignment.paired, rows).astype(np.int32)
    sizes, _, levels = assignment.outcome.shape
    is_excused = (excused[paired] >> np.arange(sizes)[:, None]) & 1
    outcome = np.where(is_excused, IGNORED, FALSE).astype(np.uint8)[:, :, None].repeat(levels, axis=2)
    partner = np.full(paired.size, -1, np.int32)
    earlier = paired.searchsorted(assignment.paired)
    outcome[:, earlier] = assignment.outcome
    partner[earlier] = assignment.partner
    return Assignment(paired, outcome, partner)


def _pardoned(assignment: Assignment, pardon: Overlaps, thresholds: Floats) -> Assignment:
    """A false row is ignored at each threshold that one of its pairs in `pardon` reaches."""
    closest = np.zeros(assignment.paired.size)
    np.maximum.at(closest, assignment.paired.searchsorted(pardon.row), pardon.iou)
    is_spared = (assignment.outcome == FALSE) & (closest[:, None] >= thresholds)
    assignment.outcome[is_spared] = IGNORED
    return assignment


def _absorbed(assignment: Assignment, on_groups: Overlaps, thresholds: Floats) -> Assignment:
    """A row that is no hit goes to the group that covers most of it. A group's first row finds it."""
    paired, outcome, partner = assignment
    closest_first = np.lexsort((on_groups.object, -on_groups.iou, on_groups.row))
    closest = closest_first[np.diff(on_groups.row[closest_first], prepend=-1) != 0]
    position = paired.searchsorted(on_groups.row[closest])
    group = on_groups.object[closest]
    for level, threshold in enumerate(thresholds):
        absorbed = np.flatnonzero((outcome[0, position, level] != HIT) & (on_groups.iou[closest] >= threshold))
        finders = absorbed[first_of_each(group[absorbed])]
        outcome[:, position[absorbed], level] = IGNORED
        outcome[:, position[finders], level] = HIT
        if level == 0:
            partner[position[finders]] = group[finders]
    return assignment

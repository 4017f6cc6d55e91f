"""Labels with which the model disagrees.

A faulty label turns what would have been a hit into a disagreement. So faults explain a share of the disagreements of
a kind that grows with the number of hits for each of them, at that score. The rest are the model's own errors.
"""

from typing import NamedTuple

import numpy as np

from detecteval.analysis.box_pairs import Boxes, box_pairs
from detecteval.analysis.matched import Matched
from detecteval.analysis.suspects.listing import (
    BAD_BOX,
    SPURIOUS,
    WRONG_CLASS,
    Suspects,
    suspected_gaps,
    suspected_objects,
)
from detecteval.analysis.suspects.witnesses import Witnesses, share_of
from detecteval.data.arrays import Array, Flags, Floats, first_of_each
from detecteval.detection.similarity import Overlaps

# The odds of a fault where its sign is as common as a hit. They set the scale of suspicion.
_PRIOR_ODDS = 0.03
_UNSEEN = 0.2  # of those odds, since the lack of a prediction is a weaker sign
_ONLY_LOOSE = 0.1  # likewise, for a label that is hit all the same
_LOOSE = 0.25  # of the way from the IoU threshold to a perfect fit
_SAME_THING = 0.5  # the IoU at which two predictions are taken to show one thing
_INSIDE = 0.8  # of a prediction's box
_SIZE_GROUPS = 5
_ENOUGH_OBJECTS = 20  # for a group's own rate to outweigh that of all


class _Pairs(NamedTuple):
    """Witnesses and the objects that they overlap."""

    witness: Array
    object: Array
    iou: Floats
    same_class: Flags

    def take(self, which: Array) -> "_Pairs":
        entries = np.flatnonzero(which) if which.dtype == bool else which
        return _Pairs._make(column[entries] for column in self)


def disputed_labels(matched: Matched, overlaps: Overlaps, witnesses: Witnesses) -> list[Suspects]:
    """An object may be in several of the parts."""
    matches = matched.matches
    threshold = matches.protocol.thresholds[0]
    pairs = _heard_pairs(matched, overlaps, witnesses)
    fits = pairs.iou >= threshold
    is_open = witnesses.open_to_doubt[pairs.object]

    # A false prediction accuses no label if it only repeats a hit, or lies on what is ignored.
    is_excused = np.where(is_open, fits & pairs.same_class, fits | pairs.same_class)
    accuses = witnesses.is_false & ~_flags(pairs.witness[is_excused], witnesses.rows.size)
    is_unplaced = accuses & ~_flags(pairs.witness[fits], witnesses.rows.size)
    is_loose = pairs.iou < threshold + _LOOSE * (1 - threshold)
    is_own_hit = is_open & (witnesses.taken[pairs.witness] == pairs.object)

    on_other_class = _strongest_per_object(pairs.take(accuses[pairs.witness] & fits), witnesses)
    beside = _strongest_per_object(pairs.take(is_unplaced[pairs.witness] & pairs.same_class), witnesses)
    loose = pairs.take(is_own_hit & is_loose)
    wrong_class = _accused(matched, witnesses, WRONG_CLASS, on_other_class, witnesses.doubt[on_other_class.object])
    bad_box = _accused(matched, witnesses, BAD_BOX, beside, witnesses.doubt[beside.object])
    loose_box = _accused(matched, witnesses, BAD_BOX, loose, np.ones(loose.iou.size), _ONLY_LOOSE)

    # One prediction accuses once: beside a label that nothing finds, it points to that label.
    is_spent = _flags(beside.witness[~matches.found()[beside.object]], witnesses.rows.size)
    has_neighbour = _flags(pairs.witness[pairs.same_class & ~is_own_hit], witnesses.rows.size)
    missing = _missing(matched, witnesses, is_unplaced, is_spent, has_neighbour)
    is_explained = _flags(np.concatenate([on_other_class.object, beside.object]), matches.object_label.size)
    return [wrong_class, bad_box, loose_box, *missing, _unseen(matched, witnesses, is_explained)]


def _heard_pairs(matched: Matched, overlaps: Overlaps, witnesses: Witnesses) -> _Pairs:
    witness = witnesses.of_row.take(overlaps.row)
    heard = np.flatnonzero(witness >= 0)
    witness, objects = witness[heard].astype(np.intp), overlaps.object[heard].astype(np.intp)  # these index fastest
    same_class = witnesses.label[witness] == matched.matches.object_label[objects]
    return _Pairs(witness, objects, overlaps.iou[heard], same_class)


def _flags(indices: Array, count: int) -> Flags:
    flags = np.zeros(count, bool)
    flags[indices] = True
    return flags


def _strongest_per_object(pairs: _Pairs, witnesses: Witnesses) -> _Pairs:
    """Each witness points to its least supported object, and each object keeps its highest witness."""
    pairs = pairs.take(np.argsort(-witnesses.doubt[pairs.object] * pairs.iou, kind="stable"))
    pairs = pairs.take(first_of_each(pairs.witness))
    pairs = pairs.take(np.argsort(-witnesses.standing[pairs.witness], kind="stable"))
    return pairs.take(first_of_each(pairs.object))


def _odds(witnesses: Witnesses, cases: Array, weights: Floats | None = None) -> Floats:
    # Where the counts cannot tell two scores apart, the higher is still believed more.
    by_standing = 0.5 + witnesses.standing[cases]
    return _PRIOR_ODDS * by_standing * witnesses.hits_per_case(cases, at=cases, weights=weights)


def _accused(
    matched: Matched, witnesses: Witnesses, kind: int, pairs: _Pairs, doubt: Floats, strength: float = 1
) -> Suspects:
    odds = strength * doubt * _odds(witnesses, pairs.witness, doubt)
    rows = witnesses.rows[pairs.witness]
    return suspected_objects(matched, kind, pairs.object, share_of(odds), rows=rows, overlap=pairs.iou)


def _missing(
    matched: Matched, witnesses: Witnesses, is_unplaced: Flags, is_spent: Flags, has_neighbour: Flags
) -> list[Suspects]:
    """Predictions in the open and those beside a label of their class are counted apart, each against like hits."""
    is_gap = is_unplaced & ~is_spent
    if matched.scene is not None:
        is_gap[_repeated_or_in_crowds(matched, witnesses, np.flatnonzero(is_unplaced))] = False
    parts = []
    for is_alike in (has_neighbour, ~has_neighbour):
        cases = np.flatnonzero(is_gap & is_alike)
        share_of_hits = ((witnesses.is_hit & is_alike).sum() + 1) / (witnesses.is_hit.sum() + 2)
        odds = share_of_hits * _odds(witnesses, cases)
        parts.append(suspected_gaps(matched, witnesses.rows[cases], share_of(odds)))
    return parts


def _repeated_or_in_crowds(matched: Matched, witnesses: Witnesses, among: Array) -> Array:
    """The witnesses that show the same thing as a higher one, or lie within a crowd of their class."""
    assert matched.scene is not None
    truth, predictions = matched.scene
    ranking = matched.matches.ranking
    rows = witnesses.rows[among]
    boxes = Boxes(ranking.image[rows], predictions.box.take(ranking.source[rows], axis=0), witnesses.label[among])
    classless = boxes._replace(label=np.zeros_like(boxes.label))
    one, other, _ = box_pairs(classless, classless, _SAME_THING)
    score = ranking.score[rows]
    is_lower = (score[one] < score[other]) | ((score[one] == score[other]) & (one > other))

    regions = Boxes(truth.image, truth.box, truth.label).take(np.flatnonzero(truth.crowd))
    members = box_pairs(boxes, regions, _INSIDE, as_share=True).row
    return among.take(np.concatenate([one[is_lower], members]))


def _unseen(matched: Matched, witnesses: Witnesses, is_explained: Flags) -> Suspects:
    """Labels that nothing finds count for more where the model finds most objects of that class and size."""
    matches = matched.matches
    found = matches.found()
    is_unseen = witnesses.open_to_doubt & ~found & ~is_explained & ~matches.lost_to_cap
    is_found = witnesses.open_to_doubt & found
    objects = np.flatnonzero(is_unseen)
    groupings = [matches.object_label]
    if matched.scene is not None and objects.size:
        area = matched.scene[0].area
        edges = np.sort(area)[np.arange(1, _SIZE_GROUPS) * area.size // _SIZE_GROUPS]
        groupings.append(np.searchsorted(edges, area).astype(np.int32))

    overall = (objects.size + 1) / (objects.size + is_found.sum() + 1)
    odds = np.full(objects.size, _UNSEEN * _PRIOR_ODDS * (1 - overall) / overall)
    for group in groupings:
        unseen = np.bincount(group[objects])[group[objects]]
        seen = np.bincount(group, is_found)[group[objects]]
        in_group = (unseen + _ENOUGH_OBJECTS * overall) / (unseen + seen + _ENOUGH_OBJECTS)
        odds *= np.sqrt(overall / in_group)  # class and size go together, so each counts by half
    return suspected_objects(matched, SPURIOUS, objects, share_of(odds))

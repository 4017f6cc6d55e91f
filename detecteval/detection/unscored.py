"""Matching predictions that have no scores, so that no order may decide."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, stable_order, take_rows
from detecteval.data.columns import CERTAIN, Predictions, Truth
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import FALSE, HIT, IGNORED


def in_order_of_boxes(truth: Truth, predictions: Predictions) -> tuple[Truth, Predictions]:
    """Without their scores. Among equally good matchings, the order of the rows then plays no part."""
    strata = [] if truth.strata is None else list(truth.strata.T.astype(str))
    objects = np.lexsort([*strata, truth.crowd, truth.difficult, truth.area, *truth.box.T, truth.label, truth.image])
    per_object = ("image", "label", "box", "area", "crowd", "difficult", "shapes", "strata", "ids")
    true_columns = take_rows(truth, objects, *per_object)
    areas = [] if predictions.area is None else [predictions.area]
    rows = np.lexsort([*areas, *predictions.box.T, predictions.label, predictions.image])
    columns = take_rows(predictions, rows, "image", "label", "box", "area", "shapes")
    return dataclasses.replace(truth, **true_columns), Predictions(**columns, score=np.full(rows.size, CERTAIN))


def largest_matching(
    overlaps: Overlaps, excused: Bytes, ignored: Bytes, reusable: Flags
) -> tuple[Indices, Bytes, Indices]:
    """The most hits, then the fewest false alarms, then the highest IoUs. It returns what `loops.assign` does."""
    rows, row_of_pair = np.unique(overlaps.row, return_inverse=True)
    is_counted = (ignored & 1) == 0
    partner = np.full(rows.size, -1, np.int32)
    shared = reusable[overlaps.object]
    partner[row_of_pair[shared]] = overlaps.object[shared]  # unless they find something better
    is_excused = (excused[rows] & 1) == 1
    would_be_false = (partner < 0) & ~is_excused

    # No matching has to give up one of these for the other (Mendelsohn and Dulmage), so they may simply add.
    merit = is_counted[overlaps.object].astype(float) + would_be_false[row_of_pair]
    is_candidate = ~shared & (merit > 0)
    row, target, iou = Overlaps(row_of_pair.astype(np.int32), overlaps.object, overlaps.iou).where(is_candidate)
    for pairs in _best_pairs(row, target, merit[is_candidate], iou):
        partner[row[pairs]] = target[pairs]

    if_unmatched = np.where(is_excused, IGNORED, FALSE)
    outcome = np.where(partner < 0, if_unmatched, np.where(is_counted[partner], HIT, IGNORED))
    return rows, outcome.astype(np.uint8).reshape(1, -1, 1), partner


def _best_pairs(row: Indices, target: Indices, merit: Floats, iou: Floats) -> Iterator[Integers]:
    """Each set of predictions and objects that hang together is solved on its own."""
    if not row.size:
        return
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_target = int(row.max()) + 1
    nodes = first_target + int(target.max()) + 1
    _, component_of_node = connected_components(coo_array((merit, (row, first_target + target)), (nodes, nodes)))
    component = component_of_node[row]
    is_alone = np.bincount(component)[component] == 1
    yield np.flatnonzero(is_alone)

    others = np.flatnonzero(~is_alone)
    others = others[stable_order(component[others])]
    for pairs in np.split(others, np.flatnonzero(np.diff(component[others])) + 1) if others.size else ():
        weight = merit[pairs] * (pairs.size + 1) + iou[pairs]  # all IoUs together weigh less than one merit
        yield pairs[_heaviest(row[pairs], target[pairs], weight)]


def _heaviest(row: Indices, target: Indices, weight: Floats) -> Flags:
    """Which pairs make the one-to-one matching of the greatest weight."""
    from scipy.optimize import linear_sum_assignment

    (rows, down), (targets, across) = (np.unique(side, return_inverse=True) for side in (row, target))
    if rows.size * targets.size > limits.UNSCORED_PAIRS:
        raise InputError(
            f"In one image, {rows.size:,} predictions and {targets.size:,} objects of a class overlap in one chain; "
            f"the limit of {spell('unscored')} is {limits.UNSCORED_PAIRS:,} pairs. Cut the image into tiles."
        )
    weights = np.zeros((rows.size, targets.size))
    weights[down, across] = weight
    chosen_rows, chosen_targets = linear_sum_assignment(weights, maximize=True)
    target_of_row = np.full(rows.size, -1)
    target_of_row[chosen_rows] = chosen_targets
    return np.asarray(target_of_row[down] == across)

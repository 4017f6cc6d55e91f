"""Keypoints, as one array of [row, keypoint, x y visibility], compared by COCO's object keypoint similarity."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import spell
from detecteval.geometry.base import (
    ALL_AREAS,
    LARGE_AREAS,
    MEDIUM_AREAS,
    TOUCHING,
    Bounds,
    Criterion,
    Faults,
    GatheredShapes,
    Geometry,
)
from detecteval.geometry.registry import geometry_named
from detecteval.geometry.rows import flat_numbers
from detecteval.geometry.scanned import ScannedShapes
from detecteval.kernels import loops
from detecteval.kernels.pieces import in_pieces

# COCO's 17 keypoints: the nose, then eyes, ears, shoulders, elbows, wrists, hips, knees and ankles in pairs.
_NOSE_SPREAD = 0.26
_PAIR_SPREADS = (0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89)
COCO_SIGMAS = tuple(spread / 10 for spread in [_NOSE_SPREAD, *np.repeat(_PAIR_SPREADS, 2).tolist()])

_NUMBERS_PER_POINT = 3
_VISIBILITY = 2  # its place among those numbers
_ALL_POINTS, _LABELLED_ONLY = False, True  # to the kernel
_PAIRS_AT_ONCE = 1000
_NEGLIGIBLE = 700  # beyond it, exp() underflows, which is slow
_EPSILON = np.spacing(1)  # what pycocotools adds to an area
_RELATIVE_MARGIN = 1e-6  # far more than rounding can take from a coordinate


class KeypointGeometry(Geometry):
    plural = "keypoints"
    similarity_name = "OKS"
    batch_key = "keypoints"
    default_caps = (20,)
    default_size_ranges = (ALL_AREAS, MEDIUM_AREAS, LARGE_AREAS)
    recall_by_threshold = True

    def chosen_sigmas(self, given: Iterable[float] | None) -> tuple[float, ...]:
        return COCO_SIGMAS if given is None else tuple(given)

    def gather(self, values: Iterable[Any], count: int, *, scored: bool) -> tuple[GatheredShapes, Floats, Faults]:
        faults: Faults = {}
        numbers = _in_one_piece(values, count)
        if numbers is None:
            numbers, faults = _row_by_row(values, count)
        if not limits.are_coordinates(numbers):
            for row in np.flatnonzero(limits.rows_beyond_coordinates(numbers)).tolist():
                faults[row] = "a keypoint is NaN or infinite. Give finite numbers."
                numbers[row] = 0
        keypoints = numbers.reshape(count, numbers.shape[1] // _NUMBERS_PER_POINT, _NUMBERS_PER_POINT)
        box = loops.keypoint_boxes(keypoints, not scored)  # COCO puts unlabelled true points at the origin
        return GatheredShapes(self, keypoints), box, faults

    def never_counts(self, truth: Truth) -> Flags:
        if truth.shapes is None:  # there are no objects
            return super().never_counts(truth)
        return _without_labels(_keypoints_of(truth))

    def bounds(self, truth: Truth, predictions: Predictions, criterion: Criterion) -> Bounds:
        _check_skeletons(truth, predictions, criterion.sigmas)
        if not criterion.least:
            return super().bounds(truth, predictions, criterion)
        return Bounds(_padded_box_around(_keypoints_of(predictions)), _within_reach(truth, criterion), TOUCHING)

    def similarity(
        self, truth: Truth, predictions: Predictions, objects: Indices, predicted: Indices, criterion: Criterion
    ) -> Floats:
        true_keypoints = _keypoints_of(truth)
        sides = _keypoints_of(predictions), true_keypoints, truth.box, truth.area + _EPSILON
        variances = (np.array(criterion.sigmas) * 2) ** 2
        is_compared = _is_labelled(true_keypoints) | _without_labels(true_keypoints)[:, None]
        points_compared = is_compared.sum(axis=1)
        similarity = np.empty(objects.size)
        in_file_order = np.argsort(predicted)  # in which memory is read several times as fast
        for start in range(0, objects.size, _PAIRS_AT_ONCE):
            pairs = in_file_order[start : start + _PAIRS_AT_ONCE]
            errors = loops.keypoint_errors(*sides, variances, predicted[pairs], objects[pairs])
            closeness = np.exp(-np.minimum(errors, _NEGLIGIBLE))  # NumPy's exp, whose last bit is the reference's
            closeness *= is_compared.take(objects[pairs], axis=0)
            similarity[pairs] = closeness.sum(axis=1) / points_compared[objects[pairs]]
        return similarity

    def of_regions(self) -> Geometry:
        return geometry_named("bbox")

    def outline(self, side: Truth | Predictions, row: int) -> Floats:
        points = _keypoints_of(side)[row]
        if isinstance(side, Truth):
            points = points[_is_labelled(points)]
        return np.stack([points[:, :2], points[:, :2]], axis=1)


def _keypoints_of(side: Truth | Predictions) -> Floats:
    assert isinstance(side.shapes, np.ndarray)
    return side.shapes


def _is_labelled(keypoints: Floats) -> Flags:
    return keypoints[..., _VISIBILITY] > 0


def _without_labels(keypoints: Floats) -> Flags:
    return np.asarray(~_is_labelled(keypoints).any(axis=1))


def _in_one_piece(values: Iterable[Any], count: int) -> Floats | None:
    """The scanner's numbers as they are, if every row has the same skeleton."""
    if not isinstance(values, ScannedShapes) or not count:
        return None
    lengths = values.columns.list_length
    if lengths.size != count or lengths[0] % _NUMBERS_PER_POINT or (lengths != lengths[0]).any():
        return None
    return values.columns.numbers.reshape(count, -1)


def _row_by_row(values: Iterable[Any], count: int) -> tuple[Floats, Faults]:
    """Rows of another length than the most common one are the broken ones."""
    rows = []
    malformed = {}
    for row, value in enumerate(values):
        numbers = flat_numbers(value)
        rows.append(numbers)
        if not numbers.size or numbers.size % _NUMBERS_PER_POINT:
            malformed[row] = value
    usual = _most_common(numbers.size for row, numbers in enumerate(rows) if row not in malformed)
    wanted = f"{usual} numbers, as in the others" if usual else "numbers"
    table = np.zeros((count, usual))
    faults = {}
    for row, numbers in enumerate(rows):
        if usual and numbers.size == usual:
            table[row] = numbers
        else:
            given = malformed.get(row, numbers.tolist())
            faults[row] = f"keypoints is {quoted(given)}. Give {wanted}: x, y and visibility for each."
    return table, faults


def _most_common(lengths: Iterable[int]) -> int:
    """The longest of those that are equally common, or 0 if there are none."""
    occurrences = Counter(lengths)
    longest_first = sorted(occurrences, reverse=True)
    return max(longest_first, key=occurrences.__getitem__, default=0)


def _check_skeletons(truth: Truth, predictions: Predictions, sigmas: tuple[float, ...]) -> None:
    true_count = _keypoints_of(truth).shape[1]
    predicted_count = _keypoints_of(predictions).shape[1]
    if not true_count == predicted_count == len(sigmas):
        raise InputError(
            f"The truth has {true_count} keypoints, the predictions {predicted_count}, and there are "
            f"{len(sigmas)} sigmas. All must agree; give {spell('sigmas')} for a skeleton other than COCO's."
        )


def _padded_box_around(keypoints: Floats) -> Floats:
    """Points in a line have a box without area, which would overlap nothing."""
    box = loops.keypoint_boxes(keypoints, _ALL_POINTS)

    def pad(rows: slice) -> None:
        for axis in (0, 1):  # NumPy is slow on rows of two
            box[rows, axis + 2] += 1 + _RELATIVE_MARGIN * np.abs(box[rows, axis])

    in_pieces(pad, len(box))
    return box


def _within_reach(truth: Truth, criterion: Criterion) -> Floats:
    """Per object, a box in which a prediction must have a point for its similarity to meet the criterion."""
    keypoints = _keypoints_of(truth)
    tripled_box = np.hstack([truth.box[:, :2] - truth.box[:, 2:], 3 * truth.box[:, 2:]])
    around_labels = loops.keypoint_boxes(keypoints, _LABELLED_ONLY)
    target = np.where(_without_labels(keypoints)[:, None], tripled_box, around_labels)
    corner = target[:, :2]
    sides = target[:, 2:]
    area = truth.area[:, None] + _EPSILON
    reach = 2 * max(criterion.sigmas) * np.sqrt(-2 * np.log(criterion.least) * area)
    reach = reach + 1 + _RELATIVE_MARGIN * (reach + np.abs(corner) + sides)
    return np.hstack([corner - reach, sides + 2 * reach])

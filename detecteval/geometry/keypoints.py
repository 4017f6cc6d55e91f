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
from detecteval.geometry.scanned import ScannedShapes

# COCO's 17 keypoints: the nose, then eyes, ears, shoulders, elbows, wrists, hips, knees and ankles in pairs.
_NOSE_SPREAD = 0.26
_PAIR_SPREADS = (0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89)
COCO_SIGMAS = tuple(spread / 10 for spread in [_NOSE_SPREAD, *np.repeat(_PAIR_SPREADS, 2).tolist()])

_NUMBERS_PER_POINT = 3
_VISIBILITY = 2  # its place among those numbers
_ROWS_AT_ONCE = 1024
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
        return GatheredShapes(self, keypoints), _box_around(keypoints, labelled_only=not scored), faults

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
        keypoints = _keypoints_of(predictions)
        sigmas = np.array(criterion.sigmas)
        similarity = np.empty(objects.size)
        for start in range(0, objects.size, _PAIRS_AT_ONCE):
            pairs = slice(start, start + _PAIRS_AT_ONCE)
            points = keypoints.take(predicted[pairs], axis=0)
            similarity[pairs] = _keypoint_similarity(points, truth, objects[pairs], sigmas)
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
        numbers = _flat_numbers(value)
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


def _flat_numbers(value: Any) -> Floats:
    try:
        return np.asarray(value, np.float64).ravel()
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def _most_common(lengths: Iterable[int]) -> int:
    """The longest of those that are equally common, or 0 if there are none."""
    occurrences = Counter(lengths)
    longest_first = sorted(occurrences, reverse=True)
    return max(longest_first, key=occurrences.__getitem__, default=0)


def _box_around(keypoints: Floats, *, labelled_only: bool = False) -> Floats:
    """Zeros where there is no point. COCO puts a true object's unlabelled ones at the origin."""
    box = np.zeros((len(keypoints), 4))
    if not keypoints.size:
        return box
    for start in range(0, len(keypoints), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        points = keypoints[rows, :, :2].T.copy()  # NumPy reduces long rows several times faster than short ones
        if labelled_only:
            points[:, ~_is_labelled(keypoints[rows]).T] = np.nan
        low = np.fmin.reduce(points, axis=1)
        high = np.fmax.reduce(points, axis=1)
        box[rows, :2] = low.T
        box[rows, 2:] = (high - low).T
    return np.nan_to_num(box) if labelled_only else box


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
    box = _box_around(keypoints)
    box[:, 2:] += 1 + _RELATIVE_MARGIN * np.abs(box[:, :2])
    return box


def _within_reach(truth: Truth, criterion: Criterion) -> Floats:
    """Per object, a box in which a prediction must have a point for its similarity to meet the criterion."""
    keypoints = _keypoints_of(truth)
    tripled_box = np.hstack([truth.box[:, :2] - truth.box[:, 2:], 3 * truth.box[:, 2:]])
    around_labels = _box_around(keypoints, labelled_only=True)
    target = np.where(_without_labels(keypoints)[:, None], tripled_box, around_labels)
    corner = target[:, :2]
    sides = target[:, 2:]
    area = truth.area[:, None] + _EPSILON
    reach = 2 * max(criterion.sigmas) * np.sqrt(-2 * np.log(criterion.least) * area)
    reach = reach + 1 + _RELATIVE_MARGIN * (reach + np.abs(corner) + sides)
    return np.hstack([corner - reach, sides + 2 * reach])


def _keypoint_similarity(points: Floats, truth: Truth, objects: Indices, sigmas: Floats) -> Floats:
    """Of `points[i]` and `objects[i]`. For an object without labelled points, distances are to its tripled box."""
    true_points = _keypoints_of(truth).take(objects, axis=0)
    counts = _is_labelled(true_points)
    offset = points - true_points
    unlabelled = np.flatnonzero(~counts.any(axis=1))
    offset[unlabelled, :, :2] = _offset_from_tripled_box(points[unlabelled], truth.box[objects[unlabelled]])
    counts[unlabelled] = True
    squared_distance = offset[..., 0] ** 2 + offset[..., 1] ** 2
    area = truth.area[objects, None] + _EPSILON
    error = squared_distance / (sigmas * 2) ** 2 / area / 2
    closeness = np.exp(-np.minimum(error, _NEGLIGIBLE))
    return np.asarray((closeness * counts).sum(axis=1) / counts.sum(axis=1))


def _offset_from_tripled_box(points: Floats, box: Floats) -> Floats:
    position = points[..., :2]
    corner = box[:, None, :2]
    sides = box[:, None, 2:]
    before = np.maximum(0, corner - sides - position)
    beyond = np.maximum(0, position - (corner + sides * 2))
    return np.asarray(before + beyond)

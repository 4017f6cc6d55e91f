"""The probabilistic IoU, which takes the least rectangle around a quadrilateral as a Gaussian."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats

_EPSILON = 1e-7  # part of the definition, like the greatest distance
_GREATEST_DISTANCE = 100
_MARGIN = 1.001  # for rounding, around the boxes that propose pairs


class Gaussians(NamedTuple):
    x: Floats
    y: Floats
    variance_x: Floats
    variance_y: Floats
    covariance: Floats
    root_determinant: Floats


def gaussians_of(corners: Floats) -> Floats:
    """A row of the fields of `Gaussians` for each quadrilateral."""
    x = np.ascontiguousarray(corners.T[0::2]) - corners[:, 0]
    y = np.ascontiguousarray(corners.T[1::2]) - corners[:, 1]
    cosine, sine = _direction_of_least_rectangle(x, y)
    (along, width), (across, height) = _spans(x, y, cosine, sine)
    variance_along = width**2 / 12
    variance_across = height**2 / 12
    gaussians = Gaussians(
        x=corners[:, 0] + along * cosine - across * sine,
        y=corners[:, 1] + along * sine + across * cosine,
        variance_x=variance_along * cosine**2 + variance_across * sine**2,
        variance_y=variance_along * sine**2 + variance_across * cosine**2,
        covariance=(variance_along - variance_across) * cosine * sine,
        root_determinant=width * height / 12,
    )
    return np.column_stack(gaussians)


def _direction_of_least_rectangle(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """One of its sides lies along an edge of the convex hull, and so along a line through two corners."""
    least_area = np.full(x.shape[1], np.inf)
    best = np.zeros((2, x.shape[1]))
    best[0] = 1
    for start, end in itertools.combinations(range(4), 2):
        step = np.array([x[end] - x[start], y[end] - y[start]])
        with np.errstate(invalid="ignore"):  # a repeated corner gives NaN, which is never less
            direction = step / np.hypot(*step)
        (_, width), (_, height) = _spans(x, y, *direction)
        best = np.where(width * height < least_area, direction, best)
        least_area = np.fmin(least_area, width * height)
    return best[0], best[1]


def _spans(x: Floats, y: Floats, cosine: Floats, sine: Floats) -> list[tuple[Floats, Floats]]:
    """The middle and the length of the corners' span along this direction, and across it."""
    ends = [(shadow.min(axis=0), shadow.max(axis=0)) for shadow in (x * cosine + y * sine, y * cosine - x * sine)]
    return [((low + high) / 2, high - low) for low, high in ends]


def probabilistic_iou(rows: Floats, other_rows: Floats) -> Floats:
    """One minus the Hellinger distance of each pair. A shape of no area is like no other."""
    one = Gaussians(*rows.T)
    other = Gaussians(*other_rows.T)
    variance_x = one.variance_x + other.variance_x
    variance_y = one.variance_y + other.variance_y
    covariance = one.covariance + other.covariance
    across = one.x - other.x
    down = one.y - other.y
    with np.errstate(all="ignore"):
        determinant = variance_x * variance_y - covariance**2
        of_centres = (variance_y * across**2 + variance_x * down**2 - 2 * covariance * across * down) / determinant / 4
        of_forms = np.log(determinant / (4 * one.root_determinant * other.root_determinant)) / 2
        distance = of_centres + of_forms
    distance = np.where(np.isfinite(distance), distance, np.inf).clip(_EPSILON, _GREATEST_DISTANCE)
    return np.asarray((1 - np.sqrt(1 - np.exp(-distance) + _EPSILON)).clip(0))


def boxes_of_reach(rows: Floats, least: float) -> Floats:
    """Upright boxes that overlap for every pair with a probabilistic IoU of `least` or more.

    At a Bhattacharyya distance B, the centres are at most 2 sqrt(B) times the sum of the deviations apart on any axis.
    """
    gaussians = Gaussians(*rows.T)
    distance = max(-math.log(1 + _EPSILON - (1 - least) ** 2), _EPSILON)
    deviations = np.sqrt(np.column_stack([gaussians.variance_x, gaussians.variance_y]))
    reach = _MARGIN * 2 * math.sqrt(distance) * deviations
    return np.hstack([np.column_stack([gaussians.x, gaussians.y]) - reach, 2 * reach])

"""The IoU of constructed quadrilaterals, against shapely's and against exact arithmetic."""

import csv
import math

import numpy as np
import pytest
import shapely

from detecteval.geometry.corners import corners_of_turned
from detecteval.geometry.oriented_gaussians import boxes_of_reach, probabilistic_iou
from detecteval.geometry.registry import geometry_named
from detecteval.kernels import loops, using_threads

PAIRS = 1500


def gathered(values, *, scored=True):
    shapes, _, faults = geometry_named("obb").gather(values, len(values), scored=scored)
    return shapes.columns, faults


def arguments(found, true, crowd=False, least=0.0):
    (one, _), (other, _) = gathered(found), gathered(true)
    rows = np.arange(len(found), dtype=np.int32)
    return one.corners, one.area, other.corners, other.area, np.full(rows.size, crowd), rows, rows, least


def iou_of(found, true, crowd=False):
    return loops.quadrilateral_iou(*arguments(found, true, crowd))


def polygons(corners):
    return shapely.polygons(corners.reshape(-1, 4, 2))


def rectangles(rng, count=PAIRS):
    return np.column_stack([rng.uniform(0, 30, (count, 2)), rng.uniform(1, 40, (count, 2)), rng.uniform(-7, 7, count)])


def quadrilaterals(rng, kind):
    """On a small grid, shapes share edges and corners, repeat corners, and have no area."""
    if kind == "rectangles":
        return corners_of_turned(rectangles(rng))
    corners = rng.integers(0, 4, (4 * PAIRS, 8)).astype(float) if kind == "grid" else rng.uniform(0, 9, (4 * PAIRS, 8))
    shapes = polygons(corners)
    return corners[shapely.is_valid(shapes) | (shapely.area(shapely.convex_hull(shapes)) == 0)][:PAIRS]


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("crowd", [False, True])
@pytest.mark.parametrize("kind", ["rectangles", "any", "grid"])
def test_iou_equals_shapelys(kind, crowd):
    rng = np.random.default_rng(0)
    found, true = quadrilaterals(rng, kind), quadrilaterals(rng, kind)
    one, other = shapely.make_valid(polygons(found)), shapely.make_valid(polygons(true))
    shared = shapely.area(shapely.intersection(one, other))
    whole = shapely.area(one) if crowd else shapely.area(one) + shapely.area(other) - shared
    expected = np.divide(shared, whole, out=np.zeros(PAIRS), where=whole > 0)
    assert (expected > 0).mean() > 0.4
    np.testing.assert_allclose(iou_of(found, true, crowd), expected, rtol=0, atol=1e-11)
    wanted = expected >= 0.5
    at_half = loops.quadrilateral_iou(*arguments(found, true, crowd, least=0.5))
    np.testing.assert_allclose(at_half[wanted], expected[wanted], rtol=0, atol=1e-11)


@pytest.mark.usefixtures("native")
@pytest.mark.parametrize("seed", range(4))
def test_the_kernel_equals_its_twin_to_the_bit(seed):
    rng = np.random.default_rng(seed)
    upright = corners_of_turned(rectangles(rng) * [1, 1, 1, 1, 0])
    kinds = [quadrilaterals(rng, kind) for kind in ("rectangles", "any", "grid")]
    shapes = np.vstack([*kinds, upright, rng.integers(0, 3, (PAIRS, 8))]) + [0, 0.1, 1e7, -1e15][seed]
    others = np.where(rng.random((len(shapes), 1)) < 0.1, shapes, np.roll(shapes, 1, axis=0))
    given = list(arguments(shapes, others, least=seed / 4))
    given[4] = rng.random(len(shapes)) < 0.3
    for threads in (1, 3):
        with using_threads(threads):
            np.testing.assert_array_equal(loops.quadrilateral_iou(*given), loops.quadrilateral_iou.twin(*given))


@pytest.mark.usefixtures("native")
@pytest.mark.parametrize("count", [0, 1, 70_000])
def test_the_kernel_turns_boxes_as_its_twin_does(count):
    rows = rectangles(np.random.default_rng(0), count) - [0, 0, 3, 3, 0]
    given = rows, np.cos(rows[:, 4]), np.sin(rows[:, 4])
    with using_threads(3):
        for actual, expected in zip(loops.turn_boxes(*given), loops.turn_boxes.twin(*given), strict=True):
            np.testing.assert_array_equal(actual, expected)


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("kind", ["rectangles", "any"])
def test_a_shape_is_itself_from_any_corner_and_in_either_winding(kind):
    corners = quadrilaterals(np.random.default_rng(1), kind).reshape(-1, 4, 2)
    for order in ([0, 1, 2, 3], [2, 3, 0, 1], [3, 2, 1, 0], [1, 0, 3, 2]):
        assert set(iou_of(corners, corners[:, order])) == {1}


@pytest.mark.usefixtures("either_kernel")
def test_the_distance_from_the_origin_changes_nothing():
    rng = np.random.default_rng(2)
    found, true = quadrilaterals(rng, "grid"), quadrilaterals(rng, "grid")
    np.testing.assert_array_equal(iou_of(found + 2.0**40, true + 2.0**40), iou_of(found, true))


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("direction", [(1, 0), (1, 1), (3, 4), (-7, 2), (1, 30)])
def test_whole_number_rectangles_that_share_half_have_exactly_half(direction):
    """Each is three steps long, and the second starts one step on: two are shared, of four."""
    rng = np.random.default_rng(3)
    step = np.array(direction) * rng.integers(1, 60, (PAIRS, 1))
    across = np.array([-direction[1], direction[0]]) * rng.integers(1, 60, (PAIRS, 1))
    corners = rng.integers(-9000, 9000, (PAIRS, 1, 2)) + np.stack([0 * step, 3 * step, 3 * step + across, across], 1)
    assert set(iou_of(corners, corners + step[:, None])) == {0.5}


def test_five_numbers_turn_clockwise_on_screen():
    corners = corners_of_turned(np.array([[10, 20, 10, 5, math.atan2(3, 4)]]))
    np.testing.assert_allclose(corners, [[7.5, 15, 15.5, 21, 12.5, 25, 4.5, 19]])


def test_the_forms_may_be_mixed_and_are_left_unchanged():
    rows = np.array([[5.0, 5, -2, 4, 0]])
    shapes, faults = gathered([[1, 1, 32, 32, 0.3], [[0, 0], [4, 0], [1, 1], [0, 4]], rows[0]])
    assert (shapes.area.tolist(), faults) == ([1024, 4, 0], {})
    gathered(rows)
    assert rows.tolist() == [[5, 5, -2, 4, 0]]


@pytest.mark.parametrize(
    "corners",
    [
        [0, 0, 0, 0, 0, 0, 0, 0],
        [0, 0, 9, 9, 3, 3, 5, 5],
        [0, 0, 9, 0, 9, 0, 0, 9],
        [0, 0, 4, 0, 9, 0, 0, 9],
        [0, 0, 9, 0, 4, 0, 0, 9],
        [0.1, 0.033333, 0.2, 0.066667, 0.4, 0.133333, 0.5, 0.166667],
    ],
)
def test_points_lines_and_triangles_are_not_refused(corners):
    assert gathered([corners], scored=False)[1] == {}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([0, 0, 9, 0, 0, 9, 9, 9], "crosses itself"),
        ([0, 0, 200, 2, 200, 0, 0, 2], "crosses itself"),
        ([5, 5, -1, 2, 0], "negative width"),
        ([5, 5, 1, 2, 45], "degrees"),
        ([5, 5, 1, 2, math.inf], "infinite"),
        ([0, 0, 1, 0, 1, 1, 0, math.nan], "NaN"),
        ([5, 5, 1, 2], "angle in radians"),
        (None, "missing"),
    ],
)
def test_a_broken_row_is_a_fault_of_its_own(value, cause):
    _, faults = gathered([[1, 1, 1, 1, 1], value, [0, 0, 1, 0, 1, 1, 0, 1]], scored=False)
    assert list(faults) == [1]
    assert cause in faults[1]


def test_the_gaussian_is_that_of_shapelys_least_rectangle():
    corners = quadrilaterals(np.random.default_rng(4), "any")
    root_determinant = gathered(corners)[0].gaussians[:, -1]
    np.testing.assert_allclose(12 * root_determinant, shapely.area(shapely.oriented_envelope(polygons(corners))))


@pytest.mark.parametrize("least", [0.001, 0.1, 0.5, 0.9])
def test_the_boxes_of_reach_propose_every_pair(least):
    rng = np.random.default_rng(5)
    turned = rectangles(rng, 20_000)
    near = turned * rng.normal(1, 0.05, turned.shape)
    near[:, :2] += rng.normal(0, 30, (len(near), 2)) * rng.random((len(near), 1)) ** 3
    one, other = gathered(turned)[0].gaussians, gathered(near)[0].gaussians
    wanted = probabilistic_iou(one, other) >= least
    box, other_box = boxes_of_reach(one, least)[wanted], boxes_of_reach(other, least)[wanted]
    assert wanted.sum() > 100
    assert (box[:, :2] < other_box[:, :2] + other_box[:, 2:]).all()
    assert (other_box[:, :2] < box[:, :2] + box[:, 2:]).all()


def test_both_ious_equal_the_recorded_ones(public_data):
    with (public_data / "oriented/rules/pairs.csv").open() as file:
        numbers = np.array([row[1:] for row in csv.reader(file)][1:], float)
    found, true = numbers[:, :5], numbers[:, 5:10]
    np.testing.assert_allclose(iou_of(found, true), numbers[:, 10], rtol=0, atol=1e-11)
    probabilistic = probabilistic_iou(gathered(found)[0].gaussians, gathered(true)[0].gaussians)
    np.testing.assert_allclose(probabilistic, numbers[:, 12], rtol=0, atol=1e-6)

"""DOTA's rules, on constructed quadrilaterals."""

import pytest

import detecteval

CORNERS = ["x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"]


def table(*spans, **more):
    """Slanted strips of one height, each from its left to its right end."""
    rows = [(left, 0, right, 0, right + 8, 16, left + 8, 16) for left, right in spans]
    return {"image": ["a"] * len(rows), **dict(zip(CORNERS, map(list, zip(*rows, strict=True)), strict=True)), **more}


def ap(truth, predictions, protocol="dota"):
    return detecteval.evaluate(truth, predictions, protocol=protocol).summary["AP"]


@pytest.mark.usefixtures("either_kernel")
def test_an_iou_of_exactly_one_half_is_no_hit():
    assert ap(table((0, 32)), table((0, 16), score=[1])) == 0
    assert ap(table((0, 32)), table((0, 17), score=[1])) == pytest.approx(1)


def test_a_recall_of_three_tenths_does_not_reach_that_level():
    spans = [(100 * place, 100 * place + 20) for place in range(10)]
    assert ap(table(*spans), table(*spans[:3], score=[0.9, 0.8, 0.7])) == pytest.approx(3 / 11)


def test_only_the_closest_object_is_tried():
    assert ap(table((0, 20), (2, 22)), table((0, 20), (0, 20), score=[0.9, 0.8])) == pytest.approx(6 / 11)


def test_a_difficult_object_absorbs_until_version_one_and_a_half():
    truth = table((0, 20), (100, 120), difficult=[1, 0])
    found = table((0, 20), (0, 20), (100, 120), score=[0.9, 0.8, 0.7])
    assert ap(truth, found) == pytest.approx(1)
    assert ap(truth, found, "dota-1.5") == pytest.approx((6 + 5 * 2 / 3) / 11)

"""The warnings about turned and solid boxes name the shape that reads them."""

import pytest

import detecteval

FLAT = {"image": ["a"], "class": ["bar"], "cx": [50], "cy": [50], "w": [40], "h": [4], "score": [0.9]}
TURNED = FLAT | {"angle_deg": [90]}
SOLID = FLAT | {"zmin": [0], "zmax": [5]}


def fixes(truth, predictions, **options):
    warnings = detecteval.evaluate(truth, predictions, **options).warnings
    return [own["fix"] for own in warnings if "fix" in own and own["code"] in ("turned-boxes", "solid-boxes")]


def twice(table, **second):
    return {key: [values[0], second.get(key, values[0])] for key, values in table.items()}


@pytest.mark.parametrize(("truth", "predictions"), [(TURNED, FLAT), (FLAT, TURNED)])
def test_one_turned_side_is_enough(truth, predictions):
    assert fixes(truth, predictions) == [["--iou-type", "obb"]]
    assert detecteval.evaluate(truth, predictions, iou_type="obb").summary["AP"] == 0
    assert fixes(truth, predictions, iou_type="obb") == []


def test_a_fix_that_would_be_refused_is_not_offered():
    solid = twice(SOLID, image="b", zmin=9, zmax=20)
    assert fixes(solid, solid) == [["--iou-type", "box3d"]]
    assert fixes(solid, FLAT) == []
    assert fixes(solid, solid, protocol="voc12") == []
    assert fixes(TURNED, FLAT, protocol="voc12") == []

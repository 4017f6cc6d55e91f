"""Points, against the rule in a few lines of Python."""

import math

import numpy as np
import pandas as pd
import pytest

import detecteval

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")


def hits_by_rule(truth, found, axes, within, threshold):
    free = truth.to_dict("records")
    for mark in sorted(found[found.score >= threshold].to_dict("records"), key=lambda mark: -mark["score"]):

        def distance(true, mark=mark):
            return math.sqrt(sum((true[axis] - mark[axis]) ** 2 for axis in axes))

        near = [
            true
            for true in free
            if true["image"] == mark["image"]
            and (distance(true) < true["radius"] if within == "radius" else distance(true) <= within)
        ]
        if near:
            free.remove(min(near, key=distance))
    return len(truth) - len(free)


def hits(truth, found, within, threshold=0.0):
    result = detecteval.evaluate(truth, found, iou_type="point", within=within, threshold=threshold).to_dict()
    return result["classes"]["object"]["at_threshold"]["tp"]


@pytest.mark.parametrize("within", [6, "radius"])
@pytest.mark.parametrize("axes", ["xy", "xyz"])
@pytest.mark.parametrize("seed", range(2))
def test_crowded_points_are_matched_by_the_rule(seed, axes, within, either_kernel):
    random = np.random.default_rng(seed)

    def points(count, title, values):
        places = {axis: random.uniform(-20, 20, count) for axis in axes}
        return pd.DataFrame({"image": random.choice(["a", "b"], count), **places, title: values})

    truth = points(80, "radius", random.uniform(1, 10, 80))
    found = points(300, "score", random.random(300))
    for threshold in (0.0, 0.7):
        assert hits(truth, found, within, threshold) == hits_by_rule(truth, found, axes, within, threshold) > 5


def test_exactly_the_distance_is_a_hit_and_exactly_the_radius_is_none():
    truth = {"image": ["a"], "x": [0], "y": [0], "z": [0], "radius": [7]}
    found = {"image": ["a"], "x": [2], "y": [-3], "z": [6], "score": [0.9]}
    assert [hits(truth, found, within) for within in (7, math.nextafter(7, 0), "radius")] == [1, 0, 0]


def test_the_nearest_object_is_taken_whatever_its_radius():
    truth = {"image": ["a", "a"], "x": [0, 10], "y": [0, 0], "radius": [5, 50]}
    found = {"image": ["a", "a"], "x": [4, 30], "y": [0, 0], "score": [0.9, 0.8]}
    assert hits(truth, found, "radius") == 2


def test_gaps_between_slices_speak_of_points():
    images = list("abcd")
    truth = {"image": images, "x": [10] * 4, "y": [10] * 4}
    found = {"image": images, "x": [10, 10, 10, 90], "y": [10] * 4, "score": [0.9] * 4}
    slices = {"image": images, "site": list("xxyy")}
    text = str(detecteval.evaluate(truth, found, iou_type="point", within=3, slices=slices))
    assert "point recall" in text
    assert "box" not in text

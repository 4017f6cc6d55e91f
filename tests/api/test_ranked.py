from fractions import Fraction

import pandas as pd
import pytest
from conftest import ROOT

import detecteval

SCORES, CORRECT = [0.9, 0.8, 0.7, 0.6, 0.5], [1, 0, 0, 1, 1]


def test_plastic_fixture(answers):
    result = detecteval.ranked(ROOT / "fixtures/plastic.csv", objects=10)
    curve = result.pr_curve()
    assert result.summary["AP"] == pytest.approx(answers["plastic"]["AP"])
    assert curve.precision.tolist() == answers["plastic"]["precision"]
    assert curve.recall.tolist() == answers["plastic"]["recall"]
    assert (curve.precision[1], curve.recall[1]) == (1, 0.2)


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [
        ("all-points", (1 + 2 * Fraction(3, 5)) / 4),
        ("none", (1 + Fraction(2, 4) + Fraction(3, 5)) / 4),
        ("11-point", (3 + 5 * Fraction(3, 5)) / 11),
        ("101-point", (26 + 50 * Fraction(3, 5)) / 101),
    ],
)
def test_interpolations(interpolation, expected):
    result = detecteval.ranked(SCORES, CORRECT, objects=4, interpolation=interpolation)
    assert result.summary["AP"] == pytest.approx(float(expected), abs=1e-15)


def test_many_classes_from_a_data_frame():
    table = pd.DataFrame({"Class": ["a", "b", "a"], "Score": [0.2, 0.5, 0.9], "Correct": [True, False, False]})
    result = detecteval.ranked(table, objects={"a": 1, "b": 0, "c": 2})
    assert [record["AP"] for record in result.to_dict()["classes"].values()] == [0.5, None, 0]
    assert result.summary["AP"] == 0.25


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"objects": None}, "objects=10"),
        ({"objects": 2}, "3 of its predictions are right"),
        ({"classes": list("aabbb")}, "one number"),
        ({"classes": list("aabbb"), "objects": {"a": 3}}, "no count for 'b'"),
        ({"correct": [1, 0, 0, 1, "FN"]}, "row 4"),
        ({"correct": [1]}, "differ in length"),
        ({"scores": [1, 2, None, 4, 5]}, "row 2"),
    ],
)
def test_bad_input(changes, words):
    with pytest.raises(detecteval.InputError, match=words):
        detecteval.ranked(**{"scores": SCORES, "correct": CORRECT, "objects": 4} | changes)

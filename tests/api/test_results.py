import json
import pickle

import numpy as np
import pytest
from scenes import codes, tiny_scene

import detecteval

BOX = (0, 0, 10, 10)


@pytest.fixture(params=["evaluate", "classify", "counts", "ranked"])
def result(request, waste):
    return {
        "evaluate": lambda: detecteval.evaluate(*waste),
        "classify": lambda: detecteval.classify([0, 1, 1, 0], {"a": [1, 2, 3, 2], "b": [4, 3, 5, 1]}),
        "counts": lambda: detecteval.counts(tp=1, fp=2, fn=3, tn=4),
        "ranked": lambda: detecteval.ranked([0.9, 0.1], [1, 0], objects=2),
    }[request.param]()


def test_results_pickle(result):
    copy = pickle.loads(pickle.dumps(result))
    assert copy.to_dict() == result.to_dict()
    assert copy.per_class.equals(result.per_class)


def test_results_cannot_be_changed(result):
    before = str(result.to_dict())
    result.to_dict()["settings"].clear()
    with pytest.raises(TypeError):
        result.summary["AP"] = 1
    with pytest.raises(AttributeError):
        result.summary = {}
    assert str(result.to_dict()) == before


def test_results_render(result):
    assert "<table>" in result._repr_html_()
    assert max(map(len, str(result).splitlines())) <= 80


def test_names_stay_text():
    result = detecteval.evaluate(*tiny_scene([(1, "<b>\x1b[2J", BOX)], []))
    assert "<b>" not in result._repr_html_()
    assert "\x1b" not in str(result)


def test_curves_are_data_frames():
    predictions = [(1, "a", BOX, 0.9), (2, "a", BOX, 0.8)]
    result = pickle.loads(pickle.dumps(detecteval.evaluate(*tiny_scene([(1, "a", BOX), (3, "a", BOX)], predictions))))
    assert result.pr_curve("a")[["precision", "recall"]].to_numpy().tolist() == [[1, 0.5], [0.5, 0.5]]
    assert result.roc_curve("a")[["fpr", "sensitivity"]].to_numpy().tolist() == [[0, 0], [0, 0.5], [1, 0.5], [1, 1]]
    with pytest.raises(detecteval.InputError, match="'a'"):
        result.pr_curve("b")


@pytest.mark.parametrize(
    ("expression", "met"),
    [
        ("AP>=0.5", True),
        ("AP>0.5", False),
        ("summary/AP <= 0.5", True),
        ("classes/a~1b/AP>=1", True),
        ("classes/*/AP>=0", True),
        ("classes/*/AP>0", False),
        ("classes/none/AP>=0", False),
        ("classes/a~1b/precision/0>0.9", True),
    ],
)
def test_requirements(expression, met):
    result = detecteval.ranked([0.9, 0.1], [1, 0], classes=["a/b", "c"], objects={"a/b": 1, "c": 1, "none": 0})
    assert result.require(expression).passed is met


@pytest.mark.parametrize("expression", ["AP", "AP=1", "AP>=x", "AP>=nan", "mAP>0", "classes/all>0", "classes/*/no>0"])
def test_requirements_that_lead_nowhere(expression):
    with pytest.raises(detecteval.InputError, match="require"):
        detecteval.ranked([0.9], [1], objects=1).require(expression)


def test_warnings_go_through_pythons():
    with pytest.warns(detecteval.InputWarning, match="scores-all-equal") as caught:
        detecteval.ranked([1, 1], [1, 0], objects=1)
    assert caught[0].filename == __file__


def test_the_summary_can_be_logged_but_not_changed(result):
    assert json.loads(json.dumps(result.summary)) == pickle.loads(pickle.dumps(result.summary)) == result.summary
    with pytest.raises(TypeError):
        result.summary.update(AP=1)


def test_settings_tell_grids_apart_that_differ_in_the_last_bit(waste):
    default, other = (detecteval.evaluate(*waste, iou=grid) for grid in (None, np.arange(0.5, 1, 0.05)))
    assert default.to_dict()["settings"]["iou"] == [hundredths / 100 for hundredths in range(50, 100, 5)]
    assert other.to_dict()["settings"]["iou"] == np.arange(0.5, 1, 0.05).tolist()
    assert default.signature != other.signature


def test_counts_of_one_label_are_warned_of():
    assert codes(detecteval.counts(tp=3, fp=0, fn=1, tn=0)) == codes(detecteval.counts(tp=0, fp=3, fn=0, tn=1))
    assert "one-label" in codes(detecteval.counts(tp=3, fp=0, fn=1, tn=0))

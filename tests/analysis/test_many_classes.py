"""The confusion matrix of a detector with more classes than a whole matrix can hold."""

import json
import tracemalloc

import numpy as np
import pytest
from scenes import tiny_scene

import detecteval
from detecteval.analysis.class_confusion import confusion_matrix
from detecteval.data import limits

CLASSES = 130
BOX = (0, 0, 40, 40)


def name(label):
    return f"c{label:03}"


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "CLASSES_IN_WHOLE_MATRIX", 120)
    monkeypatch.setattr(limits, "CLASSES_IN_SMALLER_MATRIX", 90)


@pytest.fixture
def scene():
    """Each class has a hit. Besides, 129 is called 128 three times, 127 is missed, and 126 is called on nothing."""
    true = [*range(CLASSES), 129, 129, 129, 127, None]
    called = [*range(CLASSES), 128, 128, 128, None, 126]
    objects = [(image, name(label), BOX) for image, label in enumerate(true) if label is not None]
    predictions = [(image, name(label), BOX, 0.9) for image, label in enumerate(called) if label is not None]
    return tiny_scene(objects, predictions)


@pytest.mark.usefixtures("low_limits")
def test_the_most_confused_classes_are_named_and_the_rest_summed(scene):
    matrix = detecteval.evaluate(*scene).confusion
    assert list(matrix) == [*map(name, [*range(86), 126, 127, 128, 129]), "(other classes)", "(background)"]
    expected = np.diag([1] * 90 + [40, 0])
    expected[89, 88] = 3
    expected[87, -1] = expected[-1, 86] = 1
    np.testing.assert_array_equal(matrix, expected)


def test_the_matrix_is_whole_up_to_the_limit(scene, monkeypatch):
    monkeypatch.setattr(limits, "CLASSES_IN_WHOLE_MATRIX", CLASSES)
    assert list(detecteval.evaluate(*scene).confusion) == [*map(name, range(CLASSES)), "(background)"]


@pytest.mark.usefixtures("low_limits")
def test_the_terminal_and_the_json_say_that_classes_are_summed(scene, cli, tmp_path):
    for file, content in zip(["truth.json", "found.json"], scene, strict=True):
        (tmp_path / file).write_text(json.dumps(content))
    run = cli("evaluate", "truth.json", "found.json", "--errors", "--json", "result.json")
    assert run.status == 0
    assert "c129 c128 3" in " ".join(run.out.split())
    assert "sums the rest as (other classes)" in " ".join(run.out.split())
    confusion = json.loads((tmp_path / "result.json").read_text())["errors"]["confusion"]
    assert confusion["labels"][-2:] == ["(other classes)", "(background)"]


@pytest.mark.usefixtures("low_limits")
def test_the_plot_shows_only_single_classes(scene):
    from matplotlib.figure import Figure

    ax = detecteval.evaluate(*scene).plot_confusion(ax=Figure().subplots())
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == [*map(name, [*range(76), 126, 127, 128, 129]), "(background)"]
    assert "80 most confused of over 120" in ax.get_title("left") + ax.get_title()


def test_13000_classes_need_little_memory_and_keep_the_most_frequent_confusion():
    # Each class of the first thousand is confused once with each of five others; the last pair, twice.
    true = np.concatenate([np.arange(1000).repeat(5), [12_999] * 2])
    called = np.concatenate([(np.arange(1000)[:, None] + np.arange(1, 6)).ravel(), [12_998] * 2])
    classes = list(map(str, range(13_000)))
    tracemalloc.start()
    try:
        matrix = confusion_matrix(classes, true, called)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 20e6
    assert matrix["labels"][-4:-2] == ["12998", "12999"]
    assert matrix["counts"][-3][-4] == 2
    assert np.sum(matrix["counts"]) == true.size

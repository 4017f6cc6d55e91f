"""The figures show the result's numbers, fit their pages, and leave matplotlib as they found it."""

import inspect
import pickle
import subprocess
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
from matplotlib.figure import Figure

import detecteval
from detecteval.api.plotting import Plotting
from detecteval.report.plots import class_drawings, overall_drawings, render, style
from detecteval.report.thinning import thinned

EXAMPLES = Path(detecteval.__file__).parent / "examples"


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def area(patch):
    x, y = patch.get_xy().T
    return abs(np.trapezoid(y, x))


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def waste():
    files = EXAMPLES / "waste/truth.json", EXAMPLES / "waste/checkpoints/epoch30.json"
    return detecteval.evaluate(*files, bootstrap=20)


@pytest.fixture(scope="module")
def compared():
    return detecteval.compare(EXAMPLES / "waste/truth.json", EXAMPLES / "waste/checkpoints", bootstrap=20)


@pytest.fixture(scope="module")
def screening():
    return detecteval.classify([1, 0, 1, 0], [0.9, 0.8, 0.6, 0.1], target="who-tb-2014")


def test_the_shaded_area_is_the_ap(ax):
    result = detecteval.ranked([0.9, 0.8, 0.7, 0.6], [True, False, False, True], objects=4)
    assert result.plot_pr(ax=ax) is ax
    raw, envelope = ax.lines
    assert list(raw.get_ydata()) == pytest.approx([1, 1 / 2, 1 / 3, 1 / 2])
    assert (raw.get_linestyle(), envelope.get_linestyle()) == ("-", "--")
    assert area(ax.patches[0]) == pytest.approx(0.375)


def test_a_classifier_has_a_chance_level(screening, ax):
    screening.plot_pr(ax=ax)
    assert legend(ax) == ["Precision", "Chance 0.500", "AP 0.833"]
    assert area(ax.patches[0]) == pytest.approx(5 / 6)


def test_roc_marks_the_operating_point(screening, ax):
    curve, _, point = screening.plot_roc(ax=ax).lines
    assert curve.get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
    assert point.get_xydata().tolist() == [[0.5, 1]]


def test_thresholds_mark_the_choice_and_the_target(screening, ax):
    sensitivity, _, chosen, *targets = screening.plot_thresholds(ax=ax).lines
    x, y = sensitivity.get_xydata()[::-1].T
    assert np.interp([0.3, 0.7, 0.95], x, y).tolist() == [1, 0.5, 0]
    assert chosen.get_xdata()[0] == 0.6
    assert [line.get_ydata()[0] for line in targets] == [0.9, 0.7]


def test_the_largest_floats_count_in_the_outer_bins(ax):
    """np.nan_to_num makes them of infinite logits."""
    detecteval.classify([0, 1], np.nan_to_num([-np.inf, np.inf])).plot_scores(ax=ax)
    ax.figure.draw_without_rendering()
    assert [patch.get_xy()[:, 1].max() for patch in ax.patches] == [1, 1]


def test_scores_count_the_unscored(waste, ax):
    sweep = waste._curves.sweep("plastic")
    assert legend(waste.plot_scores("plastic", ax=ax))[1] == f"46 negatives, {46 - sweep.fp[-1]} with no score"


def test_the_two_by_two_has_truth_in_rows(ax):
    detecteval.counts(tp=1, fp=2, fn=3, tn=4).plot_confusion(ax=ax)
    assert [text.get_text() for text in ax.texts] == ["TP\n1", "FN\n3", "FP\n2", "TN\n4"]


def test_bars_and_intervals_are_the_documents(waste, ax):
    waste.plot_ap(ax=ax)
    records = [waste._document["classes"][label.get_text()] for label in ax.get_yticklabels()]
    assert [bar.get_width() for bar in ax.patches] == [record["AP"] for record in records]
    assert [list(ends[:, 0]) for ends in ax.collections[0].get_segments()] == [list(r["ci"]["AP"]) for r in records]


def one_box_each(true_classes, called_classes, scores):
    """An image for each class, with one object and one prediction exactly on it."""
    images = list(range(len(scores)))
    truth = {"image_id": images, "class": true_classes, "bbox": [[0, 0, 20, 20]] * len(images)}
    return truth, truth | {"class": called_classes, "score": scores}


def test_the_bars_of_errors_are_the_ap_that_each_kind_costs(ax):
    """A false alarm outranks the only hit, which halves the AP; nothing else is wrong."""
    truth, found = one_box_each(["can"], ["can"], [0.8])
    found = {"image_id": [0, 0], "class": ["can"] * 2, "bbox": [[0, 0, 20, 20], [50, 50, 9, 9]], "score": [0.8, 0.9]}
    detecteval.evaluate(truth, found, protocol="voc12").plot_errors(ax=ax)
    assert [bar.get_width() for bar in ax.patches] == [0, 0, 0, 0, 0.5, 0]


def test_reliability_skips_empty_bins(ax):
    sides = one_box_each(["can"] * 3 + ["jar"], ["can"] * 4, [0.25, 0.25, 0.95, 0.95])
    detecteval.evaluate(*sides).plot_reliability(ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[0.25, 1], [0.95, 0.5]]


def test_checkpoints_follow_the_models(compared, ax):
    expected = [model["summary"]["AP"] for model in compared._document["models"].values()]
    assert list(compared.plot_checkpoints(ax=ax).lines[0].get_ydata()) == expected


def test_a_large_matrix_is_cut_and_says_so(ax):
    classes = [f"class {index}" for index in range(200)]
    detecteval.evaluate(*one_box_each(classes, classes[::-1], [0.9] * 200)).plot_confusion(ax=ax)
    assert ax.images[0].get_array().shape == (81, 81)
    assert "80 most confused of 200" in ax.get_title()


def test_kinds(waste, compared):
    def kinds(result, name):
        parts = result._view(), result._curves
        return [drawing.kind for drawing in overall_drawings(*parts) + class_drawings(*parts, name, among=40)]

    overall = ["ap-per-class", "errors", "confusion", "confidence", "froc", "reliability"]
    assert kinds(waste.with_errors(), "glass") == [*overall, "pr", "roc", "scores", "thresholds"]
    assert kinds(compared, "glass") == ["checkpoints", "differences", "froc", "pr", "roc"]


def test_new_figures_fit_and_leave_the_style_alone(waste, compared):
    plt.switch_backend("agg")
    before = dict(mpl.rcParams)
    axes = [getattr(waste, f"plot_{kind}")("glass") for kind in ("pr", "roc", "thresholds", "scores", "froc")]
    axes += [waste.plot_confidence(), waste.plot_froc(), compared.plot_froc("glass")]
    axes += [waste.plot_confusion(), waste.plot_ap(), compared.plot_differences(), compared.plot_roc("glass")]
    assert dict(mpl.rcParams) == before
    for ax in axes:
        assert plt.fignum_exists(ax.figure.number)
        drawn, page = ax.get_tightbbox(), ax.figure.bbox
        assert page.contains(*drawn.min), ax.get_title()
        assert page.contains(*drawn.max), ax.get_title()
        plt.close(ax.figure)


def test_a_figure_can_be_pickled(waste, ax):
    copy = pickle.loads(pickle.dumps(waste.plot_froc(ax=ax)))
    assert [label.get_text() for label in copy.get_xticklabels()] == ["0.125", "0.5", "2", "8"]


def test_the_look_is_seaborns():
    assert {style.BLUE, style.ORANGE} < set(sns.color_palette("colorblind").as_hex())
    for key, value in sns.axes_style("whitegrid").items():
        if key not in ("image.cmap", "font.sans-serif", "grid.color"):
            own = style.STYLE[key]
            assert own == value or mpl.colors.to_hex(own) == mpl.colors.to_hex(value), key


def test_files_repeat_and_keep_names_as_written():
    names = ["_hidden", r"$\x$ <b>", "塑料瓶"]
    result = detecteval.classify([1, 0, 1, 0], dict.fromkeys(names, np.array([0.9, 0.8, 0.6, 0.1])))
    drawing = overall_drawings(result._view(), result._curves)[1]
    with warnings.catch_warnings(action="error"):
        files = render(drawing, ["svg", "png", "pdf"])
    with mpl.rc_context({"lines.markersize": 30, "figure.facecolor": "red"}):
        assert render(drawing, list(files)) == files
    assert {f"{name} AUC 0.750" for name in names} <= set(ElementTree.fromstring(files["svg"]).itertext())


def test_long_curves_stay_small_and_keep_their_spikes():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=50_000)
    result = detecteval.classify(labels, {"score": labels + rng.normal(size=labels.size)})
    for drawing in class_drawings(result._view(), result._curves, "score", among=40):
        assert len(render(drawing, ["svg"])["svg"]) < 14_000
    assert thinned(np.arange(50_000.0), np.eye(1, 50_000, 777)[0])[1].max() == 1


@pytest.mark.parametrize("kind", ["pr", "roc", "thresholds", "scores", "ap", "froc", "reliability", "differences"])
def test_a_figure_that_does_not_apply_names_a_remedy(kind):
    with pytest.raises(detecteval.InputError, match="Use "):
        getattr(detecteval.counts(tp=1, fp=2, fn=3, tn=4), f"plot_{kind}")()


def test_matplotlib_is_loaded_only_when_plotting():
    code = "import runpy, sys; runpy.run_path(sys.argv[1]); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, inspect.getfile(Plotting)], check=False).returncode == 0

"""What the views say came out: verdicts, the order of classes and models, gaps, and the steps to AP."""

import base64
import math
import re

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from scenes import tiny_scene
from scipy.stats import norm
from sklearn.metrics import average_precision_score

import detecteval
from detecteval.analysis.slice_gaps import largest_gaps
from detecteval.report.views.weakest import weakest_first

BOX = (0, 0, 10, 10)


def test_classes_of_one_or_two_objects_do_not_lead():
    merits = {"lone": (0.0, 1), "pair": (0.0, 2), "weak": (0.7, 100), "strong": (0.9, 100), "absent": (None, 0)}
    assert weakest_first(merits) == ["weak", "pair", "lone", "strong", "absent"]
    assert weakest_first({"perfect": (1.0, 100), "lone": (0.0, 1)}) == ["lone", "perfect"]


def test_every_command_has_a_scope_and_a_verdict():
    counts = detecteval.counts(tp=45, fp=1, fn=5, tn=399)._view()
    assert counts.scope() == "A 2x2 table of 50 positives and 400 negatives."
    assert counts.verdict() == "The test finds 45 of 50 positives (90%), and wrongly flags 1 of 400 negatives (<1%)."
    ranked = detecteval.ranked([0.9, 0.8, 0.7], [True, False, True], objects=4)._view()
    assert ranked.scope() == "3 predictions, already judged, for 4 true objects."
    assert ranked.verdict() == "The predictions find 2 of 4 objects (50%), and 1 of them is false. The AP is 0.417."
    scores = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])._view()
    assert scores.scope() == "1 model on 4 rows, 2 of them with the positive label, 1."
    assert scores.verdict().endswith("Its AUC is 0.750, and its average precision 0.833 where chance gives 0.500.")
    columns = {"a": [0.8, 0.1, 0.5], "b": [0.1, 0.8, 0.1], "c": [0.1, 0.1, 0.4]}
    classes = detecteval.classify(["a", "b", "c"], columns)._view()
    assert classes.verdict().startswith("The top score names the true class in 2 of 3 rows (67%).")


def test_regressions_of_the_best_and_the_latest_model_come_first():
    objects = [(image, name, BOX) for name in "abc" for image in range(60)]

    def finding(**images):
        found = [(image, name, BOX, 0.9) for image, name, _ in objects if image < images.get(name, 60)]
        return tiny_scene(objects, found)[1]

    models = {"base": finding(c=5), "early": finding(a=1, c=1), "best": finding(b=35), "last": finding(a=25)}
    comparison = detecteval.compare(tiny_scene(objects, [])[0], models)
    view = comparison._view()
    assert view.models_by_interest() == ["best", "last", "early"]
    assert [(name, text.split()[3]) for name, text in view.lead().weakest] == [
        ("b", "best"),
        ("a", "last"),
        ("a", "early"),
    ]
    (worse,) = (block for block in view.overview() if block[0] == "Classes that got worse")
    assert [row[1] for row in worse.rows] == ["best", "last", "early"]
    assert view.weakest_first() == ["b", "a", "c"]
    assert view.scope() == "Protocol coco: 4 models, 60 images, 180 objects. The baseline is base."
    assert str(comparison).startswith("Best: best")


def test_a_gap_allows_for_all_pairs_and_a_tiny_slice_hides_none():
    numbers = {"north": (0.8, 0.03), "south": (0.6, 0.04), "tiny": (0.4, 0.4)}
    parts = {
        value: {"summary": {"AP": ap}, "ci": {"AP": [ap - reach, ap + reach]}} for value, (ap, reach) in numbers.items()
    }
    (gap,) = largest_gaps(parts, 0.95)
    reach = math.hypot(0.03, 0.04) * norm.isf(0.025 / 3) / norm.isf(0.025)
    assert (gap.higher.value, gap.lower.value, gap.is_shown) == ("north", "south", True)
    assert gap.interval == pytest.approx([0.2 - reach, 0.2 + reach])
    assert largest_gaps({"north": parts["north"]}, 0.95) == []


def test_slices_name_their_gaps():
    objects = [(image, "a", BOX) for image in range(80)]
    found = [(image, "a", BOX, 0.9) for image in range(50)]
    sites = {"image": [f"im{image}.jpg" for image in range(80)], "site": ["north"] * 40 + ["south"] * 40}
    result = detecteval.evaluate(*tiny_scene(objects, found), slices=sites)
    assert "box recall is 1.000 for north and 0.250 for south" in " ".join(str(result).split())
    assert result._view().overview()[-2].title == "By site: the largest gaps"


def two_models(seed, rows=1500):
    rng = np.random.default_rng(seed)
    labels = rng.random(rows) < 0.08
    shared = rng.normal(size=rows)
    return labels, {name: shared + rng.normal(size=rows) + shift * labels for name, shift in (("old", 2), ("new", 3))}


def precision_change(*arguments, **options):
    return detecteval.classify(*arguments, **options).to_dict()["scores"]["new"]["versus_baseline"]["average_precision"]


def test_models_are_compared_on_average_precision():
    labels, scores = two_models(0)

    def difference(rows):
        old, new = (average_precision_score(labels[rows], own[rows]) for own in scores.values())
        return new - old

    change = precision_change(labels, scores)
    assert (change["difference"], change["verdict"]) == (pytest.approx(difference(slice(None))), "better")
    resamples = np.random.default_rng(1).integers(0, labels.size, (400, labels.size))
    spread = np.std([difference(rows) for rows in resamples])
    assert np.diff(change["ci"])[0] == pytest.approx(2 * 1.96 * spread, rel=0.15)
    assert "In average precision, new (+0." in detecteval.classify(labels, scores)._view().verdict()


def test_copies_of_a_row_in_its_group_add_no_evidence():
    labels, scores = two_models(0)
    copies = {name: own.repeat(4) for name, own in scores.items()}
    nested = precision_change(labels.repeat(4), copies, group=np.arange(labels.size).repeat(4), unit="row")
    assert nested["ci"] == pytest.approx(precision_change(labels, scores)["ci"], abs=0.002)


@pytest.mark.parametrize(
    ("interpolation", "rows"),
    [
        ("all-points", ["0.000 to 0.250|1.000|0.250|0.250", "0.250 to 0.750|0.750|0.500|0.375", "0.625"]),
        ("11-point", ["0 to 0.2|1.000|3 of 11|0.273", "0.3 to 0.7|0.750|5 of 11|0.341", "0.614"]),
        ("101-point", ["0 to 0.25|1.000|26 of 101|0.257", "0.26 to 0.75|0.750|50 of 101|0.371", "0.629"]),
        ("none", ["0.000 to 0.250|1.000|0.250|0.250", "0.250 to 0.500|0.667|0.250|0.167", "0.604"]),
    ],
)
def test_ranked_shows_the_sum_that_is_its_ap(interpolation, rows):
    result = detecteval.ranked([0.9, 0.8, 0.7, 0.6], [True, False, True, True], objects=4, interpolation=interpolation)
    steps, total = result._view().class_blocks("all")
    assert [*("|".join(row) for row in total.rows[:2]), total.rows[-1][-1]] == rows
    if interpolation != "none":
        assert [row[-1] for row in steps.rows] == ["1.000", "0.750", "0.750", "0.750"]


def figures_in(result):
    images = re.findall(r'<img src="data:image/svg\+xml;base64,([^"]*)"', result._repr_html_())
    return [base64.b64decode(image).decode() for image in images]


def test_a_notebook_shows_figures_and_leaves_matplotlib_alone(waste):
    before = dict.copy(mpl.rcParams), plt.get_fignums()
    result = detecteval.evaluate(*waste)
    per_class, _, of_weakest = figures_in(result)
    assert "AP per class" in per_class
    assert "glass" in of_weakest
    assert (dict.copy(mpl.rcParams), plt.get_fignums()) == before


def test_a_notebook_shows_what_can_be_drawn(waste):
    assert len(figures_in(detecteval.counts(tp=4, fp=1, fn=1, tn=4))) == 1
    assert len(figures_in(detecteval.classify(*two_models(0)))) == 2
    assert figures_in(detecteval.check(*waste)) == []
    assert len(figures_in(detecteval.Result(detecteval.evaluate(*waste).to_dict()))) == 2  # AP, and a 2x2 table


def test_the_lead_says_when_only_early_checkpoints_regress(examples):
    view = detecteval.compare(examples / "waste/truth.json", examples / "waste/checkpoints", baseline="epoch10")._view()
    assert view.lead().heading == "Regressions of other models; none is shown for epoch30"
    assert view.weakest_first()[0] == "glass"  # which the last checkpoint was constructed to forget

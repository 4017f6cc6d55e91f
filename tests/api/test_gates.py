"""The exact test, the gates, and what `compare` says of the threshold and of recipes."""

import itertools
import json

import numpy as np
import pytest
from scenes import codes, random_scene, reference, tiny_scene
from scipy import stats
from simulated_worlds import World, data_set, detect

import detecteval
from detecteval.analysis.metrics import BESIDE_SUMMARY, Metric

BOX = (0, 0, 10, 10)
FAR = (50, 50, 10, 10)


def change_of(comparison, model="new"):
    return comparison.to_dict()["models"][model]["versus_baseline"]


def collapse(rare_images, other_classes=1):
    """A model that no longer finds the class "rare". The others are in 40 images each."""
    objects = [(image, "rare", BOX) for image in range(rare_images)]
    objects += [(image, f"c{label}", FAR) for image in range(40) for label in range(other_classes)]
    truth, found = tiny_scene(objects, [(*row, 0.99 - row[0] / 100) for row in objects], images=range(50))
    return truth, {"old": found, "new": found[rare_images:]}


@pytest.mark.parametrize("metric", ["AP", "AR100", "recall", "sensitivity", "froc", "f1"])
def test_the_collapse_of_a_small_class_gets_the_sign_tests_p(metric, either_kernel):
    truth, models = collapse(8)
    result = detecteval.compare(truth, models, metric=metric, fail_on_class_regression=True, bootstrap=50)
    change = change_of(result)["classes"]["rare"]
    is_drawn = metric == "froc"  # every image bears on it, so the exchanges are too many to list
    assert change["p"] == pytest.approx(stats.binomtest(8, 8).pvalue, rel=0.4 if is_drawn else 1e-9)
    assert (change["verdict"], change["ci"][1] < 0, result.passed) == ("worse", True, False)


def test_a_collapse_is_caught_among_many_classes():
    result = detecteval.compare(*collapse(16, other_classes=120), bootstrap=50, iou=0.5)
    assert change_of(result)["classes"]["rare"]["verdict"] == "worse"


def test_what_cannot_be_judged_is_printed_beside_the_gate():
    result = detecteval.compare(*collapse(4), fail_on_class_regression=True, bootstrap=50)
    (gate,) = result.to_dict()["requirements"]
    assert (gate["met"], gate["untested"]) == (True, ["new/rare"])
    assert "1 could not be judged: 'new/rare'" in " ".join(str(result).split())


def test_the_exact_p_is_that_of_exchanging_the_files_image_by_image():
    truth, old = random_scene(5, images=7, classes=1, ties=False, crowds=False)
    new = [row | {"bbox": [*row["bbox"][:2], 0.8 * row["bbox"][2], row["bbox"][3]]} for row in old[::-1][:-2]]
    new = [row | {"score": 1 - row["score"]} for row in new]

    def by_rank(rows, offset):
        return [
            row | {"score": 1 / (rank + offset)} for rank, row in enumerate(sorted(rows, key=lambda row: -row["score"]))
        ]

    sides = by_rank(old, 1), by_rank(new, 1.5)
    images = [image["id"] for image in truth["images"]]
    means = {}
    for choice in itertools.product((0, 1), repeat=len(images)):
        rows = [
            row for image, side in zip(images, choice, strict=True) for row in sides[side] if row["image_id"] == image
        ]
        means[choice] = reference(truth, rows).stats[0]
    differences = np.abs([means[choice] - means[tuple(1 - side for side in choice)] for choice in means])
    expected = np.mean(differences >= differences[0] - 1e-12)
    assert 2 / 128 < expected < 1
    assert change_of(detecteval.compare(truth, {"old": old, "new": new}, bootstrap=20))["p"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_verdicts_and_intervals_agree(seed):
    rng = np.random.default_rng(seed)
    data = data_set(rng, World("", [14, 60][seed % 2], 4))
    models = {f"m{weaker}": detect(rng, data, weaker) for weaker in (0, 0.6, 1.2, 2.5)}
    metric = Metric.named(["AP", *BESIDE_SUMMARY][seed], {})
    document = detecteval.compare(data.truth(), models, metric=metric.name, bootstrap=100).to_dict()
    baseline, *others = document["models"].values()
    for model in others:
        overall = model["versus_baseline"]
        assert overall["difference"] == pytest.approx(metric.value(model) - metric.value(baseline))
        for change in (overall, *overall["classes"].values()):
            low, high = sorted(map(metric.merit, change["ci"] or [0, 0]))
            assert change["verdict"] == ("better" if low > 0 else "worse" if high < 0 else "unclear")


def test_fewer_false_alarms_are_better():
    objects = [(image, "a", BOX) for image in range(40)]
    hits = [(*row, 0.9) for row in objects]
    truth, noisy = tiny_scene(objects, hits + [(image, "a", FAR, 0.6) for image in range(20)])
    result = detecteval.compare(truth, {"old": noisy, "new": noisy[:40]}, metric="false-alarms", margin=0.1)
    change = change_of(result)
    assert (change["difference"], change["verdict"], change["non_inferior"], result.best) == (
        -0.5,
        "better",
        True,
        "new",
    )
    assert not detecteval.compare(truth, {"old": noisy[:40], "new": noisy}, metric="false_alarms", margin=0.1).passed


@pytest.mark.parametrize(("margin", "is_met"), [(0.07, True), (0.06, False)])
def test_no_observed_difference_gets_bonett_and_prices_interval(margin, is_met):
    objects = [(image, "a", BOX) for image in range(40)]
    truth, found = tiny_scene(objects, [(*row, 0.9) for row in objects])
    result = detecteval.compare(truth, {"old": found, "new": found}, metric="recall", margin=margin)
    change = change_of(result)
    error = 2**0.5 / 42
    assert change["ci"] == pytest.approx(stats.norm.interval(0.95, scale=error))
    assert change["detectable"] == pytest.approx(error * (stats.norm.ppf(0.975) + stats.norm.ppf(0.8)))
    assert (change["non_inferior"], result.passed) == (is_met, is_met)
    assert "would show a difference of 0.094 four times in five" in " ".join(str(result).split())


def test_scores_on_another_scale_are_warned_of(waste):
    old = json.loads(waste[1].read_text())
    models = {"old": old, "new": [row | {"score": row["score"] / 10} for row in old]}
    assert "threshold-moved" in codes(detecteval.compare(waste[0], models, bootstrap=50))
    assert "threshold-moved" not in codes(detecteval.compare(waste[0], models, bootstrap=50, at="f1"))


def test_gained_and_lost_objects_survive_shards(tmp_path):
    objects = [(image, "a", box) for image in range(6) for box in (BOX, FAR)]
    truth, found = tiny_scene(objects, [(*row, 0.9) for row in objects])
    old, new = found[1:], [*found[:-1], found[-1] | {"score": 0.2}]
    for name, rows in (("a", new[6:]), ("b", new[:6])):
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
    result = detecteval.compare(truth, {"old": old, "new": sorted(tmp_path.iterdir())}, bootstrap=20)
    assert change_of(result)["objects"] == {"gained": 1, "lost": 1}
    assert result.changes.fillna(0).to_numpy().tolist() == [
        ["new", "lost", "im5.jpg", "a", 0.9, 0.2, *FAR],
        ["new", "gained", "im0.jpg", "a", 0, 0.9, *BOX],
    ]


def test_a_slice_equals_comparing_its_images_alone(examples):
    files = examples / "waste/truth.json", [examples / f"waste/checkpoints/epoch{n}.json" for n in (10, 2)]
    rows = [line.split(",") for line in (examples / "waste/sites.csv").read_text().split()]
    south = [image for image, site in rows if site == "south"]
    result = detecteval.compare(*files, slices=examples / "waste/sites.csv", bootstrap=100)
    part = result.to_dict()["models"]["epoch2"]["slices"]["site"]["south"]["versus_baseline"]
    alone = change_of(detecteval.compare(*files, only_images=south, bootstrap=100), "epoch2")
    assert [part[key] for key in ("difference", "ci", "p", "objects")] == [
        alone[key] for key in ("difference", "ci", "p", "objects")
    ]
    assert result.per_slice.query("`class` == '(all)'")["verdict"].dropna().tolist() == ["worse", "worse"]


def test_predictions_without_scores_are_compared_on_f1(examples, tmp_path):
    result = detecteval.compare(examples / "waste/truth.json", examples / "waste/checkpoints", unscored=True)
    assert result.best == result.per_model["box_f1"].idxmax()
    assert "Models by f1" in result.report(tmp_path).read_text("utf-8")


@pytest.fixture
def runs():
    rng = np.random.default_rng(0)
    data = data_set(rng, World("", 1500))
    weakness = {"a1": 0, "b1": 0.5, "a2": 0.4, "b2": 1.1, "a3": -0.4, "b3": 0.1}
    return data.truth(), {name: detect(rng, data, weaker) for name, weaker in weakness.items()}


def test_where_seeds_matter_most_recipes_get_welchs_test(runs):
    recipes = {name: name[0] for name in runs[1]}
    result = detecteval.compare(*runs, recipes=recipes, fail_on_regression=True, margin=0.01, bootstrap=100, iou=0.75)
    document = result.to_dict()
    a, b = ([result.summary[f"{name}/AP"] for name in document["recipes"][recipe]["models"]] for recipe in "ab")
    change = document["recipes"]["b"]["versus_baseline"]
    assert change["difference"] == pytest.approx(np.mean(b) - np.mean(a))
    assert change["p"] == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue, rel=0.1)
    # One run against another is far worse, but the gates judge the recipes.
    assert change_of(result, "b2")["verdict"] == "worse"
    assert [gate["failing"] for gate in document["requirements"]] == [[], ["b"]]
    assert str(result).startswith("The recipe b is not shown to differ from a in AP.")


def test_recipes_come_from_a_table_of_names_or_paths(cli, examples, tmp_path):
    for name, epoch in (("a1", 2), ("a2", 2), ("b1", 10), ("b2", 30)):
        (tmp_path / f"{name}.json").write_bytes((examples / f"waste/checkpoints/epoch{epoch}.json").read_bytes())
    (tmp_path / "recipes.csv").write_text("Model;Recipe\na1;short\na2.json;short\n\nb1;long\nb2;long\nc1;other\n")
    run = cli(
        "compare",
        examples / "waste/truth.json",
        ".",
        "--recipes",
        "recipes.csv",
        "--baseline",
        "b2",
        "--json",
        "-",
        "--report",
        tmp_path / "report",
    )
    recipes = run.json["recipes"]
    assert {name: recipe["models"] for name, recipe in recipes.items()} == {"short": ["a1", "a2"], "long": ["b1", "b2"]}
    assert recipes["short"]["versus_baseline"]["verdict"] == "worse"


@pytest.mark.parametrize(
    ("recipes", "words"),
    [
        ({"a": "plain", "b": "Plain", "c": "plain"}, "differ only by case"),
        ({"a\0": "x", "b": "x", "c": "y"}, "no recipe for 1 model"),
        ({"a": "x", "b": "y"}, "no recipe for 1 model"),
        ({"a": "x", "b": "x", "c": "x"}, "all models have the recipe"),
        ({"a": "x", "b": "x", "c": "y"}, "'y' has only one"),
    ],
)
def test_recipes_that_cannot_be_compared_are_refused(recipes, words, waste):
    with pytest.raises(detecteval.InputError, match=words):
        detecteval.compare(waste[0], dict.fromkeys("abc", waste[1]), recipes=recipes)


def crowded(images, objects):
    """A truth, and a perfect model."""
    rows = [(image, "cell", (20 * place, 0, 10, 10)) for image in range(images) for place in range(objects)]
    return tiny_scene(rows, [(*row, 0.9) for row in rows])


def test_flawless_crowded_images_leave_room_for_a_whole_one_to_fail():
    truth, found = crowded(30, 20)
    result = detecteval.compare(truth, {"old": found, "new": found}, margin=0.04, bootstrap=100)
    wilson = stats.binomtest(30, 30).proportion_ci(method="wilson")
    assert result.to_dict()["models"]["new"]["ci"]["AP"] == pytest.approx(wilson)
    assert not result.passed


def test_one_lost_image_counts_as_one_failure():
    truth, found = crowded(30, 20)
    low, _ = detecteval.evaluate(truth, found[20:], bootstrap=1000).to_dict()["ci"]["AP"]
    assert low == pytest.approx(stats.binomtest(29, 30).proportion_ci(method="wilson").low, abs=0.02)


@pytest.mark.parametrize("groups", [1, 2, 4])
def test_a_few_groups_show_no_non_inferiority(groups):
    truth, found = crowded(40, 5)
    group_of = {image: image % groups for image in range(40)}
    result = detecteval.compare(truth, {"old": found, "new": found[3:]}, groups=group_of, margin=0.1, bootstrap=100)
    (gate,) = result.to_dict()["requirements"]
    assert (gate["met"], gate["untested"]) == (False, ["new"])


@pytest.mark.parametrize("metric", ["auc", "sensitivity", "AP"])
def test_the_collapse_of_many_rare_classes_fails_the_gate(metric):
    rows = [(image, f"c{image % 20}", BOX) for image in range(60)]
    truth, found = tiny_scene(rows, [(*row, 0.9) for row in rows])
    models = {"old": found, "new": found[:1]}
    assert not detecteval.compare(truth, models, metric=metric, fail_on_regression=True, bootstrap=100).passed


def test_precision_is_judged_though_one_model_makes_few_calls():
    truth, found = crowded(100, 1)
    wrong = [box | {"bbox": list(FAR)} for box in found[:5]]
    assert change_of(detecteval.compare(truth, {"old": found, "new": wrong}, metric="precision"))["verdict"] == "worse"


def test_false_alarms_of_a_class_without_objects_fail_the_class_gate():
    rows = [(image, "cup", BOX) for image in range(40)]
    truth, found = tiny_scene(rows, [(*row, 0.9) for row in rows] + [(image, "ghost", FAR, 0.9) for image in range(40)])
    models = {"old": found[:40], "new": found}
    result = detecteval.compare(truth, models, metric="false_alarms", fail_on_class_regression=True, bootstrap=100)
    assert result.to_dict()["requirements"][0]["failing"] == ["new/ghost"]


def test_one_class_s_scores_on_another_scale_are_warned_of():
    rows = [(image, "cup", BOX) for image in range(500)] + [(image, "rare", FAR) for image in range(20)]
    truth, found = tiny_scene(rows, [(*row, 0.9) for row in rows])
    scaled = found[:500] + [box | {"score": 0.09} for box in found[500:]]
    result = detecteval.compare(truth, {"old": found, "new": scaled}, bootstrap=100)
    (message,) = [warning["message"] for warning in result.warnings if warning["code"] == "threshold-moved"]
    assert "fell by 1.000 for 1 class ('rare')" in message


def test_a_gate_that_is_met_names_the_slice_that_got_worse():
    truth, found = crowded(400, 1)
    light = {"image": range(400), "light": ["night"] * 30 + ["day"] * 370}
    models = {"old": found[:370], "new": found[30:]}
    result = detecteval.compare(truth, models, slices=light, fail_on_regression=True, bootstrap=100)
    assert (result.passed, "slice-worse" in codes(result)) == (True, True)


def test_recipes_whose_runs_differ_wildly_are_not_said_to_be_judged():
    truth, found = crowded(50, 1)
    models = {"a1": found, "a2": found, "b1": found, "b2": found[:1]}
    result = detecteval.compare(truth, models, recipes={name: name[0] for name in models}, fail_on_regression=True)
    assert result.to_dict()["requirements"][0]["untested"] == ["b"]
    assert "could hide a difference of any size" in str(result)
    assert result.to_flat()["recipes/a/AP"] == pytest.approx(1)


def test_a_margin_in_points_is_refused():
    with pytest.raises(detecteval.InputError, match="would pass any model"):
        detecteval.compare(*collapse(8), margin=5)

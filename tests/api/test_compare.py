import json
import pickle
import shutil
from pathlib import Path

import pytest
from scenes import codes, random_scene, tiny_scene
from statsmodels.stats.multitest import multipletests

import detecteval
from detecteval.formats.checkpoints import named_checkpoints


@pytest.fixture
def checkpoints(examples):
    return examples / "waste/truth.json", examples / "waste/checkpoints"


def test_a_folder_of_checkpoints(checkpoints, answers):
    result = pickle.loads(pickle.dumps(detecteval.compare(*checkpoints)))
    document = result.to_dict()
    assert (list(document["models"]), document["baseline"]) == (["epoch2", "epoch10", "epoch30"], "epoch2")
    assert (result.best, result.not_shown_worse) == ("epoch30", ("epoch10",))
    expected = answers["waste"]["epoch10"][0] - answers["waste"]["epoch2"][0]
    assert result.per_model.difference["epoch10"] == pytest.approx(expected, abs=1e-12)
    assert result.per_class[["model", "class"]].drop_duplicates().shape == (12, 2)
    assert set(result.pr_curve("glass").model) == set(result.roc_curve("glass").model) == set(document["models"])


def test_holm_runs_over_all_models_and_classes(checkpoints):
    result = detecteval.compare(*checkpoints, baseline="epoch10")
    for table in (result.per_class.dropna(subset="p"), result.per_model.dropna(subset="p")):
        assert table.p_adjusted.tolist() == pytest.approx(multipletests(table.p, method="holm")[1].tolist())


@pytest.mark.parametrize(("gate", "status"), [("--fail-on-regression", 0), ("--fail-on-class-regression", 1)])
def test_a_class_can_regress_while_the_mean_does_not(cli, checkpoints, gate, status):
    truth, folder = checkpoints
    run = cli(
        "compare", truth, folder / "epoch10.json", folder / "epoch30.json", gate, "--metric", "recall", "--json", "-"
    )
    assert (run.status, run.json["requirements"][0]["failing"]) == (status, ["epoch30/glass"] * status)


def test_requirements_pass_over_the_baseline(checkpoints):
    assert detecteval.compare(*checkpoints, bootstrap=50).require("models/*/versus_baseline/ci/0>0").passed


@pytest.mark.parametrize("metric", ["AP50", "APl", "AR1", "auc", "sensitivity", "specificity"])
def test_other_metrics(checkpoints, metric):
    document = detecteval.compare(*checkpoints, metric=metric, bootstrap=200).to_dict()
    alone = [
        detecteval.evaluate(checkpoints[0], checkpoints[1] / f"epoch{n}.json").per_class[metric].mean() for n in (2, 10)
    ]
    change = document["models"]["epoch10"]["versus_baseline"]
    assert change["difference"] == pytest.approx(alone[1] - alone[0])
    assert change["ci"][0] < change["difference"] < change["ci"][1]


def test_identical_predictions_and_rare_classes():
    truth, predictions = random_scene(1, images=12)
    result = detecteval.compare(truth, {"a": predictions, "same": predictions, "nothing": []})
    same, nothing = (result.to_dict()["models"][name]["versus_baseline"] for name in ("same", "nothing"))
    assert [same[key] for key in ("difference", "p", "verdict")] == [0, 1, "unclear"]
    assert -same["ci"][0] == same["ci"][1] > 0.05
    assert nothing["verdict"] == "worse"
    assert "few-images" in codes(result)


def test_every_model_is_judged_on_the_same_images():
    truth = {"image": ["a"], "class": ["x"], "bbox": [[0, 0, 9, 9]]}
    models = {name: truth | {"image": [name], "score": [0.9]} for name in "ab"}
    assert {model["data"]["images"] for model in detecteval.compare(truth, models).to_dict()["models"].values()} == {2}


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["r/a/val/p.json", "r/b/val/p.json", "q.json.gz"], ["a/val/p", "b/val/p", "q"]),
        (["p.json", "p.csv"], ["p.json", "p.csv"]),
        (["p.json", "p.json"], ["p (1)", "p (2)"]),
    ],
)
def test_names(paths, names):
    assert list(named_checkpoints(paths, [])) == names


@pytest.mark.parametrize("flags", ["--baseline nobody", "--metric mAP", "--bootstrap 0", "--metric AP75 --iou 0.5"])
def test_bad_flags(cli, checkpoints, flags):
    run = cli("compare", *checkpoints, *flags.split())
    assert (run.status, flags.split()[0] in run.err) == (2, True)


def test_markdown_keeps_names_as_text(cli, checkpoints):
    truth = json.loads(checkpoints[0].read_text())
    truth["categories"][1]["name"] = "a|b <img> @team"
    shutil.copytree(checkpoints[1], "run")
    Path("run/truth.json").write_text(json.dumps(truth))
    assert (
        cli("compare", "run/truth.json", "run", "--baseline", "run/epoch10.json", "--markdown", "comment.md").status
        == 0
    )
    assert "| a\\|b &lt;img&gt; @&#8288;team | epoch2 |" in Path("comment.md").read_text()


def test_a_gate_against_an_empty_baseline_is_refused(waste):
    with pytest.raises(detecteval.InputError, match="no gate could fail"):
        detecteval.compare(waste[0], {"empty": [], "new": waste[1]}, fail_on_regression=True, bootstrap=20)


def test_a_baseline_can_be_named_by_its_folder(waste, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(waste[1], tmp_path / name / "predictions.json")
    result = detecteval.compare(waste[0], sorted(tmp_path.glob("*/*")), baseline="b", bootstrap=20)
    assert result.to_dict()["baseline"] == "b/predictions"


def test_an_auc_is_not_tested_on_two_negatives():
    box = (0, 0, 9, 9)
    truth, found = tiny_scene([(n, "a", box) for n in range(50)], [(n, "a", box, n / 100) for n in range(52)])
    result = detecteval.compare(truth, {"a": found, "b": found[:-2]}, metric="auc", bootstrap=50)
    assert (result.per_model.verdict["b"], "few-images" in codes(result)) == ("unclear", True)


@pytest.mark.parametrize("metric", ["AP50", "auc"])
def test_a_collapse_that_is_the_same_on_every_image_is_a_regression(metric):
    images, box = [f"{number}.jpg" for number in range(60)], [0, 0, 9, 9]
    truth = {"image": images, "class": ["cat", "dog"] * 30, "bbox": [box] * 60}
    models = {"good": truth | {"score": [0.9] * 60}, "bad": truth | {"score": [0.9] * 60, "class": ["dog", "cat"] * 30}}
    result = detecteval.compare(truth, models, metric=metric, fail_on_regression=True, bootstrap=50)
    change = result.to_dict()["models"]["bad"]["versus_baseline"]
    assert (change["difference"], change["ci"][0], change["verdict"]) == (-1, -1, "worse")
    assert (-1 < change["ci"][1] < -0.9, change["classes"]["cat"]["verdict"]) == (True, "worse")
    assert (result.passed, result.not_shown_worse) == (False, ())

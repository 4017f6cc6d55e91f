import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scenes import random_scene, reference, summary_as_stats, tiny_scene
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

import detecteval


def at(x, width=40):
    return (x, 0, width, 40)


OBJECTS = [(1, "a", at(0)), (1, "a", at(100)), (1, "a", at(200)), (1, "a", at(300)), (1, "b", at(400))]
PREDICTIONS = [
    (1, "a", at(500), 0.95),  # background
    (1, "a", at(0), 0.9),  # hit
    (1, "a", at(1), 0.85),  # duplicate
    (1, "a", at(100, 12), 0.8),  # localization
    (1, "b", at(200), 0.7),  # classification
    (1, "a", at(400, 12), 0.6),  # both
    (1, "b", at(400), 0.3),  # hit, under the threshold
]


@pytest.fixture
def result():
    return detecteval.evaluate(*tiny_scene(OBJECTS, PREDICTIONS), protocol="voc12")


def test_each_kind_of_error(result):
    table = result.outcomes
    predictions = table[table.kind == "prediction"].sort_values("score", ascending=False)
    assert predictions.error.fillna("").tolist() == [
        "background",
        "",
        "duplicate",
        "localization",
        "classification",
        "both",
        "",
    ]
    assert table[table.kind == "object"].error.fillna("").tolist() == [
        "",
        "localization",
        "classification",
        "missed",
        "",
    ]
    assert table.x[predictions.partner.iloc[4]] == 200


def test_ap_lost_in_exact_arithmetic(result):
    # Class a: false, hit, false, false, false against four objects; AP is (1/2) / 4.
    lost = {
        "background": 1 / 4,
        "localization": (1 / 2 + 2 / 4) / 4,
        "classification": (1 / 2 + 2 / 5) / 4,
        "missed": 1 / 2 / 3,
    }
    lost = {kind: value - 1 / 8 for kind, value in lost.items()} | {"duplicate": 0, "both": 0}
    assert result.errors.loc["a", list(lost)].to_dict() == pytest.approx(lost)
    assert result.errors.loc["(all)", "classification"] == pytest.approx((lost["classification"] + 1 / 2) / 2)


def test_the_outcomes_at_the_threshold_leave_out_only_the_predictions_under_it(result):
    table = pd.DataFrame(result._curves.diagnosis(result.to_dict()).outcomes().at_threshold())
    assert table.row.tolist() == [0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11]  # row 6 is the hit of 0.3
    assert table.x.tolist() == [500, 0, 1, 100, 400, 200, 0, 100, 200, 300, 400]


def test_confusion_and_worst_images(result):
    assert result.confusion.to_numpy().tolist() == [[1, 1, 2], [0, 0, 1], [4, 0, 0]]
    assert result.worst_images.iloc[0].tolist() == ["im1.jpg", 5, 4, 5]


@pytest.mark.parametrize("options", [{}, {"at": "f1"}, {"protocol": "voc12", "threshold": 0.2}, {"max_dets": 2}])
@pytest.mark.parametrize("seed", range(4))
def test_confusion_agrees_with_precision_and_recall(seed, options):
    result = detecteval.evaluate(*random_scene(seed, images=20), **options)
    counts, table = result.confusion.to_numpy(), result.per_class.dropna(subset="threshold")
    assert np.diag(counts)[:-1].tolist() == table.box_tp.tolist()
    assert counts.sum(axis=1)[:-1].tolist() == table.objects.tolist()
    assert counts.sum(axis=0)[:-1].tolist() == (table.box_tp + table.box_fp).tolist()
    assert result.errors.AP["(all)"] == pytest.approx(result.summary.get("AP50", result.summary["AP"]))


@pytest.mark.parametrize("name", ["boxes", "boxes-with-false-alarms"])
def test_error_kinds_equal_tidecv(public_data, name):
    tidecv = pytest.importorskip("tidecv")
    truth, records = (json.loads((public_data / f"coco100/{file}.json").read_text()) for file in ("truth", name))
    objects, predictions = tidecv.Data("truth", max_dets=1000), tidecv.Data("found", max_dets=1000)
    for record in truth["annotations"]:
        add = objects.add_ignore_region if record["iscrowd"] else objects.add_ground_truth
        add(record["image_id"], record["category_id"], record["bbox"])
    for record in records:
        predictions.add_detection(record["image_id"], record["category_id"], record["score"], record["bbox"])
    kinds = {"Cls": "classification", "Loc": "localization", "Both": "both", "Dupe": "duplicate", "Bkg": "background"}
    files = {image["id"]: image["file_name"] for image in truth["images"]}
    errors = tidecv.TIDE().evaluate(objects, predictions, mode=tidecv.TIDE.BOX).errors
    theirs = Counter(
        (files[error.pred["image"]], error.pred["score"], *error.pred["bbox"], kinds[error.short_name])
        for error in errors
        if error.short_name != "Miss"
        and error.pred["used"] is not None  # it also types hits on crowds, which we ignore
    )
    table = detecteval.evaluate(truth, records).outcomes
    ours = table[table.outcome == "false alarm"][["image", "score", "x", "y", "w", "h", "error"]]
    assert Counter(ours.itertuples(index=False, name=None)) == theirs
    aimed = [(error.gt["_id"], error.pred["used"]) for error in errors if getattr(error, "match", None)]
    only_by_crowd_hits = {target for target, _ in aimed} - {target for target, used in aimed if used is not None}
    assert (table.error == "missed").sum() == sum(error.short_name == "Miss" for error in errors) + len(
        only_by_crowd_hits
    )


@pytest.mark.parametrize("seed", range(4))
def test_calibration_equals_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    scores = rng.random(300).round(3) * 0.999 + 1e-5
    labels = rng.random(300) < scores**2
    calibration = detecteval.classify(labels, scores).with_errors().to_dict()["scores"]["score"]["calibration"]
    observed, claimed = calibration_curve(labels, scores, n_bins=10)
    assert [[part[key] for part in calibration["bins"]] for key in ("observed", "confidence")] == [
        pytest.approx(observed),
        pytest.approx(claimed),
    ]
    assert calibration["brier"] == pytest.approx(brier_score_loss(labels, scores))
    assert calibration["ece"] == pytest.approx(
        np.average(abs(observed - claimed), weights=np.histogram(scores, 10, (0, 1))[0])
    )


@pytest.mark.parametrize("unit", ["image", "object"])
@pytest.mark.parametrize("seed", range(3))
def test_a_slice_equals_evaluating_its_images_alone(seed, unit):
    truth, predictions = random_scene(seed, images=16)
    sites = pd.DataFrame({"image": [image["file_name"] for image in truth["images"][:-2]], "site": ["a", "b"] * 7})
    result = detecteval.evaluate(truth, predictions, slices=sites, unit=unit, bootstrap=20)
    slices = result.to_dict()["slices"]["site"]
    assert result.per_slice.query("`class` == '(all)'").images.tolist() == [2, 7, 7]
    assert slices["(not given)"]["data"]["images"] == 2
    ids = [image["id"] for image in truth["images"][:-2:2]]
    assert summary_as_stats(slices["a"]["summary"]) == pytest.approx(reference(truth, predictions, imgIds=ids).stats)
    assert (
        slices["a"]["classes"]
        == detecteval.evaluate(truth, predictions, only_images=ids, unit=unit, bootstrap=20).to_dict()["classes"]
    )


def test_a_class_without_a_threshold_has_no_misses():
    result = detecteval.evaluate(*tiny_scene(OBJECTS, PREDICTIONS), at="recall=1")
    assert (list(result.confusion), result.worst_images.missed.sum()) == (["b", "(background)"], 0)

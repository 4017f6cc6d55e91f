import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scenes import codes, tiny_scene
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import detecteval
from detecteval.binary.resampling import Cases, Draws, resampled_areas
from detecteval.binary.sweep import UNSCORED

HERE, THERE = (0, 0, 50, 50), (200, 200, 50, 50)
OBJECTS = [(1, "a", HERE), (2, "a", HERE), (3, "a", HERE), (4, "b", HERE), (6, "a", HERE, {"iscrowd": 1})]
PREDICTIONS = [
    (1, "a", HERE, 0.9),
    (2, "a", THERE, 0.8),  # the right image for the wrong reason
    (2, "a", HERE, 0.3),
    (4, "a", HERE, 0.6),  # on a b
    (5, "a", THERE, 0.7),
    (6, "a", HERE, 0.95),  # on a crowd
]
SCENE = tiny_scene(OBJECTS, PREDICTIONS, images=range(1, 9))
GROUPS = {f"im{image}.jpg": group for image, group in enumerate("ABBCCDEE", 1)}


def class_a(**options):
    return detecteval.evaluate(*SCENE, **options).to_dict()["classes"]["a"]


@pytest.mark.parametrize(
    ("options", "cells", "auc"),
    [
        ({}, (2, 2, 1, 2), (4 + 4 + 1) / 12),
        ({"localized": True}, (1, 2, 2, 2), (4 + 2 + 1) / 12),
        ({"groups": GROUPS}, (2, 1, 0, 1), 1),
        ({"groups": GROUPS, "localized": True}, (1, 1, 1, 1), (2 + 1) / 4),
        ({"groups": GROUPS, "unit": "image"}, (2, 2, 1, 2), (4 + 4 + 1) / 12),
        ({"unit": "object"}, (1, 1, 2, 0), 1 / 3),
    ],
)
def test_units(options, cells, auc):
    record = class_a(**options)["one_vs_rest"]
    assert (tuple(record[cell] for cell in ("tp", "fp", "fn", "tn")), record["auc"]) == (cells, auc)


def test_the_object_unit_says_what_it_leaves_out():
    assert "background" in str(detecteval.evaluate(*SCENE, unit="object"))


def test_froc_counts_false_alarms_per_image():
    # In order: hit, false, false, false, hit; over 8 images.
    froc = class_a()["froc"]
    assert list(froc["sensitivity_at"].values()) == [1 / 3] * 2 + [2 / 3] * 5
    assert froc["mean"] == pytest.approx(12 / 21)
    assert detecteval.evaluate(*SCENE).to_dict()["froc"]["sensitivity_at"]["0.5"] == 2 / 4


def test_one_threshold_drives_boxes_and_units():
    record = class_a(at="f1")
    assert (record["at_threshold"]["threshold"], record["one_vs_rest"]["threshold"]) == (0.9, 0.9)


def test_an_unreachable_target_is_not_interpolated():
    result = detecteval.evaluate(*SCENE, target="who-tb-2014")
    record = result.to_dict()["classes"]["a"]
    assert record["one_vs_rest"]["unreachable"]["best"] == 2 / 3
    assert {record["one_vs_rest"][name] for name in ("threshold", "tp", "specificity")} == {None}
    assert (record["at_threshold"]["tp"], result.passed, "target-unreachable" in codes(result)) == (None, False, True)


def test_thresholds_chosen_on_other_data(cli):
    validation = tiny_scene([(1, "a", HERE), (2, "c", HERE)], [(1, "a", HERE, 0.65), (2, "a", HERE, 0.2)])
    for name, content in zip(("vt", "vp", "t", "p"), (*validation, *SCENE), strict=True):
        Path(f"{name}.json").write_text(json.dumps(content))
    cli("evaluate", "vt.json", "vp.json", "--at", "youden", "--json", "chosen.json")
    run = cli("evaluate", "t.json", "p.json", "--thresholds-from", "chosen.json", "--json", "-")
    record = run.json["classes"]["a"]["one_vs_rest"]
    assert [record[key] for key in ("threshold", "tp", "fp", "fn", "tn")] == [0.65, 2, 1, 1, 3]
    assert run.json["classes"]["b"]["one_vs_rest"]["threshold"] is None
    assert ("threshold-missing" in run.err, "threshold-chosen-here" in run.err) == (True, False)


@pytest.mark.parametrize(
    "stored", [{"schema": "detecteval/9"}, {"schema": "detecteval/1"}, {"other": 0.5}, {"a": "x"}, []]
)
def test_unusable_stored_thresholds_are_refused(stored):
    with pytest.raises(detecteval.InputError):
        class_a(thresholds_from=stored)


def test_every_image_needs_one_group():
    with pytest.raises(detecteval.InputError, match=r"im8\.jpg"):
        class_a(groups=dict(list(GROUPS.items())[:-1]))
    with pytest.raises(detecteval.InputError, match="'Z' here and 'A' above"):
        class_a(groups=GROUPS | {"im1": "Z"})


def test_resampled_areas_equal_repeating_the_clusters(either_kernel):
    rng = np.random.default_rng(0)
    cases = Cases(rng.random(90) < 0.4, rng.choice([UNSCORED, 0.1, 0.2, 0.5, 0.7], 90), rng.integers(0, 15, 90))
    draws = Draws(15, 10, 0)
    repeats = [np.repeat(np.arange(90), weights[cases.cluster]) for weights in draws.weights.T]
    expected = [roc_auc_score(cases.positive[rows], np.maximum(cases.scores[rows], 0)) for rows in repeats]
    assert resampled_areas(cases, draws)[0] == pytest.approx(expected)
    scored = cases._replace(scores=np.maximum(cases.scores, 0))
    expected = [average_precision_score(scored.positive[rows], scored.scores[rows]) for rows in repeats]
    assert resampled_areas(scored, draws)[1] == pytest.approx(expected)


def test_copies_of_a_row_within_its_group_add_no_certainty():
    # 40 patients, five identical rows each: 14 of 20 ill ones found, all 20 well ones cleared.
    labels, scores = np.repeat([1, 0], 20), np.concatenate([np.repeat([0.9, 0.2], [14, 6]), np.linspace(0, 0.4, 20)])
    rows = np.repeat(np.arange(40), 5)
    ci = detecteval.classify(labels[rows], scores[rows], group=rows, unit="row", bootstrap=20_000).to_dict()["scores"][
        "score"
    ]["ci"]
    assert ci["specificity"] == pytest.approx(list(proportion_confint(20, 20, method="wilson")))
    # The variance between the patients is p(1 - p) / 19, and Student's t takes the place of the normal quantile.
    effective = 19 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 19)) ** 2
    assert ci["sensitivity"] == pytest.approx(list(proportion_confint(0.7 * effective, effective, method="wilson")))
    alone = detecteval.classify(labels, scores).to_dict()["scores"]["score"]["ci"]["auc"]
    assert ci["auc"] == pytest.approx(alone, abs=0.005)


def test_groups_of_rows_take_any_label_and_the_top_score():
    summary = detecteval.classify([0, 1, 0, 0, 1], [0.9, 0.1, 0.6, 0.2, 0.3], group=list("AABBC")).summary
    assert [summary[key] for key in ("tp", "fp", "fn", "tn", "auc")] == [1, 1, 1, 0, 0.5]


def test_froc_curve():
    curve = detecteval.evaluate(*SCENE).froc_curve("a")
    assert (curve.fp_per_image * 8).tolist() == [0, 1, 2, 3, 3]
    assert (curve.sensitivity * 3).tolist() == [1, 1, 1, 1, 2]


@pytest.mark.parametrize("seed", range(4))
def test_pooled_froc_among_far_more_false_alarms_than_it_looks_at(seed):
    rng, images, boxes = np.random.default_rng(seed), 12, 3000
    image, label, score = (
        rng.integers(images, size=boxes),
        rng.integers(5, size=boxes),
        rng.random(boxes).round(seed + 2),
    )
    hit, box = rng.random(boxes) < 0.03 + 0.2 * (score > 0.96), [[10 * row, 0, 5, 5] for row in range(boxes)]
    predictions = pd.DataFrame({"image": image, "class": label, "bbox": box, "score": score})
    froc = detecteval.evaluate(predictions[hit].drop(columns="score"), predictions).to_dict()["froc"]
    for rate, sensitivity in froc["sensitivity_at"].items():
        allowed = [cut for cut in set(score) if (~hit & (score >= cut)).sum() <= float(rate) * images]
        assert sensitivity == (hit & (score >= min(allowed, default=2))).sum() / hit.sum()

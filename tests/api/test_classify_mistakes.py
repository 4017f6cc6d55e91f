"""The mistakes that people make with a classifier's scores, and sound tables that look like them."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scenes import codes
from sklearn import metrics

import detecteval

EXCHANGED = "score-columns-exchanged"
CALLED = "score-of-called-class"
CHOSEN_HERE = "threshold-chosen-here"


def many_classes(classes, each, skill=4.0, seed=0):
    labels = np.repeat(np.arange(classes), each)
    odds = np.exp(np.random.default_rng(seed).normal(size=(labels.size, classes)) + skill * np.eye(classes)[labels])
    return labels, odds / odds.sum(axis=1, keepdims=True)


def two_classes(rows=200, seed=0):
    labels, scores = many_classes(2, rows // 2, skill=1.7, seed=seed)
    return pd.DataFrame({"label": labels, "score": scores[:, 1]})


def said(result, code, section="warnings"):
    return next((entry for entry in result.to_dict()[section] if entry["code"] == code), None)


# The order of the columns


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (sorted(range(12), key=str), "sorted as text"),
        ([*range(1, 12), 0], "shifted"),
        ([0, 1, 2, 7, 4, 5, 6, 3, 8, 9, 10, 11], "'7' fits the class '3'"),
        (list(range(12))[::-1], "12 score columns"),
    ],
)
@pytest.mark.parametrize("as_table", [False, True])
def test_columns_in_another_order(order, words, as_table):
    labels, scores = many_classes(12, 10)
    given = [pd.DataFrame(scores[:, order]).assign(label=labels)] if as_table else [labels, scores[:, order]]
    result = detecteval.classify(*given)
    message = said(result, EXCHANGED)["message"]
    assert words in message
    assert f"would be {metrics.accuracy_score(labels, scores.argmax(axis=1)):.3f}" in message
    assert result.summary["accuracy"] == metrics.accuracy_score(labels, scores[:, order].argmax(axis=1))


@pytest.mark.parametrize("seed", range(4))
def test_poor_and_confused_classifiers_are_quiet(seed):
    labels, good = many_classes(12, 30, seed=seed)
    rng = np.random.default_rng(seed)
    confused = np.hstack([rng.permuted(good[:, :4], axis=1), good[:, 4:]])
    absorbed = good.copy()
    absorbed[:, 0] += absorbed[:, 1]
    for scores in (many_classes(12, 30, skill=0, seed=seed)[1], confused, absorbed):
        assert codes(detecteval.classify(labels, scores)) == []


def test_distances_are_reversed_and_not_exchanged():
    labels, scores = many_classes(3, 200)
    assert codes(detecteval.classify(labels, 1 - scores)) == ["auc-below-chance"]


# Scores that are something else


@pytest.mark.parametrize("scale", [1, 100])
def test_the_confidence_of_the_called_class(scale):
    table = two_classes()
    wrong = table.assign(score=np.maximum(table.score, 1 - table.score) * scale)
    assert said(detecteval.classify(wrong), CALLED)
    with_calls = detecteval.classify(wrong.assign(prediction_label=(table.score >= 0.5) * 1))
    assert f"would be {metrics.roc_auc_score(table.label, table.score):.3f}" in said(with_calls, CALLED)["message"]


def test_sound_scores_above_one_half_are_quiet():
    table = two_classes()
    assert codes(detecteval.classify(table.assign(score=0.5 + table.score / 2, pred=(table.score > 0.5) * 1))) == []


def test_decisions_as_scores_get_a_note():
    table = two_classes()
    result = detecteval.classify(table.label, table.score.round())
    assert said(result, "scores-are-decisions", "notes")
    assert result.summary["auc"] == pytest.approx(metrics.balanced_accuracy_score(table.label, table.score > 0.5))
    assert detecteval.classify(table).to_dict()["notes"] == []


def test_a_low_auc_needs_evidence():
    assert codes(detecteval.classify([0] * 4 + [1] * 30, np.linspace(1, 0, 34))) == []
    assert codes(detecteval.classify([0] * 8 + [1] * 30, np.linspace(1, 0, 38))) == ["auc-below-chance"]
    noise = [detecteval.classify([0, 1] * 50, np.random.default_rng(seed).random(100)) for seed in range(20)]
    assert min(result.summary["auc"] for result in noise) < 0.45
    assert not any(map(codes, noise))


# What was not used


def test_counts_and_weights_are_named():
    table = two_classes(20)
    counts = [3, 1] * 10
    assert "'count'" in said(detecteval.classify(table.assign(count=counts)), "data-unused")["message"]
    judged = table.rename(columns={"label": "correct"}).assign(weight=counts)
    assert codes(detecteval.ranked(judged, objects=10)) == ["data-unused"]
    for harmless in ({"count": 1}, {"n": range(20)}, {"weight": counts, "height": 170}, {"frequency": "daily"}):
        assert codes(detecteval.classify(table.assign(**harmless))) == []


@pytest.mark.parametrize(("title", "held_out"), [("split", "test"), ("Set", "Validation")])
def test_pooled_splits_are_mended(cli, title, held_out):
    table = two_classes().assign(**{title: ["train", held_out] * 100})
    table.to_csv("rows.csv", index=False)
    (warning,) = cli("classify", "rows.csv", "--json", "-").json["warnings"]
    assert (warning["code"], warning["fix"]) == ("splits-pooled", ["--split", held_out.lower()])
    mended = cli("classify", "rows.csv", *warning["fix"], "--json", "-").json
    assert mended["summary"]["auc"] == pytest.approx(metrics.roc_auc_score(table.label[1::2], table.score[1::2]))
    assert (mended["warnings"], mended["settings"]["split"]) == ([], held_out.lower())


@pytest.mark.parametrize(
    "columns",
    [
        {"Usage": ["Training", "PublicTest", "Training", "PrivateTest"]},
        {"part": ["train_set", "train_set", "val_set", "test_set"]},
        {"is_train": [1, 1, 1, 0]},
        {"is_valid": [False, False, False, True]},
        {"isTest": ["no", "no", "no", "yes"], "subset": list("abab")},
        {"is_train": [1, 1, 0, 0], "is_val": [0, 0, 1, 0], "is_test": [0, 0, 0, 1]},
        {"is_train": [1, 1, 1, 0], "is_valid": [1, 0, 1, 1]},
    ],
)
def test_splits_under_other_names_and_as_flags(cli, columns):
    table = two_classes().assign(**{title: cells * 50 for title, cells in columns.items()})
    table.to_csv("rows.csv", index=False)
    assert codes(detecteval.classify(table)) == ["splits-pooled"]
    (warning,) = cli("classify", "rows.csv", "--json", "-").json["warnings"]
    mended = cli("classify", "rows.csv", *warning["fix"], "--json", "-").json
    assert mended["summary"]["auc"] == pytest.approx(metrics.roc_auc_score(table.label[3::4], table.score[3::4]))
    assert mended["warnings"] == []


@pytest.mark.parametrize(
    "columns",
    [
        {"is_valid": 1},
        {"is_test": range(20)},
        {"visit": ["pretest", "training"] * 10},
        {"split": "val", "is_valid": [0, 1] * 10},
    ],
)
def test_columns_that_only_resemble_splits(columns):
    assert codes(detecteval.classify(two_classes(20).assign(**columns))) == []


def test_only_the_chosen_split_is_judged():
    table = two_classes(20).assign(split=["train", "valid"] * 10, patient=np.repeat(range(10), 2))
    table.loc[0, "score"] = np.nan
    assert codes(detecteval.classify(table, split="val")) == []


def test_no_row_leaves_its_split_in_silence():
    result = detecteval.classify(two_classes(20).assign(split=["test"] * 17 + ["Test.", "", "train"]), split="test")
    assert result.summary["positives"] + result.summary["negatives"] == 18
    assert codes(result) == ["rows-missing"]


def test_ranked_names_pooled_splits_without_a_fix():
    judged = two_classes(20).rename(columns={"label": "correct"}).assign(split=["train", "test"] * 10)
    assert "fix" not in said(detecteval.ranked(judged, objects=10), "splits-pooled")


def test_a_split_that_cannot_apply_is_refused():
    table = two_classes(20)
    for given, words in [
        ([table], "needs a column of splits"),
        ([table.assign(split="train")], "has no split 'test'"),
        ([table.label, table.score], "rows of a table"),
    ]:
        with pytest.raises(detecteval.InputError, match=words):
            detecteval.classify(*given, split="test")


# Titles of class columns


@pytest.mark.parametrize("title", [".pred_{}", "prob_{}", "p_{}", "Score {}", "{}_probability", "P({})", "resnet.{}"])
@pytest.mark.parametrize("names", [["cat", "wild cat", "dog"], [-1, 1, 11]])
def test_class_columns_with_a_prefix_or_suffix(title, names, tmp_path):
    numbers, scores = many_classes(3, 20, skill=1)
    labels = np.array(names)[numbers]
    columns = pd.DataFrame(scores, columns=[title.format(name) for name in names])
    columns.assign(label=labels, **{".pred_class": "cat"}).to_csv(tmp_path / "rows.csv", index=False)
    for result in (detecteval.classify(tmp_path / "rows.csv"), detecteval.classify(labels, columns)):
        assert result.summary["macro_auc"] == pytest.approx(metrics.roc_auc_score(numbers, scores, multi_class="ovr"))
        assert (list(result.to_dict()["classes"]), codes(result)) == (list(map(str, names)), [])


def test_a_prefixed_class_without_rows_still_competes():
    labels, scores = many_classes(4, 20, skill=1)
    table = pd.DataFrame(scores).add_prefix("p").assign(label=labels)[:60]
    assert detecteval.classify(table).summary["accuracy"] == metrics.accuracy_score(labels[:60], scores[:60].argmax(1))


def test_a_slip_among_prefixed_classes_is_named():
    labels, scores = many_classes(3, 5)
    table = pd.DataFrame(scores).add_prefix("prob_").assign(label=["unsure", *labels[1:]])
    with pytest.raises(detecteval.InputError, match="the scores of 'unsure';"):
        detecteval.classify(table)


def test_probabilities_come_before_logits():
    labels, scores = many_classes(3, 20, skill=1)
    families = [pd.DataFrame(np.log(scores) + 3).add_prefix("logit_"), pd.DataFrame(scores).add_prefix("prob_")]
    result = detecteval.classify(pd.concat(families, axis=1).assign(label=labels))
    assert "'prob_0' was taken" in said(result, "columns-ambiguous")["message"]


@pytest.mark.parametrize("prefix", ["feature_", "score_"])
def test_numbered_features_and_models_are_not_classes(prefix):
    table = pd.DataFrame(np.random.default_rng(0).random((20, 2))).add_prefix(prefix).assign(label=[0, 1] * 10)
    with pytest.raises(detecteval.InputError, match="no column holds the scores"):
        detecteval.classify(table)


# Thresholds from the same data


@pytest.mark.parametrize("decimals", [2, 15])
def test_thresholds_from_the_same_rows(decimals):
    table = two_classes().round(decimals)
    chosen = detecteval.classify(table, at="youden")
    assert codes(detecteval.classify(table[::-1], thresholds_from=chosen)) == [CHOSEN_HERE]
    bare = {"score": chosen.summary["threshold"]}
    assert codes(detecteval.classify(table, thresholds_from=bare)) == [CHOSEN_HERE] * (decimals == 15)
    for seed in range(1, 10):
        assert codes(detecteval.classify(two_classes(seed=seed).round(decimals), thresholds_from=chosen)) == []
    fixed = detecteval.classify(table, threshold=0.5)
    assert codes(detecteval.classify(table, thresholds_from=fixed)) == []


def test_a_reports_thresholds_are_known_by_the_result_beside_them(tmp_path):
    table = two_classes().round(2)
    chosen = detecteval.classify(table, at="f1")
    (tmp_path / "thresholds.json").write_text(json.dumps({"score": chosen.summary["threshold"]}))
    for result, expected in [(json.dumps(chosen.to_dict()), [CHOSEN_HERE]), ("[]", []), ("{", [])]:
        (tmp_path / "result.json").write_text(result)
        assert codes(detecteval.classify(table, thresholds_from=tmp_path / "thresholds.json")) == expected


def test_thresholds_from_the_same_images(waste):
    truth, found = waste
    other = found.with_name("epoch30.json")
    chosen = detecteval.evaluate(truth, found, at="f1")
    assert CHOSEN_HERE in codes(detecteval.evaluate(truth, found, thresholds_from=chosen))
    assert CHOSEN_HERE in codes(detecteval.compare(truth, [found, other], thresholds_from=chosen, bootstrap=100))
    assert CHOSEN_HERE not in codes(detecteval.evaluate(truth, other, thresholds_from=chosen))


# Growth


@pytest.mark.parametrize("decimals", [1, 15])
def test_the_micro_average_with_and_without_ties(decimals):
    labels, scores = many_classes(5, 30, skill=1)
    scores = scores.round(decimals)
    micro = detecteval.classify(labels, scores).to_dict()["one_vs_rest"]["micro"]
    pairs = np.eye(5)[labels].ravel(), scores.ravel()
    assert micro["auc"] == pytest.approx(metrics.roc_auc_score(*pairs))
    assert micro["average_precision"] == pytest.approx(metrics.average_precision_score(*pairs))


def test_many_classes_are_held_once():
    labels, scores = many_classes(100, 100)
    detecteval.classify(*many_classes(3, 5))  # so that imports do not count
    tracemalloc.start()
    detecteval.classify(labels, scores)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * scores.nbytes

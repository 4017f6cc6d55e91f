import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scenes import codes
from sklearn import metrics

import detecteval

LABELS, SCORES = [1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.7, 0.4, 0.3, 0.1]


def test_who_target_on_the_tuberculosis_table(cli, answers):
    run = cli("classify", ROOT / "fixtures/tuberculosis.csv", "--label", "tb", "--target", "who-tb-2014", "--json", "-")
    expected = {key: value for key, value in answers["tuberculosis"].items() if key != "basis"}
    assert {key: run.json["scores"]["score"][key] for key in expected} == pytest.approx(expected)
    assert (run.status, [outcome["met"] for outcome in run.json["requirements"]]) == (1, [True, False])
    assert "threshold-chosen-here" in run.err


@pytest.mark.parametrize("seed", range(5))
def test_many_classes_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, 150, p=[0.4, 0.3, 0.2, 0.1])
    scores = rng.dirichlet([1] * 4, 150) * 0.7 + 0.3 * np.eye(4)[labels]
    document = detecteval.classify(labels, scores).to_dict()
    assert document["confusion"]["counts"] == metrics.confusion_matrix(labels, scores.argmax(axis=1)).tolist()
    assert document["summary"]["accuracy"] == metrics.accuracy_score(labels, scores.argmax(axis=1))
    for average in ("macro", "weighted", "micro"):
        found = document["one_vs_rest"][average]
        assert found["auc"] == pytest.approx(metrics.roc_auc_score(labels, scores, multi_class="ovr", average=average))
        assert found["f1"] == pytest.approx(metrics.f1_score(labels, scores.argmax(axis=1), average=average))
        assert found["average_precision"] == pytest.approx(
            metrics.average_precision_score(labels, scores, average=average)
        )


def test_a_class_that_no_row_has_still_competes():
    table = pd.DataFrame({"label": ["a", "b"], "a": [0.2, 0.1], "b": [0.1, 0.8], "c": [0.7, 0.1], "age": [30, 40]})
    assert detecteval.classify(table).to_dict()["confusion"]["counts"] == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("no", "yes", "positive"),
    [
        (0, 1, None),
        (-1, 1, None),
        (False, True, None),
        ("FALSE", "true", None),
        ("0.0", "1", None),
        (2, 1, 1),
        ("b", "A", "a"),
    ],
)
def test_label_codings(no, yes, positive):
    assert (
        detecteval.classify([yes if label else no for label in LABELS], SCORES, positive=positive).summary["auc"]
        == 7 / 9
    )


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        ([1, 2, 1, 2, 1, 2], {}, "`positive`"),
        ([0, 1, 2, 0, 1, 0], {"positive": 1}, "row 2"),
        (list("ababab"), {"positive": "c"}, "'a', 'b'"),
        (LABELS, {"at": "f1", "threshold": 0.2}, "one of them"),
        (LABELS, {"at": "sensitivity=90"}, "percentage"),
        (LABELS, {"at": "youden=1"}, "`at`"),
        (LABELS, {"unit": "group"}, "`group`"),
        (LABELS, {"group": [1, 1, 2, 2, None, 3]}, "group is missing"),
    ],
)
def test_bad_input(labels, options, words):
    with pytest.raises(detecteval.InputError, match=words):
        detecteval.classify(labels, SCORES, **options)


def test_doubts_are_voiced():
    assert codes(detecteval.classify(LABELS, SCORES)) == []
    assert codes(detecteval.classify(LABELS * 3, [1 - score for score in SCORES] * 3)) == ["auc-below-chance"]
    assert codes(detecteval.classify([0] * 6, SCORES)) == ["one-label"]
    assert codes(detecteval.classify([*LABELS, 1, None], [*SCORES, np.nan, 0.5])) == ["rows-missing"]
    assert codes(detecteval.classify([1] + [0] * 20, np.linspace(1, 0, 21))) == ["rare-positives"]


@pytest.mark.parametrize(
    ("rule", "threshold"),
    [
        ("sensitivity=0.6", 0.4),  # 0.7 reaches it with the same specificity, but 0.4 finds more
        ("sensitivity=0.3", 0.9),
        ("specificity=0.6", 0.4),
        ("specificity=1", 0.9),
        ("precision=0.75", 0.4),
        ("recall=0.5", 0.4),
        ("youden", 0.4),
        ("f1", 0.4),
    ],
)
def test_operating_points(rule, threshold):
    assert detecteval.classify(LABELS, SCORES, at=rule).summary["threshold"] == threshold


def test_of_equal_youden_the_higher_threshold_wins():
    assert detecteval.classify([1, 0, 1, 0], [4, 3, 2, 1], at="youden").summary["threshold"] == 4


def test_threshold_table():
    table = detecteval.classify(LABELS, SCORES).threshold_table().set_index("threshold")
    assert table.loc[0.7, ["sensitivity", "specificity", "ppv", "npv", "f1"]].tolist() == [2 / 3] * 5
    assert table.index.tolist() == SCORES


def test_the_demos_models_differ_in_pr_but_not_in_roc(examples):
    table = detecteval.classify(examples / "imbalanced.csv", label="ill", score=["logistic", "forest"]).per_class
    assert abs(table.auc.diff().iloc[1]) < 0.02 < 0.3 < table.average_precision.diff().iloc[1]


def test_a_result_does_not_follow_the_callers_array():
    scores = np.array(SCORES)
    result = detecteval.classify(LABELS, scores)
    scores[:] = 0
    assert result.threshold_table().threshold.tolist() == SCORES


@pytest.mark.parametrize(("score", "shown"), [(0.99999996, "0.999999"), (0.226, "0.226"), (-2.0000004, "-2.00001")])
def test_a_printed_threshold_still_calls_its_own_row_positive(score, shown):
    assert f"at threshold {shown}\n" in str(detecteval.classify([1, 0], [score, -9], at="sensitivity=1"))


@pytest.mark.parametrize(("pairs", "verdict"), [(3, "unclear"), (40, "worse")])
def test_a_perfect_model_against_its_opposite(pairs, verdict):
    labels = [0, 1] * pairs
    change = detecteval.classify(labels, {"a": labels, "b": labels[::-1]}).to_dict()["scores"]["b"]["versus_baseline"]
    assert (change["p"], change["verdict"]) == (2 / 2**pairs, verdict)

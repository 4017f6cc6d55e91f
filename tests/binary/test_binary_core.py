import numpy as np
import pytest
from sklearn import metrics

import detecteval
from detecteval.binary.confusion import statistic
from detecteval.binary.sweep import UNSCORED, Sweep


def random_cases(seed):
    rng = np.random.default_rng(seed)
    labels = np.append([True, False], rng.random(rng.integers(5, 200)) < rng.uniform(0.1, 0.9))
    return labels, (rng.normal(size=labels.size) + labels).round([0, 1, 9][seed % 3])


@pytest.mark.parametrize("seed", range(30))
def test_sweep_equals_scikit_learn(seed):
    labels, scores = random_cases(seed)
    sweep = Sweep.of(labels, scores)
    assert sweep.auc == pytest.approx(metrics.roc_auc_score(labels, scores), abs=1e-12)
    assert sweep.average_precision == pytest.approx(metrics.average_precision_score(labels, scores), abs=1e-12)
    fpr, tpr, thresholds = metrics.roc_curve(labels, scores, drop_intermediate=False)
    np.testing.assert_array_equal(sweep.roc_points(), (thresholds, fpr, tpr))
    precision, recall, _ = metrics.precision_recall_curve(labels, scores)
    np.testing.assert_array_equal(
        (sweep.column("ppv"), sweep.column("sensitivity")), (precision[-2::-1], recall[-2::-1])
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(15))
def test_point_statistics_equal_scikit_learn(seed):
    labels, scores = random_cases(seed)
    threshold = np.sort(scores)[scores.size // 2]
    called = scores >= threshold
    counts = Sweep.of(labels, scores).at(threshold)
    assert [counts.tn, counts.fp, counts.fn, counts.tp] == metrics.confusion_matrix(labels, called).ravel().tolist()
    lr_positive, lr_negative = metrics.class_likelihood_ratios(labels, called)
    expected = {
        "accuracy": metrics.accuracy_score(labels, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, called),
        "youden": metrics.balanced_accuracy_score(labels, called, adjusted=True),
        "f1": metrics.f1_score(labels, called),
        "mcc": metrics.matthews_corrcoef(labels, called),
        "sensitivity": metrics.recall_score(labels, called),
        "specificity": metrics.recall_score(~labels, ~called),
        "ppv": metrics.precision_score(labels, called),
        "npv": metrics.precision_score(~labels, ~called),
        "lr_positive": None if np.isnan(lr_positive) else lr_positive,
        "lr_negative": lr_negative,
    }
    assert {name: statistic(name, counts) for name in expected} == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(15))
def test_auc_is_the_share_of_pairs_ranked_rightly(seed):
    labels, scores = random_cases(seed)
    scores[scores < 0] = UNSCORED
    pairs = [(p > n) + (p == n) / 2 for p in scores[labels] for n in scores[~labels]]
    assert Sweep.of(labels, scores).auc == pytest.approx(np.mean(pairs), abs=1e-12)


def test_unscored_units_add_no_point_and_are_never_positive():
    sweep = Sweep.of(np.array([True, False, True, False]), np.array([0.9, 0.5, UNSCORED, UNSCORED]))
    assert (sweep.average_precision, sweep.at(-1e300)) == (0.5, (1, 1, 1, 1))


def test_tuberculosis_table():
    summary = detecteval.counts(tp=120, fp=434, fn=13, tn=465).summary
    expected = {"accuracy": 0.567, "ppv": 0.217, "sensitivity": 0.902, "specificity": 0.517, "npv": 0.973}
    expected |= {"lr_negative": 0.189, "prevalence": 0.129, "f1": 0.349, "lr_positive": 1.869}
    assert {name: round(summary[name], 3) for name in expected} == expected


@pytest.mark.parametrize(
    ("cells", "name", "reason"),
    [
        ((9, 0, 1, 40), "lr_positive", "infinite"),
        ((0, 0, 5, 7), "lr_positive", "nothing called positive"),
        ((0, 3, 0, 7), "sensitivity", "no positives"),
        ((3, 0, 2, 0), "specificity", "no negatives"),
        ((3, 2, 0, 0), "npv", "nothing called negative"),
    ],
)
def test_undefined_statistics_are_null_with_a_reason(cells, name, reason):
    record = detecteval.counts(**dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))).to_dict()["statistics"]
    assert (record[name], record["undefined"][name]) == (None, reason)


@pytest.mark.parametrize("bad", [-1, 1.5, "many", None, True])
def test_counts_must_be_whole_numbers(bad):
    with pytest.raises(detecteval.InputError, match="`fn`"):
        detecteval.counts(tp=1, fp=1, fn=bad, tn=1)

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats import proportion
from statsmodels.stats.multitest import multipletests
from test_binary_core import random_cases

import detecteval
from detecteval.binary.intervals import holm


def counts(tp, fp, fn, tn, **options):
    return detecteval.counts(tp=tp, fp=fp, fn=fn, tn=tn, **options).to_dict()["statistics"]


def scored(labels, scores, **options):
    return detecteval.classify(labels, scores, **options).to_dict()["scores"]


def placements(labels, scores):
    """DeLong's structural components, pair by pair."""
    wins = np.sign(scores[labels][:, None] - scores[~labels]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


@pytest.mark.parametrize("method", ["wilson", "exact"])
@pytest.mark.parametrize("seed", range(8))
def test_proportions_equal_scipy(seed, method):
    tp, fp, fn, tn = (np.random.default_rng(seed).integers(0, [5, 300][seed % 2], 4) + np.array([1, 0, 0, 1])).tolist()
    level = [0.95, 0.8, 0.99][seed % 3]
    ci = counts(tp, fp, fn, tn, interval=method, ci_level=level)["ci"]
    cells = {"sensitivity": (tp, fn), "specificity": (tn, fp), "fpr": (fp, tn), "ppv": (tp, fp), "npv": (tn, fn)}
    for name, (yes, no) in (cells | {"accuracy": (tp + tn, fp + fn), "prevalence": (tp + fn, fp + tn)}).items():
        assert ci[name] == pytest.approx(list(stats.binomtest(yes, yes + no).proportion_ci(level, method)), abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_ratios_and_youden_equal_statsmodels(seed):
    tp, fp, fn, tn = np.random.default_rng(seed).integers(1, 200, 4).tolist()
    ci = counts(tp, fp, fn, tn)["ci"]
    for name, ill, well, compare, method in [
        ("lr_positive", tp, fp, "ratio", "log"),
        ("lr_negative", fn, tn, "ratio", "log"),
        ("odds_ratio", tp, fp, "odds-ratio", "logit"),
        ("youden", tp, fp, "diff", "newcomb"),
    ]:
        expected = proportion.confint_proportions_2indep(ill, tp + fn, well, fp + tn, method, compare)
        assert ci[name] == pytest.approx(list(expected))


@pytest.mark.parametrize("seed", range(20))
def test_delong_equals_its_definition(seed):
    labels, scores = random_cases(seed)
    sides = placements(labels, scores)
    auc, reach = sides[0].mean(), stats.norm.ppf(0.975) * np.sqrt(sum(v.var(ddof=1) / v.size for v in sides))
    ends = np.array([-reach, reach])
    few = min(v.size for v in sides) < 30
    expected = (
        stats.logistic.cdf(stats.logistic.ppf(auc) + ends / (auc * (1 - auc))) if few else np.clip(auc + ends, 0, 1)
    )
    assert scored(labels, scores)["score"]["ci"]["auc"] == pytest.approx(expected.tolist())


@pytest.mark.parametrize("seed", range(8))
def test_paired_delong_equals_its_definition(seed):
    labels, first = random_cases(seed)
    second = first + np.random.default_rng(seed).normal(size=first.size).round(1)
    sides = zip(placements(labels, first), placements(labels, second), strict=True)
    error = np.sqrt(sum([1, -1] @ np.cov(a, b) @ [1, -1] / a.size for a, b in sides))
    difference = roc_auc_score(labels, second) - roc_auc_score(labels, first)
    change = scored(labels, {"a": first, "b": second})["b"]["versus_baseline"]
    assert (change["difference"], change["p"]) == pytest.approx(
        (difference, 2 * stats.norm.sf(abs(difference) / error))
    )


@pytest.mark.parametrize("seed", range(8))
def test_partial_auc_equals_scikit_learn(seed):
    labels, scores = random_cases(seed)
    limit = [0.1, 0.25, 0.5, 1.0][seed % 4]
    standardized = scored(labels, scores, max_fpr=limit)["score"]["partial_auc_standardized"]
    assert standardized == pytest.approx(roc_auc_score(labels, scores, max_fpr=limit))


def test_holm_equals_statsmodels():
    p = [0.01, 0.04, 0.03, 0.005, 0.5, 0.03]
    assert holm([None, *p]) == pytest.approx([None, *multipletests([1, *p], method="holm")[1][1:]])


@pytest.mark.parametrize(
    ("labels", "scores"),
    [([0, 0, 1, 1], [1, 2, 3, 4]), ([0, 0, 1, 0], [1, 2, 3, 4]), ([0, 0, 1, 1], [1, 1, 1, 1])],
    ids=["perfect", "one positive", "all tied"],
)
def test_a_degenerate_auc_interval_is_null_with_a_reason(labels, scores):
    record = scored(labels, scores)["score"]
    assert (record["ci"]["auc"], bool(record["undefined"]["auc_ci"])) == (None, True)


def test_no_interval_ever_has_zero_width():
    for cells in np.ndindex(3, 3, 3, 3):
        record = counts(*cells, prevalence=0.1)
        for name, interval in record["ci"].items():
            if interval is None:
                assert name in record["undefined"] or f"{name}_ci" in record["undefined"]
            else:
                assert interval[0] <= record[name] <= interval[1] > interval[0]


def test_predictive_values_follow_bayes_rule():
    shifted = counts(90, 20, 10, 80, prevalence=0.01)["at_prevalence"]
    assert (shifted["ppv"], shifted["npv"]) == pytest.approx((0.009 / (0.009 + 0.198), 0.792 / (0.792 + 0.001)))
    assert all(shifted["ci"][name][0] < shifted[name] < shifted["ci"][name][1] for name in ("ppv", "npv"))

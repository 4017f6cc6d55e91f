import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score
from statsmodels.stats import proportion
from statsmodels.stats.multitest import multipletests
from test_binary_core import random_cases

import detecteval
from detecteval.binary.basis import Basis
from detecteval.binary.influence import of_average_precision, on_areas
from detecteval.binary.intervals import Term, holm, of_mean, quantile, wilson
from detecteval.binary.sweep import Sweep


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
    assert scored(labels, scores, auc_interval="delong")["score"]["ci"]["auc"] == pytest.approx(expected.tolist())


@pytest.mark.parametrize("seed", range(8))
def test_paired_delong_equals_its_definition(seed):
    labels, first = random_cases(seed)
    second = first + np.random.default_rng(seed).normal(size=first.size).round(1)
    sides = zip(placements(labels, first), placements(labels, second), strict=True)
    error = np.sqrt(sum([1, -1] @ np.cov(a, b) @ [1, -1] / a.size for a, b in sides))
    difference = roc_auc_score(labels, second) - roc_auc_score(labels, first)
    change = scored(labels, {"a": first, "b": second}, auc_interval="delong")["b"]["versus_baseline"]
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
def test_a_degenerate_delong_interval_is_null_with_a_reason(labels, scores):
    record = scored(labels, scores, auc_interval="delong")["score"]
    assert (record["ci"]["auc"], bool(record["undefined"]["auc_ci"])) == (None, True)


@pytest.mark.parametrize("successes", [0, 3, 50, 97, 100])
def test_the_score_interval_of_whole_successes_is_wilsons(successes):
    share = successes / 100
    interval = Basis(100, 1e12, 100, 100).score_interval(share, share * (1 - share) / 100, 0.9)
    assert interval == pytest.approx(list(stats.binomtest(successes, 100).proportion_ci(0.9, "wilson")))


def test_an_auc_of_one_and_no_difference_get_intervals():
    labels = np.arange(40) < 20
    first, second = scored(labels, {"a": labels * 1.0, "b": labels * 2.0}).values()
    assert first["ci"]["auc"] == pytest.approx(list(stats.binomtest(40, 40).proportion_ci(method="wilson")))
    reach = stats.norm.ppf(0.975) * 2**0.5 / 42
    assert second["versus_baseline"]["ci"] == pytest.approx([-reach, reach])


@pytest.mark.parametrize("seed", range(6))
def test_influences_are_the_slopes_of_scikit_learns_areas(seed):
    labels, scores = random_cases(seed)
    sweep = Sweep.of(labels, scores)
    step = 1e-7
    for area, influence in zip((roc_auc_score, average_precision_score), on_areas(sweep, labels, scores), strict=True):
        units = range(0, labels.size, labels.size // 8 + 1)
        moved = [area(labels, scores, sample_weight=1 + step * (np.arange(labels.size) == unit)) for unit in units]
        assert influence[units] == pytest.approx((np.array(moved) - area(labels, scores)) / step, abs=1e-6)
    assert of_average_precision(sweep).variance(sweep) == pytest.approx((influence**2).sum())


def test_the_interval_of_mcc_is_the_spread_of_many_tables():
    cells = np.array([900, 500, 300, 8300])
    tp, fp, fn, tn = np.random.default_rng(0).multinomial(10_000, cells / 10_000, 20_000).T.astype(float)
    mcc = (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    assert counts(*cells)["ci"]["mcc"] == pytest.approx(np.quantile(mcc, [0.025, 0.975]), abs=0.002)


def test_the_mean_of_two_classes_that_mirror_each_other_is_as_sure_as_one():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 2000)
    chance = stats.logistic.cdf(rng.normal(size=2000) + labels - 0.5)
    document = detecteval.classify(labels, np.column_stack([1 - chance, chance])).to_dict()
    for name in ("auc", "mcc", "accuracy"):
        expected = document["classes"]["1"]["one_vs_rest"]["ci"][name]
        assert document["one_vs_rest"]["ci"]["macro"][name] == pytest.approx(expected, abs=0.002)


def test_the_mean_of_many_classes_of_one_case_is_held():
    held = 0
    for found in range(61):
        terms = [Term(float(own), wilson(own, 1, 0.95), 0.0, 1) for own in [1] * found + [0] * (60 - found)]
        low, high = of_mean(terms, 1, 0.95)
        held += stats.binom.pmf(found, 60, 0.6) * (low <= 0.6 <= high)
    assert 0.93 <= held <= 0.99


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


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_normal_quantiles_equal_scipys(level):
    assert quantile(level) == pytest.approx(stats.norm.ppf((1 + level) / 2), abs=1e-15)

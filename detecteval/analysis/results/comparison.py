"""The result of `compare`: paired differences between models that were resampled alike."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.bootstrap import FEWEST_FOR_A_CLASS_TEST, Resampled, Spread
from detecteval.analysis.detection_intervals import add_metric_intervals, clusters_behind
from detecteval.analysis.document import Document, new_document
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.requirements import with_outcomes
from detecteval.analysis.results.evaluation import describe_estimates, numbers_only
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.intervals import two_sided_p, with_verdicts
from detecteval.data import warning_codes
from detecteval.data.arrays import Integers, defined
from detecteval.data.problems import CodedWarning, InputError, counted, examples

MACRO_AUC = "auc"
FEWEST_FOR_A_TEST, FEW = 10, 30  # images or groups with objects, for the overall metric
Change = dict[str, Any]


class Contender(NamedTuple):
    evaluation: Document
    metric: Resampled
    class_clusters: Integers  # the images or groups that hold each class
    clusters: int


def score_model(matched: Matched, units: DetectionUnits, plan: Plan, metric: str) -> Contender:
    """One model of a comparison."""

    document, matches = describe_estimates(matched, units, plan), matched.matches
    resampled = add_metric_intervals(document, matches, units, plan, metric)
    return Contender(document, resampled, *clusters_behind(matches, units, metric))


def changes_of(spread: Spread, level: float, clusters: Sequence[int], fewest: int) -> list[Change]:
    """Identical predictions differ by exactly nothing, however few the images."""
    changes = []
    for difference, bias, error, interval, held_in in zip(
        *(c.tolist() for c in spread), spread.intervals(level, -1), clusters, strict=True
    ):
        if difference == bias == error == 0:
            changes.append({"difference": 0.0, "ci": [0.0, 0.0], "p": 1.0})
        else:
            tested = held_in >= fewest and difference == difference
            p = two_sided_p(difference, error, held_in) if tested else None
            changes.append({"difference": defined(difference), "ci": interval if tested else None, "p": p})
    return changes


def class_changes(
    baseline: Resampled, others: Sequence[Resampled], clusters: Integers, present: Sequence[bool], level: float
) -> list[list[Change]]:
    """Per model and class with objects; all are one family."""
    held_in = clusters.tolist()
    per_model = (
        changes_of(other.spread(clusters, baseline), level, held_in, FEWEST_FOR_A_CLASS_TEST) for other in others
    )
    judged = with_verdicts([change for changes in per_model for change in itertools.compress(changes, present)], level)
    return [judged[index * sum(present) : (index + 1) * sum(present)] for index in range(len(others))]


def overall_changes(pairs: Sequence[tuple[Resampled, Resampled]], clusters: int, level: float) -> list[Change]:
    """For each pair of means, the second minus the first; all are one family."""
    family = [
        changes_of(second.spread(clusters, first), level, [clusters], FEWEST_FOR_A_TEST)[0] for first, second in pairs
    ]
    return with_verdicts(family, level)


def rivals_of_best(means: Mapping[str, Resampled], clusters: int, level: float) -> tuple[str, list[str]]:
    """The best was picked by looking, so any pair could have been its pair: all of them are adjusted for."""
    ranked = sorted(means, key=lambda name: -means[name].estimates[0])
    pairs = list(itertools.combinations(ranked, 2))
    changes = overall_changes([(means[first], means[second]) for first, second in pairs], clusters, level)
    return ranked[0], [
        second
        for (first, second), c in zip(pairs, changes, strict=True)
        if first == ranked[0] and c["verdict"] != "worse"
    ]


def is_biased(spread: Spread) -> bool:
    return bool(abs(spread.bias[0]) > spread.error[0])


def describe_comparison(contenders: Mapping[str, Contender], baseline: str, metric: str) -> Document:
    first = contenders[baseline]
    settings = first.evaluation["settings"] | {"metric": metric}
    level, others = settings["ci_level"], [name for name in contenders if name != baseline]
    means = {name: contender.metric.mean() for name, contender in contenders.items()}
    if undefined := [name for name, mean in means.items() if np.isnan(mean.estimates[0])]:
        raise InputError(f"--metric {metric} is undefined on this data for {examples(undefined)}. Choose another.")
    models = {name: numbers_only(contender.evaluation) for name, contender in contenders.items()}
    overall = overall_changes([(means[baseline], means[name]) for name in others], first.clusters, level)
    present = {key: record["objects"] > 0 for key, record in first.evaluation["classes"].items()}
    metrics = [contenders[name].metric for name in others]
    by_class = class_changes(first.metric, metrics, first.class_clusters, list(present.values()), level)
    for name, change, changes in zip(others, overall, by_class, strict=True):
        classes = zip(filter(present.get, present), changes, strict=True)
        models[name]["versus_baseline"] = change | {"classes": dict(classes)}
    best, rivals = rivals_of_best(means, first.clusters, level)
    biased = [name for name in others if is_biased(means[name].spread(first.clusters, means[baseline]))]
    return new_document(
        "compare",
        settings,
        [*_of_each(contenders), *_doubts(first.clusters, biased, settings["resampled"])],
        notes=[note for note in first.evaluation["notes"] if note["code"] != "rare-positives"]
        + [note._asdict() for note in _untested(first, settings["resampled"])],
        metric=metric,
        baseline=baseline,
        best=best,
        not_shown_worse=rivals,
        models=models,
    )


def _of_each(contenders: Mapping[str, Contender]) -> list[CodedWarning]:
    """The models' own warnings. One that all share is about the truth, and needs no model's name."""
    found = {name: [CodedWarning(**warning) for warning in c.evaluation["warnings"]] for name, c in contenders.items()}
    return [
        warning
        if all(warning in other for other in found.values())
        else CodedWarning(warning.code, f"{name}: {warning.message}")
        for name, warnings in found.items()
        for warning in warnings
    ]


def _doubts(clusters: int, biased: list[str], unit: str) -> list[CodedWarning]:
    warnings = []
    if clusters < FEW:
        effect = (
            "no difference is tested, and no gate can fail"
            if clusters < FEWEST_FOR_A_TEST
            else "p values are too small"
        )
        message = f"The metric rests on only {counted(clusters, unit)}, so {effect}. Compare on {FEW} or more."
        warnings.append(warning_codes.FEW_IMAGES.saying(message))
    if biased:
        message = (
            f"For {counted(len(biased), 'model')} ({examples(biased)}), the bias of the difference from the baseline "
            "exceeds its standard error, as happens with rare classes and very unequal models. "
            "The interval is widened for that, but may still miss the true size of the difference. "
            "Evaluate on more objects of the rare classes."
        )
        warnings.append(warning_codes.DIFFERENCE_BIASED.saying(message))
    return warnings


def _untested(baseline: Contender, unit: str) -> list[CodedWarning]:
    counts = zip(baseline.evaluation["classes"], baseline.class_clusters, strict=True)
    rare = [name for name, clusters in counts if 0 < clusters < FEWEST_FOR_A_CLASS_TEST]
    message = (
        f"No verdict for {counted(len(rare), 'class')} with objects in under {FEWEST_FOR_A_CLASS_TEST} "
        f"{unit}s: {examples(rare)}."
    )
    return [warning_codes.CLASSES_UNTESTED.saying(message)] if rare else []


def gated(document: Document, *, overall: bool, per_class: bool) -> Document:
    """The gates as requirements, whose value is the number of regressions."""
    changes = {
        name: model["versus_baseline"] for name, model in document["models"].items() if "versus_baseline" in model
    }
    if (overall or per_class) and not document["models"][document["baseline"]]["data"]["predictions"]:
        raise InputError(
            f"The baseline, {document['baseline']}, has no predictions, so no gate could fail. "
            "Check it, or give --baseline."
        )
    gates = {}
    if overall:
        gates["--fail-on-regression"] = [name for name, change in changes.items() if change["verdict"] == "worse"]
    if per_class:
        gates["--fail-on-class-regression"] = [
            f"{name}/{key}"
            for name, change in changes.items()
            for key, c in change["classes"].items()
            if c["verdict"] == "worse"
        ]
    outcomes = [
        {"expression": flag, "value": len(worse), "met": not worse, "failing": worse} for flag, worse in gates.items()
    ]
    return with_outcomes(document, outcomes)

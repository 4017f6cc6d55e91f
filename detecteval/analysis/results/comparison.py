"""The result of `compare`: each model's evaluation, its differences from the baseline, and the gates."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from detecteval.analysis.bootstrap import FEWEST_FOR_A_CLASS_TEST, Resampled
from detecteval.analysis.detection_intervals import add_metric_intervals, clusters_behind
from detecteval.analysis.differences import (
    FEWEST_FOR_A_TEST,
    best_and_not_shown_worse,
    class_changes,
    is_biased,
    overall_changes,
)
from detecteval.analysis.document import as_messages, header
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.requirements import with_outcomes
from detecteval.analysis.results.evaluation import describe_estimates, numbers_only
from detecteval.analysis.schema import (
    ComparedModel,
    CompareDocument,
    EvaluateDocument,
    Message,
    ModelChange,
    RequirementOutcome,
    Settings,
)
from detecteval.analysis.units import DetectionUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import Integers
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import flag_of, spell

MACRO_AUC = "auc"
_FIX_IS_FOR_ALL = " In compare, that would apply to every model, so mend this one's file instead."
_ENOUGH_CLUSTERS = 30  # images or groups with objects; on fewer, p values are too small


class ScoredModel(NamedTuple):
    """What a comparison keeps of one model."""

    evaluation: EvaluateDocument
    metric: Resampled
    class_clusters: Integers  # how many images or groups the metric rests on, per class
    clusters: int  # and overall


def score_model(matched: Matched, units: DetectionUnits, plan: Plan, metric: str) -> ScoredModel:
    evaluation = describe_estimates(matched, units, plan)
    resampled = add_metric_intervals(evaluation, matched.matches, units, plan, metric)
    class_clusters, clusters = clusters_behind(matched.matches, units, metric)
    return ScoredModel(evaluation, resampled, class_clusters, clusters)


def describe_comparison(models: Mapping[str, ScoredModel], baseline_name: str, metric: str) -> CompareDocument:
    baseline = models[baseline_name]
    settings: Settings = baseline.evaluation["settings"] | {"metric": metric}
    level = settings["ci_level"]
    cluster_name = settings["resampled"]
    means = {name: model.metric.mean() for name, model in models.items()}
    _refuse_undefined(means, metric)

    records: dict[str, ComparedModel] = {name: {**numbers_only(model.evaluation)} for name, model in models.items()}
    for name, change in _changes_from_baseline(models, means, baseline_name, level).items():
        records[name]["versus_baseline"] = change
    best, not_shown_worse = best_and_not_shown_worse(means, baseline.clusters, level)

    warnings = [
        *_warnings_of_models(models),
        *_few_clusters_warnings(baseline.clusters, cluster_name),
        *_bias_warnings(means, baseline_name, baseline.clusters),
    ]
    return {
        **header("compare", settings, warnings),
        "notes": _notes(baseline, cluster_name),
        "metric": metric,
        "baseline": baseline_name,
        "best": best,
        "not_shown_worse": not_shown_worse,
        "models": records,
    }


def _refuse_undefined(means: Mapping[str, Resampled], metric: str) -> None:
    names = [name for name, mean in means.items() if np.isnan(mean.estimates[0])]
    if names:
        raise InputError(f"{spell('metric', metric)} is undefined on this data for {examples(names)}. Choose another.")


def _changes_from_baseline(
    models: Mapping[str, ScoredModel], means: Mapping[str, Resampled], baseline_name: str, level: float
) -> dict[str, ModelChange]:
    baseline = models[baseline_name]
    others = [name for name in models if name != baseline_name]
    overall = overall_changes([(means[baseline_name], means[name]) for name in others], baseline.clusters, level)

    classes = baseline.evaluation["classes"]
    with_objects = [name for name, record in classes.items() if record["objects"]]
    present = [record["objects"] > 0 for record in classes.values()]
    metrics = [models[name].metric for name in others]
    by_class = class_changes(baseline.metric, metrics, baseline.class_clusters, present, level)

    changes: dict[str, ModelChange] = {}
    for name, change, of_classes in zip(others, overall, by_class, strict=True):
        changes[name] = {**change, "classes": dict(zip(with_objects, of_classes, strict=True))}
    return changes


# Warnings and notes


def _warnings_of_models(models: Mapping[str, ScoredModel]) -> list[CodedWarning]:
    """The models' own warnings. One that all share is about the truth, and needs no model's name."""
    by_model = {name: model.evaluation["warnings"] for name, model in models.items()}
    warnings = []
    for name, own in by_model.items():
        for warning in own:
            is_shared = all(warning in of_other for of_other in by_model.values())
            prefix = "" if is_shared else f"{name}: "
            fix = _fix_for_all(warning, by_model.values())
            caveat = _FIX_IS_FOR_ALL if "fix" in warning and not fix else ""
            warnings.append(CodedWarning(warning["code"], prefix + warning["message"] + caveat, fix))
    return warnings


def _fix_for_all(warning: Message, of_models: Iterable[list[Message]]) -> tuple[str, ...]:
    """An option applies to every model, so it would break those that do not need it."""
    fix = warning.get("fix", [])
    is_needed_by_all = all(any(other.get("fix") == fix for other in own) for own in of_models)
    return tuple(fix) if is_needed_by_all else ()


def _few_clusters_warnings(clusters: int, cluster_name: str) -> list[CodedWarning]:
    if clusters >= _ENOUGH_CLUSTERS:
        return []
    is_tested = clusters >= FEWEST_FOR_A_TEST
    effect = "p values are too small" if is_tested else "no difference is tested, and no gate can fail"
    message = (
        f"The metric rests on only {counted(clusters, cluster_name)}, so {effect}. "
        f"Compare on {_ENOUGH_CLUSTERS} or more."
    )
    return [warning_codes.FEW_IMAGES.saying(message)]


def _bias_warnings(means: Mapping[str, Resampled], baseline_name: str, clusters: int) -> list[CodedWarning]:
    baseline = means[baseline_name]
    names = [
        name for name, mean in means.items() if name != baseline_name and is_biased(mean.spread(clusters, baseline))
    ]
    if not names:
        return []
    message = (
        f"For {counted(len(names), 'model')} ({examples(names)}), the bias of the difference from the baseline "
        "exceeds its standard error, as happens with rare classes and very unequal models. "
        "The interval is widened for that, but may still miss the true size of the difference. "
        "Evaluate on more objects of the rare classes."
    )
    return [warning_codes.DIFFERENCE_BIASED.saying(message)]


def _notes(baseline: ScoredModel, cluster_name: str) -> list[Message]:
    """The baseline's notes hold for every model, but for the one that quotes its own AUC."""
    shared = [note for note in baseline.evaluation["notes"] if note["code"] != warning_codes.RARE_POSITIVES.name]
    return shared + as_messages(_untested_class_notes(baseline, cluster_name))


def _untested_class_notes(baseline: ScoredModel, cluster_name: str) -> list[CodedWarning]:
    counts = zip(baseline.evaluation["classes"], baseline.class_clusters, strict=True)
    rare = [name for name, clusters in counts if 0 < clusters < FEWEST_FOR_A_CLASS_TEST]
    if not rare:
        return []
    message = (
        f"No verdict for {counted(len(rare), 'class')} with objects in under {FEWEST_FOR_A_CLASS_TEST} "
        f"{cluster_name}s: {examples(rare)}."
    )
    return [warning_codes.CLASSES_UNTESTED.saying(message)]


# Gates


def gated(document: CompareDocument, *, overall: bool, per_class: bool) -> CompareDocument:
    """The gates as requirements, whose value is the number of regressions."""
    if overall or per_class:
        _refuse_empty_baseline(document)
    baseline = document["baseline"]
    changes = {name: model["versus_baseline"] for name, model in document["models"].items() if name != baseline}
    outcomes = []
    if overall:
        outcomes.append(_gate("fail_on_regression", _worse_models(changes)))
    if per_class:
        outcomes.append(_gate("fail_on_class_regression", _worse_classes(changes)))
    return with_outcomes(document, outcomes)


def _refuse_empty_baseline(document: CompareDocument) -> None:
    baseline = document["baseline"]
    if not document["models"][baseline]["data"]["predictions"]:
        raise InputError(
            f"The baseline, {baseline}, has no predictions, so no gate could fail. "
            f"Check it, or give {spell('baseline')}."
        )


def _worse_models(changes: Mapping[str, ModelChange]) -> list[str]:
    return [model for model, change in changes.items() if change["verdict"] == "worse"]


def _worse_classes(changes: Mapping[str, ModelChange]) -> list[str]:
    return [
        f"{model}/{name}"
        for model, of_model in changes.items()
        for name, change in of_model["classes"].items()
        if change["verdict"] == "worse"
    ]


def _gate(option: str, worse: list[str]) -> RequirementOutcome:
    """The JSON names a gate by its flag, whoever the caller is."""
    return {"expression": flag_of(option), "value": len(worse), "met": not worse, "failing": worse}

"""The result of `compare`: each model's evaluation, and its differences from the baseline."""

import itertools
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from detecteval.analysis.differences import Judge, Pair, RecipePair
from detecteval.analysis.document import as_messages, header
from detecteval.analysis.metrics import Metric
from detecteval.analysis.results import comparison_warnings as warnings_of
from detecteval.analysis.results.evaluation import numbers_only
from detecteval.analysis.results.scored_model import WATCHED, ScoredModel
from detecteval.analysis.schema import Change, ComparedModel, CompareDocument, Interval, ModelChange, Recipe, Settings
from detecteval.binary.intervals import of_sum, quantile
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell

_Key = TypeVar("_Key")
Models = Mapping[str, ScoredModel]
Recipes = Mapping[str, Sequence[str]]  # the models of each


def describe_comparison(
    models: Models, baseline_name: str, metric: Metric, recipes: Recipes | None, warnings: Sequence[CodedWarning]
) -> CompareDocument:
    """`warnings` are those of the inputs that all models share."""
    baseline = models[baseline_name]
    settings: Settings = baseline.evaluation["settings"] | {"metric": metric.name}
    if recipes:
        settings["recipes"] = {name: list(runs) for name, runs in recipes.items()}
    judge = Judge(metric, settings["ci_level"], settings["seed"])
    _refuse_undefined(models, metric)

    pairs = {name: Pair(baseline.measured, model.measured) for name, model in models.items() if name != baseline_name}
    records: dict[str, ComparedModel] = {name: {**numbers_only(model.evaluation)} for name, model in models.items()}
    classes = _classes_to_compare(list(models.values()), metric)
    changes = _changes(judge, pairs, [classes] * len(pairs))
    for name, change in changes.items():
        records[name]["versus_baseline"] = {**change, "objects": models[name].objects.since(baseline.objects)}
    _add_slices(records, judge, models, baseline_name)
    best, not_shown_worse = judge.best_and_not_shown_worse({name: model.measured for name, model in models.items()})

    # From here on, the contestants are the recipes, if there are any.
    runs = {name: [models[run] for run in own] for name, own in (recipes or {name: [name] for name in models}).items()}
    reference = next(name for name, own in runs.items() if any(run is baseline for run in own))
    if recipes:
        pairs = _pairs_of_runs(runs, reference)
        changes = _changes(judge, pairs, [classes] * len(pairs))
    moved = {name: _watched_changes(judge, runs, reference, name) for name in WATCHED}
    fallen = {} if recipes else {name: _fallen_classes(models[name], baseline, judge.level) for name in changes}

    warnings = [
        *warnings,
        *warnings_of.models({name: model.evaluation for name, model in models.items()}),
        *warnings_of.few_clusters(baseline.measured.clusters, changes, settings),
        *warnings_of.bias(pairs, judge.level),
        *warnings_of.moved_threshold(changes, moved, fallen, metric, settings),
    ]
    document: CompareDocument = {
        **header("compare", settings, warnings),
        "notes": warnings_of.shared_notes(baseline.evaluation) + as_messages(warnings_of.untested(changes, settings)),
        "metric": metric.name,
        "baseline": baseline_name,
        "best": best,
        "not_shown_worse": not_shown_worse,
        "models": records,
    }
    if recipes:
        document["recipes"] = {name: _recipe(judge, recipes[name], runs[name], changes.get(name)) for name in recipes}
    return document


def _refuse_undefined(models: Models, metric: Metric) -> None:
    names = [name for name, model in models.items() if metric.value(model.evaluation) is None]
    if names:
        option = spell("metric", metric.name)
        raise InputError(f"{option} is undefined on this data for {examples(names)}. Choose another.")


def _classes_to_compare(models: Sequence[ScoredModel], metric: Metric) -> dict[str, int]:
    """Their labels, by name."""
    records = [model.evaluation["classes"] for model in models]
    return {
        name: label
        for label, (name, record) in enumerate(records[0].items())
        if record["objects"] or (not metric.needs_objects and any(own[name]["predictions"] for own in records))
    }


def _changes(judge: Judge, pairs: Mapping[_Key, Pair], classes: Sequence[Mapping[str, int]]) -> dict[_Key, ModelChange]:
    """The overall differences are one family, and those of all pairs' `classes` another."""
    overall = judge.changes([(pair, None) for pair in pairs.values()])
    family = [(pair, label) for pair, own in zip(pairs.values(), classes, strict=True) for label in own.values()]
    of_classes = iter(judge.changes(family))
    return {
        key: {**change, "classes": dict(zip(own, itertools.islice(of_classes, len(own)), strict=True))}
        for key, change, own in zip(pairs, overall, classes, strict=True)
    }


def _add_slices(records: Mapping[str, ComparedModel], judge: Judge, models: Models, baseline_name: str) -> None:
    of_baseline = models[baseline_name].slices
    parts = {(name, key): part for name, model in models.items() for key, part in model.slices.items()}
    others = [(name, key) for name, key in parts if name != baseline_name]
    pairs = {(name, key): Pair(of_baseline[key].measured, parts[name, key].measured) for name, key in others}
    classes = [_classes_to_compare([of_baseline[key], parts[name, key]], judge.metric) for name, key in others]
    changes = _changes(judge, pairs, classes)
    for (name, key), part in parts.items():
        attribute, value = key
        of_attribute = records[name].setdefault("slices", {}).setdefault(attribute, {})
        of_attribute[value] = {**numbers_only(part.evaluation)}
        if name != baseline_name:
            objects = part.objects.since(of_baseline[key].objects)
            of_attribute[value]["versus_baseline"] = {**changes[name, key], "objects": objects}


def _pairs_of_runs(runs: Mapping[str, Sequence[ScoredModel]], reference: str, watched: str = "") -> dict[str, Pair]:
    """Each contestant against the `reference`: on the metric, or on a number that is `watched`."""
    measured = {name: [run.watched[watched] if watched else run.measured for run in own] for name, own in runs.items()}
    baseline = measured.pop(reference)
    if len(baseline) == 1:
        return {name: Pair(baseline[0], own[0]) for name, own in measured.items()}
    return {name: RecipePair(baseline, own) for name, own in measured.items()}


def _watched_changes(
    judge: Judge, runs: Mapping[str, Sequence[ScoredModel]], reference: str, watched: str
) -> dict[str, Change]:
    pairs = _pairs_of_runs(runs, reference, watched)
    changes = judge._replace(metric=Metric.named(watched, {})).changes([(pair, None) for pair in pairs.values()])
    return dict(zip(pairs, changes, strict=True))


def _fallen_classes(model: ScoredModel, baseline: ScoredModel, level: float) -> dict[str, float]:
    """By how much recall at the threshold fell, for the classes where it clearly did."""
    classes = baseline.evaluation["classes"]
    objects = [record["objects"] for record in classes.values()]
    names = list(classes)
    return {names[label]: fall for label, fall in model.objects.clear_falls(baseline.objects, objects, level).items()}


def _recipe(judge: Judge, names: Sequence[str], runs: Sequence[ScoredModel], change: ModelChange | None) -> Recipe:
    values = np.array([judge.metric.value(run.evaluation) for run in runs], float)
    intervals = [run.evaluation["ci"][judge.metric.name] for run in runs]
    recipe: Recipe = {"models": list(names), "mean": float(values.mean()), "ci": None}
    if all(intervals):
        recipe["ci"] = _over_seeds_and_images(values.tolist(), np.array(intervals).mean(axis=0).tolist(), judge)
    if change is not None:
        recipe["versus_baseline"] = change
    return recipe


def _over_seeds_and_images(values: list[float], of_images: Interval, judge: Judge) -> Interval:
    """A typical run's own interval, combined with Student's for the mean of the runs."""
    half_width = quantile(judge.level, len(values) - 1) * float(np.std(values, ddof=1)) / len(values) ** 0.5
    low, high = of_sum([float(np.mean(values)), 0.0], [of_images, [-half_width, half_width]])
    return [max(0.0, low), min(1.0, high) if judge.metric.is_share else high]

"""`compare`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.matched import Matched
from detecteval.analysis.model_curves import ModelCurves, corners_of
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.comparison import MACRO_AUC, describe_comparison, gated, score_model
from detecteval.api.comparison import Comparison
from detecteval.api.job import Job
from detecteval.api.keywords import checked, taking
from detecteval.api.models import match_models
from detecteval.api.pipeline import plan_of, protocol_of, reading_of
from detecteval.api.provenance import with_provenance
from detecteval.api.results import announced
from detecteval.api.workers import connected
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.checkpoints import named_checkpoints, patterns_in
from detecteval.formats.loader import Loader
from detecteval.formats.shards import NotOneSetError
from detecteval.kernels import using_threads
from detecteval.options.commands import CompareOptions
from detecteval.options.inputs import ModelsInput, TruthInput
from detecteval.options.values import choice

_AUC_NAMES = dict.fromkeys(("AUC", "macro_auc", "macro-auc", "macro/auc", "one_vs_rest/macro/auc"), MACRO_AUC)


@taking(CompareOptions)
@with_provenance
def compare(truth: TruthInput, predictions: ModelsInput, **options: Unpack[CompareOptions]) -> Comparison:
    """Rank checkpoints, and test their differences from the baseline, overall and per class.

    Parameters
    ----------
    truth : TruthInput
        The true objects, as for `evaluate`.
    predictions : ModelsInput
        A mapping from each model's name to its predictions, a list of paths, or one folder or pattern of them.
    **options

    Returns
    -------
    Comparison
        `best` names the best model, `per_model` and `per_class` hold the differences, and `passed` says whether
        the gates are met.

    Raises
    ------
    InputError
        If an input or an option cannot be used.

    Examples
    --------
    The new model finds the object in each of 40 images, and the old one in half of them:

    >>> truth = {"image_id": range(40), "category_id": [1] * 40, "bbox": [[0, 0, 9, 9]] * 40}
    >>> new = truth | {"score": [1 - image / 41 for image in range(40)]}
    >>> old = new | {"bbox": [[0, 0, 9, 9], [20, 20, 9, 9]] * 20}
    >>> comparison = compare(truth, {"old": old, "new": new})
    >>> comparison.best, comparison.per_model.loc["new", "verdict"]
    ('new', 'better')
    """
    options = checked(CompareOptions, options, "compare")
    protocol = protocol_of(options)
    plan = plan_of(options)
    if not plan.bootstrap:
        raise InputError(f"compare needs resamples to test anything. Give {spell('bootstrap', 1000)}, or use evaluate.")
    metric = _AUC_NAMES.get(options["metric"], options["metric"])
    metric = choice("metric", metric, [*protocol.measures(), MACRO_AUC])
    other_inputs = [truth, options["groups"], options["thresholds_from"], options["images"]]
    # A Windows shell leaves runs/*.json as it is. Only the files' images tell several models from the shards of one.
    patterns = patterns_in(predictions)
    expanded = _patterns_holding(options["baseline"], predictions, other_inputs)
    models = named_checkpoints(predictions, other_inputs, expanded)
    _baseline_name(options["baseline"], models)  # a typo should not wait for a long run

    with using_threads(options["threads"]), connected(options["executor"], options["scheduler"]) as workers:
        loader = Loader.of(truth, reading_of(options, protocol))
        job = Job(loader, protocol, plan.unit == "object", options["threads"])
        while True:
            try:
                scored, curves = _scored(match_models(job, models, workers), plan, metric)
                break
            except NotOneSetError as error:
                if error.origin not in patterns or error.origin in expanded:
                    raise
                expanded.append(error.origin)
                models = named_checkpoints(predictions, other_inputs, expanded)

    baseline = _baseline_name(options["baseline"], models)
    document = describe_comparison(scored, baseline, metric)
    document = plan.held_to_target(document, "models/*/classes/*/one_vs_rest")
    document = gated(document, overall=options["fail_on_regression"], per_class=options["fail_on_class_regression"])
    return announced(Comparison(dict(document), ModelCurves(curves)))


def _scored(models: Iterable[tuple[str, Matched]], plan: Plan, metric: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """One model at a time, of which only numbers and the corners of its curves are kept."""
    scored = {}
    curves = {}
    for name, matched in models:
        units = matched.units(plan)
        scored[name] = score_model(matched, units, plan, metric)
        curves[name] = corners_of(DetectionCurves(units, matched, plan))
        del matched, units
    return scored, curves


def _patterns_holding(baseline: str | None, given: ModelsInput, other_inputs: list[Any]) -> list[str]:
    """The pattern, if any, that has to stand for several models, since the baseline is one of its files."""
    for patterns in ([], *([pattern] for pattern in patterns_in(given))):
        models = named_checkpoints(given, other_inputs, patterns)
        if _meant_by(baseline, models) in models:
            return patterns
    return patterns_in(given)  # so that the refusal lists every file


def _baseline_name(baseline: str | None, models: Mapping[str, Any]) -> str:
    return choice("baseline", _meant_by(baseline, models), models)


def _meant_by(baseline: str | None, models: Mapping[str, Any]) -> str:
    """The first model, or the one with this name, folder or path."""
    if baseline is None:
        return next(iter(models))
    if baseline in models:
        return baseline
    in_folder = [name for name in models if name.startswith(f"{baseline}/")]
    if len(in_folder) == 1:
        return in_folder[0]
    by_path = {os.path.realpath(path): name for name, path in models.items() if isinstance(path, Path)}
    return by_path.get(os.path.realpath(baseline), baseline)

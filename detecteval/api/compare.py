"""`compare`."""

import functools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from detecteval.analysis.calls import Calls
from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.evidence import Evidence, Predicted, calls_and_hits
from detecteval.analysis.found_objects import changed_objects
from detecteval.analysis.froc import CPM
from detecteval.analysis.gates import gated
from detecteval.analysis.matched import Matched
from detecteval.analysis.metrics import BESIDE_SUMMARY, MACRO_AUC, OF_BOXES, OF_UNITS, Metric
from detecteval.analysis.model_curves import Corners, FrocCorners, ModelCurves, corners_of, froc_corners_of
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.comparison import Recipes, describe_comparison
from detecteval.analysis.results.scored_model import ScoredModel, score_model
from detecteval.api.comparison import Comparison
from detecteval.api.job import Job
from detecteval.api.keywords import checked, taking
from detecteval.api.models import match_models
from detecteval.api.pipeline import plan_of, protocol_of, reading_of, slices_of
from detecteval.api.provenance import FILE_OPTIONS, with_provenance
from detecteval.api.results import announced
from detecteval.api.workers import connected
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.detection.protocols import Protocol
from detecteval.formats.checkpoints import named_checkpoints, patterns_in
from detecteval.formats.loader import Loader
from detecteval.formats.shards import NotOneSetError
from detecteval.kernels import using_threads
from detecteval.options.commands import CompareOptions
from detecteval.options.inputs import ModelsInput, TruthInput
from detecteval.options.values import choice

_OTHER_NAMES = {
    **dict.fromkeys(("AUC", "macro_auc", "macro-auc", "macro/auc", "one_vs_rest/macro/auc"), MACRO_AUC),
    **{name.replace("_", "-"): name for name in OF_BOXES},
    "F1": "f1",
    "FROC": "froc",
}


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
    plan, metric = _plan_and_metric(options, protocol)
    other_inputs = [truth, *map(options.get, FILE_OPTIONS)]
    # A Windows shell leaves runs/*.json as it is. Only the files' images tell several models from the shards of one.
    patterns = patterns_in(predictions)
    expanded = _patterns_holding(options["baseline"], predictions, other_inputs)
    models = named_checkpoints(predictions, other_inputs, expanded)
    if not patterns or expanded:  # a typo should not wait for a long run
        _recipes_of(options, models)
    _baseline_name(options["baseline"], models)

    with using_threads(options["threads"]), connected(options["executor"], options["scheduler"]) as workers:
        loader = Loader.of(truth, reading_of(options, protocol), list(models.values()))
        job = Job(loader, protocol, plan.unit == "object", options["threads"])
        while True:
            try:
                kept = _Kept(match_models(job, models, workers), plan, metric, options)
                break
            except NotOneSetError as error:
                if error.origin not in patterns or error.origin in expanded:
                    raise
                expanded.append(error.origin)
                models = named_checkpoints(predictions, other_inputs, expanded)

        return _comparison(kept, models, plan, metric, options)


def compare_matched(
    names: Iterable[str], matched: Iterable[Matched], protocol: Protocol, options: CompareOptions
) -> Comparison:
    """For models that were matched elsewhere, on one truth. The options are checked already."""
    plan, metric = _plan_and_metric(options, protocol)
    models = dict.fromkeys(names)
    _baseline_name(options["baseline"], models)
    with using_threads(options["threads"]):
        kept = _Kept(zip(models, matched, strict=True), plan, metric, options)
        return _comparison(kept, models, plan, metric, options)


def _plan_and_metric(options: CompareOptions, protocol: Protocol) -> tuple[Plan, Metric]:
    plan = plan_of(options)
    if not plan.bootstrap:
        raise InputError(f"compare needs resamples to test anything. Give {spell('bootstrap', 1000)}, or use evaluate.")
    metric = _metric_of(options, protocol, plan)
    if metric.is_share and (options["margin"] or 0) >= 1:
        raise InputError(
            f"{spell('margin', options['margin'])} would pass any model, since {metric.name} lies within 0 and 1. "
            f"For five points, give {spell('margin', 0.05)}."
        )
    return plan, metric


def _comparison(
    kept: "_Kept", models: Mapping[str, Any], plan: Plan, metric: Metric, options: CompareOptions
) -> Comparison:
    baseline = _baseline_name(options["baseline"], models)
    recipes, warnings = _recipes_of(options, models)
    document = describe_comparison(kept.scored, baseline, metric, recipes, [*kept.warnings, *warnings])
    document = plan.held_to_target(document, "models/*/classes/*/one_vs_rest")
    document = gated(
        document,
        overall=options["fail_on_regression"],
        per_class=options["fail_on_class_regression"],
        margin=options["margin"],
    )
    return announced(Comparison(dict(document), kept.curves(baseline)))


def _metric_of(options: CompareOptions, protocol: Protocol, plan: Plan) -> Metric:
    name = _OTHER_NAMES.get(options["metric"], options["metric"])
    if not plan.unscored:
        of_summary = [*protocol.measures(), *([CPM] if protocol.reports_cpm else [])]
        return Metric.named(choice("metric", name, [*of_summary, *BESIDE_SUMMARY]), plan.froc.settings())
    return Metric.named(choice("metric", "f1" if name == "AP" else name, [*OF_BOXES, *OF_UNITS]), {})


def _recipes_of(options: CompareOptions, models: Mapping[str, Any]) -> tuple[Recipes | None, list[CodedWarning]]:
    if options["recipes"] is None:
        return None, []
    from detecteval.formats.scores.recipes import read_recipes

    return read_recipes(options["recipes"], models, lambda entry: _meant_by(entry, models), options["encoding"])


class _Kept:
    """Goes through one model at a time, and keeps only its numbers, the corners of its curves, its calls and hits."""

    def __init__(
        self, models: Iterable[tuple[str, Matched]], plan: Plan, metric: Metric, options: CompareOptions
    ) -> None:
        self.scored: dict[str, ScoredModel] = {}
        self._unscored = plan.unscored
        self._corners: dict[str, Corners] = {}
        self._frocs: dict[str, FrocCorners] = {}
        self._predicted: dict[str, Predicted] = {}
        for name, matched in models:
            if not self.scored:  # all have the same images
                self._images = matched.matches.images
                self._attributes, self.warnings = slices_of(options["slices"], self._images, options["encoding"])
            curves = DetectionCurves(matched.units(plan), matched, plan)
            keep = functools.partial(self._keep_curves_and_boxes, name, curves)
            self.scored[name] = score_model(matched, curves.units, plan, metric, self._attributes, keep)
            del matched, curves, keep

    def _keep_curves_and_boxes(self, name: str, curves: DetectionCurves, calls: Calls) -> None:
        self._corners[name] = corners_of(curves)
        self._frocs[name] = froc_corners_of(curves)
        objects, self._predicted[name] = calls_and_hits(curves.matched, calls)
        if len(self._predicted) == 1 or objects.box is not None:  # a model that came in shards has no boxes
            self._objects = objects

    def curves(self, baseline: str) -> ModelCurves:
        evaluation = self.scored[baseline].evaluation
        models = {baseline: self._predicted[baseline], **self._predicted}
        evidence = Evidence(self._images, tuple(evaluation["classes"]), self._objects, models, self._attributes)
        changes = changed_objects(evidence, self.scored, unscored=self._unscored)
        return ModelCurves(self._corners, self._frocs, changes, evidence)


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
    if not os.path.exists(baseline):  # noqa: PTH110 (pathlib and realpath raise on text that can name no file)
        return baseline
    by_path = {os.path.realpath(path): name for name, path in models.items() if isinstance(path, Path)}
    return by_path.get(os.path.realpath(baseline), baseline)

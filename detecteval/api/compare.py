"""`compare`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.model_curves import ModelCurves, corners_of
from detecteval.analysis.results.comparison import MACRO_AUC, describe_comparison, gated, score_model
from detecteval.api.comparison import Comparison
from detecteval.api.job import Job
from detecteval.api.keywords import checked, taking
from detecteval.api.models import match_models
from detecteval.api.pipeline import plan_of, protocol_of, reading_of
from detecteval.api.results import announced
from detecteval.api.workers import connected
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.checkpoints import named_checkpoints
from detecteval.formats.loader import Loader
from detecteval.kernels import using_threads
from detecteval.options.commands import CompareOptions
from detecteval.options.inputs import ModelsInput, TruthInput
from detecteval.options.values import choice

_AUC_NAMES = dict.fromkeys(("AUC", "macro_auc", "macro-auc", "macro/auc", "one_vs_rest/macro/auc"), MACRO_AUC)


@taking(CompareOptions)
def compare(truth: TruthInput, predictions: ModelsInput, **options: Unpack[CompareOptions]) -> Comparison:
    """Rank checkpoints, and test their differences from the baseline, overall and per class.

    Parameters
    ----------
    truth : TruthInput
        The true objects, as for `evaluate`.
    predictions : ModelsInput
        A mapping from each model's name to its predictions, a list of paths, or one folder of them.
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
    models = named_checkpoints(predictions, other_inputs)
    baseline = choice("baseline", _baseline_name(options["baseline"], models), models)

    scored = {}
    curves = {}
    with using_threads(options["threads"]), connected(options["executor"], options["scheduler"]) as workers:
        loader = Loader.of(truth, reading_of(options, protocol))
        job = Job(loader, protocol, plan.unit == "object", options["threads"])
        # One model at a time, of which only numbers and the corners of its curves are kept.
        for name, matched in match_models(job, models, workers):
            units = matched.units(plan)
            scored[name] = score_model(matched, units, plan, metric)
            curves[name] = corners_of(DetectionCurves(units, matched, plan))
            del matched, units

    document = describe_comparison(scored, baseline, metric)
    document = plan.held_to_target(document, "models/*/classes/*/one_vs_rest")
    document = gated(document, overall=options["fail_on_regression"], per_class=options["fail_on_class_regression"])
    return announced(Comparison(dict(document), ModelCurves(curves)))


def _baseline_name(baseline: str | None, models: Mapping[str, Any]) -> str:
    """The first model, or the one with this name, folder or path."""
    if baseline is None:
        return next(iter(models))
    if baseline in models:
        return baseline
    in_folder = [name for name in models if name.startswith(f"{baseline}/")]
    if len(in_folder) == 1:
        return in_folder[0]
    by_path = {path.resolve(): name for name, path in models.items() if isinstance(path, Path)}
    return by_path.get(Path(baseline).resolve(), baseline)

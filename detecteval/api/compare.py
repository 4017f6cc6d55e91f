"""`compare`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.model_curves import ModelCurves, corners_of
from detecteval.analysis.results.comparison import MACRO_AUC, describe_comparison, enter_contest, gated
from detecteval.api.comparison import Comparison
from detecteval.api.jobs import Job, connected, match_models
from detecteval.api.pipeline import plan_of, protocol_of, reading_of
from detecteval.api.results import announced
from detecteval.data.problems import InputError
from detecteval.formats.checkpoints import named_checkpoints
from detecteval.formats.loader import Loader
from detecteval.kernels import using_threads
from detecteval.options.values import choice

_AUC_NAMES = dict.fromkeys(("AUC", "macro_auc", "macro-auc", "macro/auc", "one_vs_rest/macro/auc"), MACRO_AUC)


def compare(
    truth: Any,
    predictions: Any,
    *,
    baseline: str | None = None,
    metric: str = "AP",
    fail_on_regression: bool = False,
    fail_on_class_regression: bool = False,
    protocol: str = "coco",
    iou_type: str = "bbox",
    sigmas: Iterable[float] | None = None,
    iou: float | Iterable[float] | None = None,
    max_dets: int | Iterable[int] | None = None,
    groups: Any = None,
    unit: str | None = None,
    localized: bool = False,
    threshold: float | None = None,
    at: str | None = None,
    thresholds_from: Any = None,
    target: str | None = None,
    prevalence: float | None = None,
    max_fpr: float | None = None,
    ci_level: float = 0.95,
    interval: str = "wilson",
    bootstrap: int = 1000,
    seed: int = 0,
    truth_format: str | None = None,
    pred_format: str | None = None,
    truth_columns: str | Sequence[str] | None = None,
    pred_columns: str | Sequence[str] | None = None,
    box_format: str | None = None,
    names: Any = None,
    images: Any = None,
    split: str | None = None,
    class_offset: int = 0,
    rename: Mapping[Any, Any] | None = None,
    only_images: Any = None,
    only_classes: Any = None,
    skip_invalid: bool = False,
    encoding: str | None = None,
    threads: int | None = None,
    executor: Any = None,
    scheduler: str | None = None,
) -> Comparison:
    """Rank checkpoints, and test their differences from the baseline, overall and per class.

    `predictions` maps names to predictions; or it is a list of paths, or one folder of them. `metric` is a
    summary key, or "auc" for the macro one-vs-rest AUC. The gates set `passed`. The rest is as in `evaluate`.
    """
    given = dict(locals())
    rules, plan = protocol_of(given), plan_of(given)
    if not plan.bootstrap:
        raise InputError("compare needs resamples to test anything. Give --bootstrap 1000, or use evaluate.")
    metric = choice("metric", _AUC_NAMES.get(str(metric), metric), [*rules.measures(), MACRO_AUC])
    models = named_checkpoints(predictions, [truth, groups, thresholds_from, images])
    baseline = choice("baseline", _baseline_name(baseline, models), models)
    contenders, curves = {}, {}
    with using_threads(threads), connected(executor, scheduler) as workers:
        # One model at a time, of which only numbers and the corners of its curves are kept.
        job = Job(Loader.of(truth, reading_of(given, rules)), rules, plan.unit == "object", threads)
        for name, matched in match_models(job, models, workers):
            units = matched.units(plan)
            contenders[name] = enter_contest(matched, units, plan, metric)
            curves[name] = corners_of(DetectionCurves(units, matched, plan))
            del matched, units
    document = plan.held_to_target(describe_comparison(contenders, baseline, metric), "models/*/classes/*/one_vs_rest")
    document = gated(document, overall=fail_on_regression, per_class=fail_on_class_regression)
    return announced(Comparison(document, ModelCurves(curves)))


def _baseline_name(baseline: Any, models: Mapping[str, Any]) -> str:
    """The first model, or the one with this name or path."""
    if baseline is None:
        return next(iter(models))
    in_folder = [name for name in models if name.startswith(f"{baseline}/")]
    if str(baseline) not in models and len(in_folder) == 1:
        return in_folder[0]
    by_path = {path.resolve(): name for name, path in models.items() if isinstance(path, Path)}
    return str(baseline) if str(baseline) in models else by_path.get(Path(str(baseline)).resolve(), str(baseline))

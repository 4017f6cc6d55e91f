"""`evaluate`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from detecteval.api.jobs import Job, connected, match_models
from detecteval.api.pipeline import plan_of, protocol_of, reading_of, result_of
from detecteval.api.results import Result, announced
from detecteval.formats.loader import Loader
from detecteval.formats.prefetch import reading_ahead
from detecteval.kernels import using_threads


def evaluate(
    truth: Any,
    predictions: Any,
    *,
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
    bootstrap: int | None = None,
    seed: int = 0,
    errors: bool = False,
    slices: Any = None,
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
) -> Result:
    """Per class: the precision/recall curve, AP and one-vs-rest statistics. Overall: mAP.

    Each side is a path, parsed COCO JSON, a pycocotools COCO object or a DataFrame; `predictions` may also be a
    folder, glob or list of shards. Every keyword is the flag of the same name: see `detecteval evaluate --help`.
    `executor` is a concurrent.futures executor or a Dask client, whose workers then read and match.
    Raises InputError for bad input.
    """
    given = dict(locals())
    rules, plan = protocol_of(given), plan_of(given)
    with using_threads(threads), connected(executor, scheduler) as workers, reading_ahead(given):
        job = Job(Loader.of(truth, reading_of(given, rules)), rules, errors or plan.unit == "object", threads)
        ((_, matched),) = match_models(job, {"the predictions": predictions}, workers)
        return announced(result_of(matched, plan, errors=errors, slices=slices, encoding=encoding))

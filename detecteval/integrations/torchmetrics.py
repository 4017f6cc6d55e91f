"""`DetectionMetric`: an `Evaluator` as a torchmetrics `Metric`."""

import copy
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import torch
from torchmetrics import Metric

from detecteval.api.evaluator import Batch, Evaluator
from detecteval.api.results import Result
from detecteval.data.problems import InputError, InputWarning
from detecteval.formats.readers.frameworks.items import as_items
from detecteval.integrations import mean_ap_conventions as mean_ap
from detecteval.options.values import choice, yes_or_no

__all__ = ["DetectionMetric"]

if not hasattr(Metric, "_copy_state_dict"):  # `forward` would silently lose the earlier batches
    raise ImportError("DetectionMetric cannot work with this release of torchmetrics. Install torchmetrics 1.9.")

_OPTIONS_OF_METRIC = (
    "compute_on_cpu",
    "compute_with_cache",
    "dist_sync_on_step",
    "distributed_available_fn",
    "process_group",
    "sync_on_compute",
)


class _Task(NamedTuple):
    """The Evaluators of one kind of shape."""

    main: Evaluator
    by_class: Evaluator | None  # where `main` pools the classes, and they are asked for too

    def evaluators(self) -> list[Evaluator]:
        return [evaluator for evaluator in self if evaluator is not None]

    def copied(self) -> "_Task":
        return _Task(copy.copy(self.main), copy.copy(self.by_class))

    def gathered(self, group: object) -> "_Task":
        return _Task(self.main.gather(group), self.by_class and self.by_class.gather(group))


class DetectionMetric(Metric):
    """An `Evaluator` as a torchmetrics `Metric`, which also takes the arguments of `MeanAveragePrecision`.

    `update(preds, target)` takes what `Evaluator.update` does. `compute()` gives a dict of tensors, for the images of
    all ranks. Its whole `Result` is then the attribute `result`, which outlasts `reset()`. With several `iou_type`,
    that is the first one's, and `results` has one for each.

    Parameters
    ----------
    box_format : str or None
        As for `Evaluator`.
    iou_type : str or sequence of str
        As for `Evaluator`. With several, each key starts with its type, as in "segm_AP".
    iou_thresholds : sequence of float or None
        Another name for `iou`.
    rec_thresholds : sequence of float or None
        Only COCO's 101 levels are accepted.
    max_detection_thresholds : sequence of int or None
        Another name for `max_dets`.
    class_metrics : bool
        Add the numbers of each class.
    extended_summary : bool
        Only False is accepted, since `result` has the curves.
    average : str
        "macro", or "micro" to match and rank all classes as one.
    backend : str
        "pycocotools" or "faster_coco_eval". It changes nothing.
    key_names : str
        "detecteval" for the keys of `Result.to_flat`, with NaN for what is undefined in the summary; or
        "torchmetrics" for those of `MeanAveragePrecision`, with -1.
    **options : Any
        The options of `Evaluator`, and those of `Metric` but for `dist_sync_fn`.

    Examples
    --------
    >>> metric = DetectionMetric(key_names="torchmetrics")
    >>> target = {"boxes": torch.tensor([[0, 0, 9, 9]]), "labels": torch.tensor([0])}
    >>> metric.update([target | {"scores": torch.tensor([0.9])}], [target])
    >>> metric.compute()["map_50"], metric.result.summary["AR100"]
    (tensor(1.), 1.0)
    """

    is_differentiable = False
    higher_is_better = True
    full_state_update = True
    plot_lower_bound = 0.0
    plot_upper_bound = 1.0

    def __init__(
        self,
        box_format: str | None = None,
        iou_type: str | Sequence[str] | None = None,
        iou_thresholds: Sequence[float] | None = None,
        rec_thresholds: Sequence[float] | None = None,
        max_detection_thresholds: Sequence[int] | None = None,
        class_metrics: bool = False,
        extended_summary: bool = False,
        average: Literal["macro", "micro"] = "macro",
        backend: Literal["pycocotools", "faster_coco_eval"] = "pycocotools",
        *,
        key_names: Literal["detecteval", "torchmetrics"] = "detecteval",
        **options: Any,
    ) -> None:
        super().__init__(**{name: options.pop(name) for name in _OPTIONS_OF_METRIC if name in options})
        mean_ap.refuse_meaningless(rec_thresholds, extended_summary, backend, options.pop("dist_sync_fn", None))
        self.class_metrics = yes_or_no("class_metrics", class_metrics)
        self.key_names = choice("key_names", key_names, ("detecteval", "torchmetrics"))
        pools_classes = choice("average", average, ("macro", "micro")) == "micro"
        options = mean_ap.under_our_names(options, iou_thresholds, max_detection_thresholds)
        self._named_labels = mean_ap.named_labels(options)

        def task(kind: str | None) -> _Task:
            own: dict[str, Any] = options | {"box_format": box_format, "iou_type": kind}
            if not pools_classes:
                return _Task(Evaluator(**own), None)
            needs_classes = self.class_metrics or self.key_names == "torchmetrics"
            by_class = Evaluator(**own) if needs_classes else None
            own["merge_classes"] = "all"
            return _Task(Evaluator(**own), by_class)

        # No state is registered, so a MetricCollection never takes two of these for one. Evaluators are replaced and
        # not changed, so that holding on to this dict is a copy of the state.
        tasks = map(task, mean_ap.listed_types(iou_type))
        self._tasks = {task.main._protocol.geometry: task for task in tasks}
        self._was_updated = False
        self.results: dict[str, Result] = {}

    @property
    def result(self) -> Result | None:
        """That of the last `compute()`; None before it, or if it had no images."""
        return next(iter(self.results.values()), None)

    def update(self, preds: Batch, target: Batch) -> None:
        """Match one batch. A batch that is refused adds nothing."""
        self._was_updated = True
        predictions, targets = as_items(preds, "preds"), as_items(target, "target")
        tasks = {kind: task.copied() for kind, task in self._tasks.items()}
        for kind, task in tasks.items():
            sides = mean_ap.sized_alike(predictions, targets, kind, list(tasks))
            for evaluator in task.evaluators():
                evaluator.update(*sides)
        self._tasks = tasks

    def compute(self) -> dict[str, torch.Tensor]:
        """The numbers of all images since the last `reset()`."""
        if self.update_called and not self._was_updated:
            raise InputError(
                "This DetectionMetric was given no batch, since it is in a compute group behind another metric. "
                "Take it out of `compute_groups`."
            )
        results = {kind: _result_of(task.main) for kind, task in self._tasks.items()}
        self.results = {kind: result for kind, result in results.items() if result is not None}
        values = {}
        for kind, task in self._tasks.items():
            prefix = f"{kind}_" if len(self._tasks) > 1 else ""
            by_class = results[kind] if task.by_class is None else _result_of(task.by_class)
            for key, value in self._numbers(task, results[kind], by_class).items():
                values[prefix + key] = torch.tensor(value, dtype=torch.float32, device=self.device)
            if self.key_names == "torchmetrics":
                labels = mean_ap.class_labels(by_class, self._named_labels)
                values["classes"] = torch.tensor(labels, dtype=torch.int32, device=self.device)
        return values

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Add a batch, and give the numbers of that batch alone. `result` stays as it is."""
        results = self.results
        try:
            with warnings.catch_warnings(action="ignore", category=InputWarning):  # one batch is too small to judge
                return super().forward(*args, **kwargs)
        finally:
            self.results = results

    def reset(self) -> None:
        """Forget every image. The options and `result` stay."""
        super().reset()
        self._was_updated = False
        self._tasks = {kind: task.copied() for kind, task in self._tasks.items()}
        for task in self._tasks.values():
            for evaluator in task.evaluators():
                evaluator.reset()

    def persistent(self, mode: bool = False) -> None:
        """The images so far are no tensors, so they cannot be put in a `state_dict`."""
        if mode:
            warnings.warn("A state_dict holds nothing of a DetectionMetric. Pickle it to keep it.", stacklevel=2)

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """As any `Metric` plots its values."""
        return self._plot(val, ax)

    def _numbers(self, task: _Task, result: Result | None, by_class: Result | None) -> Mapping[str, Any]:
        protocol = task.main._protocol
        summary = dict.fromkeys(protocol.measures()) if result is None else result.summary
        shown_classes = by_class if self.class_metrics else None
        if self.key_names == "torchmetrics":
            return mean_ap.numbers(summary, shown_classes, protocol)
        overall = {key: value for key, value in _flat(result).items() if "/" not in key}
        per_class = {key: value for key, value in _flat(shown_classes).items() if "/" in key}
        return dict.fromkeys(summary, math.nan) | overall | per_class

    def _copy_state_dict(self) -> dict[str, Any]:
        """What torchmetrics puts back after `forward`, and after gathering."""
        return {**super()._copy_state_dict(), "_tasks": self._tasks}

    def _sync_dist(self, dist_sync_fn: Any = None, process_group: Any = None) -> None:
        super()._sync_dist(dist_sync_fn, process_group)  # the states of a subclass
        group = process_group or self.process_group
        self._tasks = {kind: task.gathered(group) for kind, task in self._tasks.items()}


def _result_of(evaluator: Evaluator) -> Result | None:
    return evaluator.compute() if evaluator._parts else None


def _flat(result: Result | None) -> dict[str, float]:
    return {} if result is None else result.to_flat()

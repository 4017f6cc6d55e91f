"""`compute_metrics` for the `Trainer` of Hugging Face Transformers."""

import math
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Unpack

import torch

from detecteval.api.evaluator import Evaluator
from detecteval.api.results import Result
from detecteval.data.problems import InputError, counted, quoted
from detecteval.integrations.processed_images import Labels, Resizing, on_original
from detecteval.integrations.trainer_loop import TrainerLoop
from detecteval.options.commands import EvaluatorOptions

__all__ = ["compute_metrics"]

_SET_BY_THE_PROCESSOR = ("box_format", "truth_box_format", "pred_frame", "iou_type")


def compute_metrics(
    image_processor: Any, id2label: Mapping[int, str] | None = None, **options: Unpack[EvaluatorOptions]
) -> "_Metrics":
    """Make the function that a `Trainer` takes as `compute_metrics`, for DETR and the models like it.

    Set `eval_do_concat_batches=False` or `batch_eval_metrics=True` in the `TrainingArguments`. Boxes are scored in the
    pixels of the original images, and no prediction is dropped for its score.

    Parameters
    ----------
    image_processor : transformers image processor
        The one that made the labels, with the same `size` and `do_pad`. Its `post_process_object_detection`
        decodes the outputs.
    id2label : mapping or None
        The name of each class number, as in `model.config.id2label`.
    **options : Any
        The options of `Evaluator`, but for those that say how shapes are given.

    Returns
    -------
    callable
        It gives the keys of `Result.to_flat`, such as "AP" and "AP/glass", which serve as
        `metric_for_best_model`. What is undefined in the summary is NaN. Its attribute `result` is the last whole
        `Result`.

    Examples
    --------
    >>> from transformers import DetrImageProcessorPil
    >>> metrics = compute_metrics(DetrImageProcessorPil(), {0: "plastic", 1: "glass"}, protocol="voc12")
    >>> metrics.result is None
    True
    """
    if not hasattr(image_processor, "post_process_object_detection"):
        raise InputError(
            f"image_processor is {quoted(image_processor)}, which has no post_process_object_detection. Give the "
            "model's image processor, as in Trainer(compute_metrics=compute_metrics(image_processor, id2label))."
        )
    given: Mapping[str, Any] = options
    if fixed := [name for name in _SET_BY_THE_PROCESSOR if given.get(name) is not None]:
        raise InputError(f"{fixed[0]}: the image processor says how the boxes are given. Leave it out.")
    if id2label is not None:
        if options.get("names") is not None:
            raise InputError("id2label is another name for names. Give one of the two.")
        options["names"] = id2label
    return _Metrics(image_processor, Evaluator(**options))


class _Metrics:
    """Called once with all batches or, under `batch_eval_metrics`, once with each."""

    def __init__(self, image_processor: Any, evaluator: Evaluator) -> None:
        self._processor = image_processor
        self._resizing = Resizing(image_processor)
        self._evaluator = evaluator
        self._largest_batch = 0
        self.result: Result | None = None

    def __call__(self, evaluation: Any, compute_result: bool = True) -> dict[str, float]:
        loop = TrainerLoop.calling()
        loop.refuse_dispatching()
        if loop.is_at_first_batch:  # the evaluation before may have been interrupted
            self._reset()
        try:
            batches = _batches_of(evaluation.predictions, evaluation.label_ids)
            for number, (outputs, labels) in enumerate(batches, start=1):
                self._add(outputs, labels, loop if compute_result and number == len(batches) else None)
            if not compute_result:
                return {}
            self.result = self._evaluator.compute()
        except BaseException:
            self._reset()
            raise
        self._reset()
        return dict.fromkeys(self.result.summary, math.nan) | self.result.to_flat()

    def _reset(self) -> None:
        self._evaluator.reset()
        self._largest_batch = 0

    def _add(self, outputs: Any, labels: Sequence[Labels], ending_loop: TrainerLoop | None) -> None:
        detections = _detections_among(outputs)
        if len(detections.logits) != len(labels):
            raise InputError(
                f"The Trainer gave outputs for {counted(len(detections.logits), 'image')} and labels for "
                f"{len(labels):,}, since it concatenated the labels of different images. Set "
                "eval_do_concat_batches=False or batch_eval_metrics=True in TrainingArguments, and evaluate on one "
                "device."
            )
        if ending_loop is not None:
            labels = ending_loop.whole_labels(labels, self._largest_batch)
        self._largest_batch = max(self._largest_batch, len(labels))
        targets, canvases = zip(*(on_original(image, self._resizing) for image in labels), strict=True)
        sizes = torch.tensor(canvases, dtype=torch.float64)
        predictions = self._processor.post_process_object_detection(detections, threshold=-1.0, target_sizes=sizes)
        self._evaluator.update(predictions, targets)


def _batches_of(outputs: Any, labels: Any) -> list[tuple[Any, Sequence[Labels]]]:
    if _is_batch(labels):
        return [(outputs, labels)]
    if isinstance(labels, Sequence) and labels and all(map(_is_batch, labels)):
        return list(zip(outputs, labels, strict=True))
    raise InputError(
        f"The Trainer gave the labels {quoted(labels)}. Let the collator give `labels` as the image processor makes "
        "them: a list with one dict per image, which holds class_labels and boxes."
    )


def _is_batch(labels: Any) -> bool:
    if not isinstance(labels, Sequence) or not labels:
        return False
    return all(isinstance(image, Mapping) and {"class_labels", "boxes"} <= image.keys() for image in labels)


def _detections_among(outputs: Any) -> SimpleNamespace:
    """The Trainer drops the outputs' names. Logits and boxes are the first two arrays, after a dict of losses."""
    if isinstance(outputs, Mapping):
        outputs = outputs.get("logits"), outputs.get("pred_boxes")
    arrays = [output for output in outputs if getattr(output, "ndim", None) == 3][:2]
    if len(arrays) < 2 or tuple(arrays[1].shape) != (*arrays[0].shape[:2], 4):
        raise InputError(
            "The model's outputs do not start with logits and pred_boxes, as DETR's do. Give the Trainer a "
            "preprocess_logits_for_metrics that returns these two."
        )
    logits, boxes = (torch.as_tensor(array).detach().cpu().float() for array in arrays)
    return SimpleNamespace(logits=logits, pred_boxes=boxes)

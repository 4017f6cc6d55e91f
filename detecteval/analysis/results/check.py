"""The result of `check`: what was read."""

from collections.abc import Iterable

import numpy as np

from detecteval.analysis.bootstrap import clusters_per_class
from detecteval.analysis.document import header
from detecteval.analysis.schema import (
    CheckDocument,
    CheckedClass,
    CheckedPredictions,
    CheckedTruth,
    CheckSummary,
    Settings,
)
from detecteval.data.arrays import Indices
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import CodedWarning


def describe_inventory(
    truth: Truth,
    predictions: Predictions | None,
    formats: tuple[str, str],
    settings: Settings,
    warnings: Iterable[CodedWarning],
) -> CheckDocument:
    truth_format, predictions_format = formats
    head = header("check", settings, warnings)
    summary: CheckSummary = {
        "images": len(truth.images),
        "objects": truth.label.size,
        "warnings": len(head["warnings"]),
    }
    of_truth = _describe_truth(truth, truth_format)
    classes = _describe_classes(truth, predictions)
    if predictions is None:
        return {**head, "summary": summary, "truth": of_truth, "classes": classes}
    summary["predictions"] = predictions.score.size
    of_predictions = _describe_predictions(predictions, predictions_format)
    return {**head, "summary": summary, "truth": of_truth, "predictions": of_predictions, "classes": classes}


def _describe_truth(truth: Truth, format_name: str) -> CheckedTruth:
    images = len(truth.images)
    widths = truth.images.sizes[:, 0]
    return {
        "format": format_name,
        "images": images,
        "empty_images": images - np.unique(truth.image).size,
        "images_with_size": int(np.isfinite(widths).sum()),
        "classes": len(truth.classes),
        "objects": truth.label.size,
    }


def _describe_predictions(predictions: Predictions, format_name: str) -> CheckedPredictions:
    score = predictions.score
    return {
        "format": format_name,
        "images": np.unique(predictions.image).size,
        "predictions": score.size,
        "score_range": [float(score.min()), float(score.max())] if score.size else None,
    }


def _describe_classes(truth: Truth, predictions: Predictions | None) -> dict[str, CheckedClass]:
    def per_class(labels: Indices) -> list[int]:
        return list(np.bincount(labels, minlength=len(truth.classes)).tolist())

    objects = per_class(truth.label)
    images = clusters_per_class(truth.image, truth.label, len(truth.classes)).tolist()
    crowd = per_class(truth.label[truth.crowd])
    difficult = per_class(truth.label[truth.difficult])
    classes: dict[str, CheckedClass] = {}
    for label, name in enumerate(truth.classes):
        classes[name] = {
            "objects": objects[label],
            "images": images[label],
            "crowd": crowd[label],
            "difficult": difficult[label],
        }
    if predictions is not None:
        for name, count in zip(truth.classes, per_class(predictions.label), strict=True):
            classes[name]["predictions"] = count
    return classes

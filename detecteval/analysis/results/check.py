"""The result of `check`: what was read."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from detecteval.analysis.document import as_messages, header
from detecteval.analysis.schema import (
    CheckDocument,
    CheckedClass,
    CheckedPredictions,
    CheckedTruth,
    CheckSummary,
    Settings,
)
from detecteval.data.arrays import Indices, Integers
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import CodedWarning


class Inventory:
    """Counts of what was read. They add up over parts that share no image, so shards need not be kept."""

    def __init__(self) -> None:
        self.formats = ("", "")
        self.classes: tuple[str, ...] = ()
        self.totals: Counter[str] = Counter()
        self.per_class: dict[str, Integers] = {}
        self.extreme_scores: list[float] = []

    def add(self, truth: Truth, predictions: Predictions, formats: tuple[str, str]) -> None:
        def per_class(labels: Indices) -> Integers:
            return np.bincount(labels, minlength=len(truth.classes))

        self.formats = formats
        self.classes = truth.classes
        self.totals.update(
            images=len(truth.images),
            with_objects=np.unique(truth.image).size,
            with_predictions=np.unique(predictions.image).size,
            with_size=int(np.isfinite(truth.images.sizes[:, 0]).sum()),
            objects=truth.label.size,
            predictions=predictions.score.size,
        )
        counts = {
            "objects": per_class(truth.label),
            "images": per_class(_label_once_per_image(truth)),
            "crowd": per_class(truth.label[truth.crowd]),
            "difficult": per_class(truth.label[truth.difficult]),
            "predictions": per_class(predictions.label),
        }
        self.per_class = {key: self.per_class.get(key, 0) + column for key, column in counts.items()}
        if predictions.score.size:
            self.extreme_scores += [float(predictions.score.min()), float(predictions.score.max())]


def _label_once_per_image(truth: Truth) -> Indices:
    stride = max(1, len(truth.classes))
    distinct_pairs = np.unique(truth.image.astype(np.int64) * stride + truth.label)
    return np.asarray(distinct_pairs % stride, np.int32)


def describe_inventory(
    inventory: Inventory,
    settings: Settings,
    warnings: Iterable[CodedWarning],
    notes: Iterable[CodedWarning],
    *,
    with_predictions: bool,
) -> CheckDocument:
    head = header("check", settings, warnings)
    summary: CheckSummary = {
        "images": inventory.totals["images"],
        "objects": inventory.totals["objects"],
        "warnings": len(head["warnings"]),
    }
    document: CheckDocument = {
        **head,
        "notes": as_messages(notes),
        "summary": summary,
        "truth": _describe_truth(inventory),
        "classes": _describe_classes(inventory, with_predictions),
    }
    if with_predictions:
        summary["predictions"] = inventory.totals["predictions"]
        document["predictions"] = _describe_predictions(inventory, unscored=settings.get("unscored", False))
    return document


def _describe_truth(inventory: Inventory) -> CheckedTruth:
    totals = inventory.totals
    return {
        "format": inventory.formats[0],
        "images": totals["images"],
        "empty_images": totals["images"] - totals["with_objects"],
        "images_with_size": totals["with_size"],
        "classes": len(inventory.classes),
        "objects": totals["objects"],
    }


def _describe_predictions(inventory: Inventory, *, unscored: bool) -> CheckedPredictions:
    scores = inventory.extreme_scores
    return {
        "format": inventory.formats[1],
        "images": inventory.totals["with_predictions"],
        "predictions": inventory.totals["predictions"],
        "score_range": [min(scores), max(scores)] if scores and not unscored else None,
    }


def _describe_classes(inventory: Inventory, with_predictions: bool) -> dict[str, CheckedClass]:
    counts = {key: column.tolist() for key, column in inventory.per_class.items()}
    classes: dict[str, CheckedClass] = {}
    for label, name in enumerate(inventory.classes):
        classes[name] = {
            "objects": counts["objects"][label],
            "images": counts["images"][label],
            "crowd": counts["crowd"][label],
            "difficult": counts["difficult"][label],
        }
        if with_predictions:
            classes[name]["predictions"] = counts["predictions"][label]
    return classes

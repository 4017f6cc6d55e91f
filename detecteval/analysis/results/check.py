"""The result of `check`: what was read."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.analysis.document import Document, new_document
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import CodedWarning, one_per_code


def describe_inventory(
    truth: Truth,
    predictions: Predictions | None,
    formats: tuple[str, str],
    settings: dict[str, Any],
    warnings: Iterable[CodedWarning],
) -> Document:
    def per_class(label: Any) -> list[int]:
        return list(np.bincount(label, minlength=len(truth.classes)).tolist())

    holding = np.unique(truth.image.astype(np.int64) * len(truth.classes) + truth.label) % max(1, len(truth.classes))
    columns = {
        "objects": per_class(truth.label),
        "images": per_class(holding),
        "crowd": per_class(truth.label[truth.crowd]),
        "difficult": per_class(truth.label[truth.difficult]),
    }
    sides: dict[str, Any] = {
        "truth": {
            "format": formats[0],
            "images": len(truth.images),
            "empty_images": len(truth.images) - np.unique(truth.image).size,
            "images_with_size": int(np.isfinite(truth.images.sizes[:, 0]).sum()),
            "classes": len(truth.classes),
            "objects": truth.label.size,
        }
    }
    if predictions is not None:
        columns["predictions"] = per_class(predictions.label)
        sides["predictions"] = {
            "format": formats[1],
            "images": np.unique(predictions.image).size,
            "predictions": predictions.score.size,
            "score_range": [float(predictions.score.min()), float(predictions.score.max())]
            if predictions.score.size
            else None,
        }
    warnings = one_per_code(warnings)
    summary = {"images": len(truth.images), "objects": truth.label.size, "warnings": len(warnings)}
    summary |= {} if predictions is None else {"predictions": predictions.score.size}
    classes = {
        name: {key: column[index] for key, column in columns.items()} for index, name in enumerate(truth.classes)
    }
    return new_document("check", settings, warnings, summary=summary, **sides, classes=classes)

"""The summary under faster-coco-eval's names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.compat.federation import FREQUENCIES
from detecteval.data.arrays import Floats

_USUAL_CAPS = [1, 10, 100]
_CAP_NAMES = ("all", "second", "third")  # so AR_all is the recall at one detection
_LEVELS = {"50": 0.5, "75": 0.75}


def named_stats(arrays: dict[str, Any], params: Any, frequencies: Sequence[str] | None) -> dict[str, float]:
    """`arrays` is `COCOeval.eval`. `frequencies` are the classes' under `lvis_style`."""
    precision = arrays["precision"][..., -1]
    recall = arrays["recall"][..., -1]
    stats = {"AP_all": _mean(precision[..., 0])}
    stats |= _by_level("AP", precision, params) | _by_size("AP", precision, params)
    if params.iouType == "keypoints":
        stats["AR_all"] = _mean(recall[..., 0])
        return stats | _by_level("AR", recall, params) | _by_size("AR", recall, params)
    stats |= _by_cap(arrays["recall"], list(params.maxDets), is_lvis=frequencies is not None)
    stats |= _by_size("AR", recall, params) | _by_level("AR", recall, params)
    if frequencies is not None:
        for frequency in FREQUENCIES:
            stats[f"AP{frequency}"] = _mean(precision[:, :, np.array(frequencies, str) == frequency, 0])
    return stats


def _by_level(prefix: str, values: Floats, params: Any) -> dict[str, float]:
    thresholds = np.asarray(params.iouThrs)
    return {f"{prefix}_{name}": _mean(values[thresholds == level, ..., 0]) for name, level in _LEVELS.items()}


def _by_size(prefix: str, values: Floats, params: Any) -> dict[str, float]:
    labels = params.areaRngLbl[: len(params.areaRng)]
    return {f"{prefix}_{label}": _mean(values[..., size]) for size, label in enumerate(labels) if size}


def _by_cap(recall: Floats, caps: list[int], *, is_lvis: bool) -> dict[str, float]:
    names = [*_CAP_NAMES, *caps[len(_CAP_NAMES) :]] if is_lvis or caps == _USUAL_CAPS else caps
    means = [_mean(recall[..., 0, index]) for index in range(len(caps))]
    means += [0.0] * (len(names) - len(caps))  # as faster-coco-eval fills the unused names
    return {f"AR_{name}": mean for name, mean in zip(names, means, strict=True)}


def _mean(values: Floats) -> float:
    defined = values[values > -1]
    return float(defined.mean()) if defined.size else -1.0

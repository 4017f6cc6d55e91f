"""From pycocotools' `Params` to a protocol, refusing what cannot be honoured."""

import dataclasses
from typing import Any

import numpy as np

from detecteval.data.problems import InputError
from detecteval.detection.protocols import PROTOCOLS, Protocol, SizeRange

_MOST_RANGES = 8  # the engine keeps one bit for each in a byte
_SUFFIXES = {"small": "s", "medium": "m", "large": "l"}


def _require(holds: Any, params: Any, name: str, remedy: str) -> None:
    if not holds:
        raise InputError(f"params.{name} is {getattr(params, name, None)!r:.200}. {remedy}")


def protocol_of(params: Any) -> Protocol:
    """Its thresholds are those of `params`, sorted and without repeats."""
    posed = params.iouType == "keypoints"
    _require(posed or params.iouType in ("bbox", "segm"), params, "iouType", "Give bbox, segm or keypoints.")
    _require(params.useCats in (0, 1), params, "useCats", "Give 0 or 1.")
    if not params.useCats:
        _require(not posed, params, "useCats", "Keypoints are compared within a category; give 1.")
        _require(len(set(params.catIds)) == len(params.catIds), params, "catIds", "Give each id once.")
    iou, ranges = np.asarray(params.iouThrs, float), np.asarray(params.areaRng, float)
    _require(iou.ndim == 1 and iou.size and (iou >= 0).all(), params, "iouThrs", "Give a list of numbers from 0 up.")
    whole = all(isinstance(cap, int | np.integer) and cap > 0 for cap in params.maxDets)
    _require(whole and len(params.maxDets), params, "maxDets", "Give whole numbers above 0.")
    fits = ranges.shape[1:] == (2,) and 0 < len(ranges) <= _MOST_RANGES
    _require(fits, params, "areaRng", f"Give 1 to {_MOST_RANGES} pairs of least and greatest area.")
    sigmas = np.asarray(getattr(params, "kpt_oks_sigmas", ()) if posed else (), float)
    _require(not posed or (sigmas.size and sigmas.min() > 0), params, "kpt_oks_sigmas", "Give numbers above 0.")
    labels = dict(enumerate(params.areaRngLbl))
    suffixes = [_SUFFIXES.get(labels.get(index, ""), f"_{labels.get(index, index)}") for index in range(1, len(ranges))]
    return dataclasses.replace(
        PROTOCOLS["coco"],
        iou=tuple(np.unique(iou).tolist()),
        max_dets=tuple(sorted(set(map(int, params.maxDets)))),
        sizes=tuple(SizeRange(suffix, *pair) for suffix, pair in zip(["", *suffixes], ranges.tolist(), strict=True)),
        geometry=params.iouType,
        sigmas=tuple(sigmas.tolist()),
        ignores_difficult=posed,  # stands for num_keypoints == 0
    )


def class_ids_of(params: Any) -> list[Any]:
    """The classes that are scored: without categories, the single one called -1."""
    return list(params.catIds) if params.useCats else [-1]


def check_accumulation(params: Any, evaluated: Any) -> None:
    """pycocotools looks matches up by position, so other lists than the evaluated ones would mislabel them."""
    remedy = "That differs from what was evaluated; call evaluate() again."
    for name in ("useCats", "imgIds", "areaRng", "iouThrs", *(["catIds"] if params.useCats else [])):
        _require(np.array_equal(getattr(params, name), getattr(evaluated, name)), params, name, remedy)
    _require(set(params.maxDets) <= set(evaluated.maxDets), params, "maxDets", remedy)
    recalls = np.asarray(params.recThrs, float)
    rising = recalls.ndim == 1 and np.isfinite(recalls).all() and (np.diff(recalls) >= 0).all()
    _require(rising, params, "recThrs", "Give a rising list of numbers.")

"""From pycocotools' `Params` to a protocol, refusing what cannot be honoured."""

import dataclasses
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, Integers
from detecteval.data.problems import InputError
from detecteval.detection.protocols import PROTOCOLS, Protocol, SizeRange

_MOST_RANGES = 8  # the engine keeps one bit for each in a byte
_SUFFIXES = {"small": "s", "medium": "m", "large": "l"}


def _require(holds: Any, params: Any, name: str, remedy: str) -> None:
    if not holds:
        raise InputError(f"params.{name} is {getattr(params, name, None)!r:.200}. {remedy}")


def protocol_of(params: Any) -> Protocol:
    """Its thresholds are those of `params`, sorted and without repeats."""
    _require(params.iouType in ("bbox", "segm", "keypoints"), params, "iouType", "Give bbox, segm or keypoints.")
    has_keypoints = params.iouType == "keypoints"
    _require(params.useCats in (0, 1), params, "useCats", "Give 0 or 1.")
    if not params.useCats:
        _require(not has_keypoints, params, "useCats", "Keypoints are compared within a category; give 1.")
        _require(len(set(params.catIds)) == len(params.catIds), params, "catIds", "Give each id once.")
    return dataclasses.replace(
        PROTOCOLS["coco"],
        iou=_thresholds(params),
        max_dets=_caps(params),
        sizes=_size_ranges(params),
        geometry=params.iouType,
        sigmas=_sigmas(params) if has_keypoints else (),
        ignores_difficult=has_keypoints,  # stands for num_keypoints == 0
    )


def _thresholds(params: Any) -> tuple[float, ...]:
    iou = np.asarray(params.iouThrs, float)
    is_valid = iou.ndim == 1 and iou.size and (iou >= 0).all()
    _require(is_valid, params, "iouThrs", "Give a list of numbers from 0 up.")
    return tuple(np.unique(iou).tolist())


def reachable_thresholds(params: Any) -> tuple[Floats, Integers]:
    """The rising thresholds that an IoU is compared with, and the position of each of `iouThrs` among them."""
    protocol = dataclasses.replace(PROTOCOLS["coco"], iou=_thresholds(params))
    return np.array(protocol.thresholds), np.searchsorted(protocol.iou, params.iouThrs)


def _caps(params: Any) -> tuple[int, ...]:
    are_whole = all(isinstance(cap, int | np.integer) and cap > 0 for cap in params.maxDets)
    _require(are_whole and len(params.maxDets), params, "maxDets", "Give whole numbers above 0.")
    return tuple(sorted({int(cap) for cap in params.maxDets}))


def _size_ranges(params: Any) -> tuple[SizeRange, ...]:
    areas = np.asarray(params.areaRng, float)
    is_valid = areas.shape[1:] == (2,) and 0 < len(areas) <= _MOST_RANGES
    _require(is_valid, params, "areaRng", f"Give 1 to {_MOST_RANGES} pairs of least and greatest area.")
    label_of = dict(enumerate(params.areaRngLbl))
    ranges = []
    for index, (low, high) in enumerate(areas.tolist()):
        label = label_of.get(index, index)
        suffix = _SUFFIXES.get(label, f"_{label}") if index else ""
        ranges.append(SizeRange(suffix, low, high))
    return tuple(ranges)


def _sigmas(params: Any) -> tuple[float, ...]:
    sigmas = np.asarray(getattr(params, "kpt_oks_sigmas", ()), float)
    _require(sigmas.size and sigmas.min() > 0, params, "kpt_oks_sigmas", "Give numbers above 0.")
    return tuple(sigmas.tolist())


def class_ids_of(params: Any) -> list[Any]:
    """The classes that are scored: without categories, the single one called -1."""
    return list(params.catIds) if params.useCats else [-1]


def check_accumulation(params: Any, evaluated: Any) -> None:
    """pycocotools looks matches up by position, so other lists than the evaluated ones would mislabel them."""
    remedy = "That differs from what was evaluated; call evaluate() again."
    fixed = ["useCats", "imgIds", "areaRng", "iouThrs"]
    if params.useCats:
        fixed.append("catIds")
    for name in fixed:
        _require(np.array_equal(getattr(params, name), getattr(evaluated, name)), params, name, remedy)
    _require(set(params.maxDets) <= set(evaluated.maxDets), params, "maxDets", remedy)
    recalls = np.asarray(params.recThrs, float)
    rising = recalls.ndim == 1 and np.isfinite(recalls).all() and (np.diff(recalls) >= 0).all()
    _require(rising, params, "recThrs", "Give a rising list of numbers.")

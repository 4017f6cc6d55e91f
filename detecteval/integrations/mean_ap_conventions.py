"""The conventions of torchmetrics' `MeanAveragePrecision` in our terms: its arguments, its sizes and its keys."""

import copy
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.api.results import Result
from detecteval.data.arrays import as_array
from detecteval.data.keys import to_id
from detecteval.data.problems import InputError
from detecteval.detection.protocols import Protocol
from detecteval.formats.readers.frameworks.restated import Restated
from detecteval.formats.source.class_names import read_names
from detecteval.geometry.base import Geometry
from detecteval.geometry.registry import geometry_named
from detecteval.options.values import choice, yes_or_no

_Image = Mapping[str, Any]
_Side = Sequence[_Image]
_UNDEFINED = -1.0
_RECALL_LEVELS = np.linspace(0, 1, 101)
_SUMMARY_KEY = re.compile(r"A([PR])(\d*|[sml])")
_SIZE_NAMES = {"s": "small", "m": "medium", "l": "large"}


def refuse_meaningless(rec_thresholds: Any, extended_summary: Any, backend: Any, dist_sync_fn: Any) -> None:
    choice("backend", backend, ("pycocotools", "faster_coco_eval"))
    if rec_thresholds is not None and not _is_cocos_grid(rec_thresholds):
        raise InputError(
            "rec_thresholds: the protocol sets the levels of recall. Leave it out for COCO's 101, or give "
            "protocol='voc07' for 11 or protocol='voc12' for all."
        )
    if yes_or_no("extended_summary", extended_summary):
        raise InputError(
            "extended_summary is not offered. Leave it out, and take the curves from the metric's `result`."
        )
    if dist_sync_fn is not None:
        raise InputError("dist_sync_fn gathers tensors, and the matches are none. Leave it out, or give process_group.")


def _is_cocos_grid(levels: Any) -> bool:
    """Also when rounded to 32 bits."""
    return np.shape(levels) == _RECALL_LEVELS.shape and np.allclose(as_array(levels), _RECALL_LEVELS)


def under_our_names(options: Mapping[str, Any], iou_thresholds: Any, max_detection_thresholds: Any) -> dict[str, Any]:
    renamed = dict(options)
    for ours, theirs, value in (
        ("iou", "iou_thresholds", iou_thresholds),
        ("max_dets", "max_detection_thresholds", max_detection_thresholds),
    ):
        if value is None:
            continue
        if options.get(ours) is not None:
            raise InputError(f"{theirs} is another name for {ours}. Give one of the two.")
        renamed[ours] = value
    return renamed


def listed_types(iou_type: Any) -> Sequence[Any]:
    """What is no list of types is left for `Evaluator` to judge."""
    return iou_type if isinstance(iou_type, list | tuple) and iou_type else [iou_type]


def sized_alike(predictions: _Side, targets: _Side, kind: str, kinds: Sequence[str]) -> tuple[_Side, _Side]:
    """A predicted mask is as large as its pixels, whatever its box. So is an object, for every one of the `kinds`."""
    if geometry_named(kind).takes_polygons:
        return [_changed(image, boxes=None) for image in predictions], targets
    for geometry in map(geometry_named, kinds):
        if geometry.takes_polygons:
            return predictions, [_with_areas(image, geometry) for image in targets]
    return predictions, targets


def _changed(image: _Image, **entries: Any) -> _Image:
    """A framework's object keeps what it knows beyond its keys."""
    twin = copy.copy(image) if isinstance(image, Restated) else dict(image)
    twin.update(entries)
    return twin


def _with_areas(image: _Image, geometry: Geometry) -> _Image:
    """What is malformed is left for `Evaluator` to refuse."""
    masks = image.get(geometry.batch_key)
    if masks is None:
        return image
    values = (mask if isinstance(mask, Mapping) else as_array(mask) for mask in masks)
    gathered, _, _ = geometry.gather(values, len(masks), scored=False)
    pixels = np.asarray(geometry.areas(gathered.columns))
    given = pixels if image.get("area") is None else as_array(image["area"]).ravel()
    return _changed(image, area=np.where(given == 0, pixels, given)) if given.shape == pixels.shape else image


def numbers(summary: Mapping[str, float | None], by_class: Result | None, protocol: Protocol) -> dict[str, Any]:
    """`by_class` is None where the classes' numbers are not wanted."""
    values: dict[str, Any] = {_their_key(key): _defined(value) for key, value in summary.items()}
    recalls = [key for key, measure in protocol.measures().items() if measure.recall and measure.cap == protocol.cap]
    for key in ("AP", *recalls):
        per_class = (
            [_UNDEFINED] if by_class is None else [_defined(row.get(key)) for row in _classes(by_class).values()]
        )
        values[f"{_their_key(key)}_per_class"] = per_class
    return values


def _their_key(key: str) -> str:
    """A number that torchmetrics lacks keeps our name."""
    parts = _SUMMARY_KEY.fullmatch(key)
    if parts is None:
        return key
    stem, suffix = f"ma{parts[1].lower()}", _SIZE_NAMES.get(parts[2], parts[2])
    return f"{stem}_{suffix}" if suffix else stem


def _defined(value: float | None) -> float:
    return _UNDEFINED if value is None else value


def named_labels(options: Mapping[str, Any]) -> list[int]:
    """The labels that `names` makes the classes, in their order."""
    if options.get("names") is None or options.get("merge_classes") is not None:
        return []
    return sorted(read_names(options["names"], None).of_index)


def class_labels(result: Result | None, named: list[int]) -> list[int]:
    """Classes that have no number, such as texts and merged ones, are counted from 0."""
    names = [] if result is None else list(_classes(result))
    if len(named) == len(names):
        return named
    numbers = [number for number in map(to_id, names) if isinstance(number, int)]
    return numbers if len(numbers) == len(names) else list(range(len(names)))


def _classes(result: Result) -> Mapping[str, Any]:
    document: Mapping[str, Any] = result._document
    return dict(document["classes"])

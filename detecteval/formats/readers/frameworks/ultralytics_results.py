"""Ultralytics' `Results`."""

import os
import re
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, as_array
from detecteval.data.problems import InputError
from detecteval.formats.readers.frameworks.restated import KEYPOINTS_KEY, TURNED_KEY, EnlargedMasks, Restated
from detecteval.formats.source.class_names import parse_names

_MADE_UP_NAME = re.compile(r"image\d+\.jpg")  # of an image that was given in memory


def recognises(given: Any) -> bool:
    return all(hasattr(given, name) for name in ("orig_shape", "boxes", "names", "masks"))


def restate(results: Any) -> Restated:
    turned = results.obb
    found = results.boxes if turned is None else turned
    if found is None:
        raise InputError("these Results hold no boxes. Use a model that detects; for a classifier, use classify.")
    size = tuple(map(int, results.orig_shape))
    item = Restated({"boxes": found.xyxy, "scores": found.conf, "labels": found.cls, "orig_size": size})
    if results.names:
        item.vocabulary = parse_names(results.names, "the names of the Results", []).of_index
    if turned is not None:
        item[TURNED_KEY] = turned.xywhr
    if results.masks is not None:
        item["masks"] = _without_letterbox(results.masks.data, size)
    if results.keypoints is not None:
        item[KEYPOINTS_KEY] = _with_visibility(as_array(results.keypoints.data))
    path = str(getattr(results, "path", None) or "")
    if not _MADE_UP_NAME.fullmatch(path) or os.path.isfile(path):  # noqa: PTH113
        item["path"] = path
    return item


def _without_letterbox(masks: Any, size: tuple[int, ...]) -> EnlargedMasks:
    """Unless `retina_masks` was set, they are of the network's input, in whose middle the scaled image lies."""
    canvas = np.array(masks.shape[-2:])
    content = np.maximum(np.round(np.array(size) * (canvas / size).min()), 1).astype(int)
    return EnlargedMasks(masks, ((canvas - content) // 2).tolist(), content.tolist(), size)


def _with_visibility(points: Floats) -> Floats:
    return points if points.shape[-1] != 2 else np.concatenate([points, np.ones_like(points[..., :1])], axis=-1)

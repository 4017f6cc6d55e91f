"""Constructed batches and arguments for which torchmetrics' MeanAveragePrecision is recorded."""

import numpy as np
import torch
from batches import as_batches
from scenes import random_scene, with_masks

# Its default grids are rounded to 32 bits, so a recall or IoU that lies exactly on a level falls on another side of it.
COCO_GRIDS = {"iou_thresholds": np.linspace(0.5, 0.95, 10).tolist(), "rec_thresholds": np.linspace(0, 1, 101).tolist()}
CASES = {
    "plain": {},
    "classes": {"class_metrics": True},
    "xywh": {"box_format": "xywh"},
    "cxcywh": {"box_format": "cxcywh", "class_metrics": True},
    "thresholds": {"iou_thresholds": [0.3, 0.5], "class_metrics": True},
    "caps": {"max_detection_thresholds": [2, 3, 100], "class_metrics": True},
    # With pycocotools, its `map` is -1 unless a cap is 100.
    "low caps": {"max_detection_thresholds": [1, 2, 3], "backend": "faster_coco_eval"},
    "micro": {"average": "micro"},
    "micro with classes": {"average": "micro", "class_metrics": True},
    "masks": {"iou_type": "segm", "class_metrics": True},
    "boxes and masks": {"iou_type": ("bbox", "segm"), "class_metrics": True},
}


def pairs_for(arguments, seed=4):
    scene = random_scene(seed, images=12)
    if "iou_type" not in arguments:
        pairs = as_batches(*scene, torch.tensor, with_ids=False)
        return [tuple(in_layout(side, arguments.get("box_format")) for side in pair) for pair in pairs]
    pairs = as_batches(*with_masks(*scene), torch.tensor, with_ids=False)
    # Under masks alone, torchmetrics leaves out the images without objects, and with them their false alarms.
    return [(found, without_area(target)) for found, target in pairs if len(target["labels"])]


def without_area(target):
    return {key: value for key, value in target.items() if key != "area"}


def in_layout(side, layout):
    low, high = side["boxes"].reshape(-1, 4).split(2, dim=1)
    halves = {None: (low, high), "xywh": (low, high - low), "cxcywh": ((low + high) / 2, high - low)}[layout]
    return side | {"boxes": torch.cat(halves, dim=1)}


def described(values):
    return {key: {"dtype": str(value.dtype), "value": value.tolist()} for key, value in values.items()}

#!/usr/bin/env python3
"""Record what torchmetrics' MeanAveragePrecision gives for the tests' constructed batches. Needs torchvision."""

import json
import sys
from pathlib import Path

import numpy as np
import torch
import torchmetrics
from torchmetrics.detection import MeanAveragePrecision

ROOT = Path(__file__).resolve().parent.parent
# Its default grids are rounded to 32 bits, so a recall or IoU that lies exactly on a level falls on another side of it.
COCO_GRIDS = {"iou_thresholds": np.linspace(0.5, 0.95, 10).tolist(), "rec_thresholds": np.linspace(0, 1, 101).tolist()}
KEYS = "map map_50 map_75 map_small map_medium map_large mar_1 mar_10 mar_100 mar_small mar_medium mar_large"


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from batches import as_batches, feed
    from scenes import random_scene

    recorded = []
    for seed in range(12):
        pairs = as_batches(*random_scene(seed, images=20), torch.tensor, with_ids=False)
        values = feed(MeanAveragePrecision(**COCO_GRIDS), pairs).compute()
        recorded.append([float(values[key]) for key in KEYS.split()])
    text = json.dumps({"version": torchmetrics.__version__, "summaries": recorded})
    (ROOT / "fixtures" / "torchmetrics.json").write_text(text.replace("], ", "],\n") + "\n")


if __name__ == "__main__":
    main()

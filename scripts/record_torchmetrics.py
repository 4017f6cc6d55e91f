#!/usr/bin/env python3
"""Record what torchmetrics' MeanAveragePrecision gives for the tests' constructed batches.

Needs torchvision and faster-coco-eval.
"""

import json
import sys
from pathlib import Path

import torch
import torchmetrics
from torchmetrics.detection import MeanAveragePrecision

ROOT = Path(__file__).resolve().parent.parent
KEYS = "map map_50 map_75 map_small map_medium map_large mar_1 mar_10 mar_100 mar_small mar_medium mar_large"


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from batches import as_batches, feed
    from mean_ap_cases import CASES, COCO_GRIDS, described, pairs_for
    from scenes import random_scene

    recorded = []
    for seed in range(12):
        pairs = as_batches(*random_scene(seed, images=20), torch.tensor, with_ids=False)
        values = feed(MeanAveragePrecision(**COCO_GRIDS), pairs).compute()
        recorded.append([float(values[key]) for key in KEYS.split()])
    text = json.dumps({"version": torchmetrics.__version__, "summaries": recorded})
    (ROOT / "fixtures" / "torchmetrics.json").write_text(text.replace("], ", "],\n") + "\n")

    cases = {"no images": described(MeanAveragePrecision().compute())}
    for name, arguments in CASES.items():
        cases[name] = described(feed(MeanAveragePrecision(**COCO_GRIDS | arguments), pairs_for(arguments)).compute())
    text = json.dumps({"version": torchmetrics.__version__, "cases": cases})
    (ROOT / "fixtures" / "torchmetrics_cases.json").write_text(text.replace("}}, ", "}},\n") + "\n")


if __name__ == "__main__":
    main()

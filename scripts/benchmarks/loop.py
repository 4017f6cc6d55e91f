"""5,000 images in batches of 16 through Evaluator and through torchmetrics, which needs torchvision."""

import json
import time
import warnings
from collections import defaultdict

import numpy as np
from timing import workload

import detecteval


def main() -> None:
    try:
        import torch
        from torchmetrics.detection import MeanAveragePrecision

        theirs = MeanAveragePrecision(
            box_format="xywh",
            iou_thresholds=np.linspace(0.5, 0.95, 10).tolist(),
            rec_thresholds=np.linspace(0, 1, 101).tolist(),
        )
    except ImportError:
        print("Skipped: install torch, torchvision and torchmetrics.")
        return
    warnings.simplefilter("ignore")
    folder = workload("coco", "make_workload.py", "coco", "--checkpoints", 2)
    truth, results = (json.loads((folder / name).read_text()) for name in ("truth.json", "ckpt0.json"))

    def side(records: list, **fields: str) -> list[dict]:
        by_image = defaultdict(list)
        for record in records:
            by_image[record["image_id"]].append(record)
        return [
            {key: torch.tensor([r[field] for r in by_image[image["id"]]]) for key, field in fields.items()}
            for image in truth["images"]
        ]

    predictions = side(results, boxes="bbox", labels="category_id", scores="score")
    targets = side(truth["annotations"], boxes="bbox", labels="category_id", iscrowd="iscrowd", area="area")
    seconds, values = [], []
    for metric in (detecteval.Evaluator(box_format="xywh"), theirs):
        start = time.perf_counter()
        for first in range(0, len(targets), 16):
            metric.update(predictions[first : first + 16], targets[first : first + 16])
        values.append(metric.compute())
        seconds.append(time.perf_counter() - start)
    assert abs(values[0].summary["AP"] - float(values[1]["map"])) < 1e-6
    print("| Evaluator | torchmetrics | Times as fast |\n|---|---|---|")
    print(f"| {seconds[0]:.2f} s | {seconds[1]:.1f} s | **{seconds[1] / seconds[0]:.0f}** |")


if __name__ == "__main__":
    main()

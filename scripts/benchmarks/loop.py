"""5,000 images in batches of 16 through Evaluator and through torchmetrics, which needs torchvision."""

import json
import time
import warnings
from collections import defaultdict

import numpy as np
from agreement import require_close
from timing import box_workload, inputs_in, print_header, print_row

import detecteval

BATCH_SIZE = 16
TOLERANCE = 1e-6  # torchmetrics returns float32
# Each key of a batch, with the field of a COCO record that fills it.
PREDICTION_FIELDS = {"boxes": "bbox", "labels": "category_id", "scores": "score"}
TARGET_FIELDS = {"boxes": "bbox", "labels": "category_id", "iscrowd": "iscrowd", "area": "area"}


def torchmetrics_metric() -> object:
    from torchmetrics.detection import MeanAveragePrecision

    return MeanAveragePrecision(
        box_format="xywh",
        iou_thresholds=np.linspace(0.5, 0.95, 10).tolist(),
        rec_thresholds=np.linspace(0, 1, 101).tolist(),
    )


def tensors_per_image(records: list[dict], images: list[dict], fields: dict[str, str]) -> list[dict]:
    import torch

    by_image = defaultdict(list)
    for record in records:
        by_image[record["image_id"]].append(record)
    entries = []
    for image in images:
        own = by_image[image["id"]]
        entries.append({key: torch.tensor([record[field] for record in own]) for key, field in fields.items()})
    return entries


def timed_loop(metric: object, predictions: list[dict], targets: list[dict]) -> tuple[object, float]:
    """The metric's result, and the seconds that it took."""
    start = time.perf_counter()
    for first in range(0, len(targets), BATCH_SIZE):
        batch = slice(first, first + BATCH_SIZE)
        metric.update(predictions[batch], targets[batch])
    result = metric.compute()
    return result, time.perf_counter() - start


def main() -> None:
    try:
        their_metric = torchmetrics_metric()
    except ImportError:
        print("Skipped: install torch, torchvision and torchmetrics.")
        return
    warnings.simplefilter("ignore")
    truth, results = (json.loads(path.read_text()) for path in inputs_in(box_workload("coco")))
    predictions = tensors_per_image(results, truth["images"], PREDICTION_FIELDS)
    targets = tensors_per_image(truth["annotations"], truth["images"], TARGET_FIELDS)

    ours, our_seconds = timed_loop(detecteval.Evaluator(box_format="xywh"), predictions, targets)
    theirs, their_seconds = timed_loop(their_metric, predictions, targets)
    require_close("The AP", ours.summary["AP"], float(theirs["map"]), TOLERANCE)
    print_header("Evaluator", "torchmetrics", "Times as fast")
    print_row(f"{our_seconds:.2f} s", f"{their_seconds:.1f} s", f"**{their_seconds / our_seconds:.0f}**")


if __name__ == "__main__":
    main()

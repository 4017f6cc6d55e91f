#!/usr/bin/env python3
"""Plant one kind of fault at a time in a COCO truth, and see how early `label_suspects` lists the faults.

    simulate_label_faults.py TRUTH.json PREDICTIONS.json [--seed 0] [--share 0.03] [--trials 10]

It prints the list's average precision for each kind. The labels' own faults count as wrong rows.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
from pycocotools import mask

import detecteval


def dropped(rng, label, truth):
    return []


def swapped(rng, label, truth):
    """For a class that the image holds, as a slip between like things would be; failing that, for any."""
    others = [other for other in truth["annotations"] if other["category_id"] != label["category_id"]]
    nearby = [other for other in others if other["image_id"] == label["image_id"]]
    return [label | {"category_id": rng.choice(nearby or others)["category_id"]}]


def resized(rng, label, truth):
    x, y, width, height = label["bbox"]
    across, down = rng.uniform(1.3, 2, 2) ** rng.choice([-1, 1])
    box = [x + width * (1 - across) / 2, y + height * (1 - down) / 2, width * across, height * down]
    return [label | {"bbox": box}]


def doubled(rng, label, truth):
    box = label["bbox"] + rng.normal(0, 0.03, 4) * np.tile(label["bbox"][2:], 2)
    return [label, label | {"bbox": box.tolist(), "id": -label["id"]}]


def invented(rng, label, truth):
    image = next(image for image in truth["images"] if image["id"] == label["image_id"])
    width, height = label["bbox"][2:]
    corner = rng.random(2) * [image["width"] - width, image["height"] - height]
    return [label, label | {"bbox": [*corner.tolist(), width, height], "id": -label["id"]}]


def names(fault, row, label):
    if row["image"] != f"{label['image_id']}.jpg":
        return False
    if fault is dropped:
        return row["kind"] == "missing" and mask.iou([[row[key] for key in "xywh"]], [label["bbox"]], [0]) >= 0.5
    if fault is doubled:  # either of the two may go
        return row["object_id"] in (label["id"], -label["id"])
    return row["object_id"] == (-label["id"] if fault is invented else label["id"])


def trial(rng, fault, truth, predictions, share):
    labels = [
        {"id": number, "iscrowd": label.get("iscrowd", 0)}
        | {key: label[key] for key in ("image_id", "category_id", "bbox")}
        for number, label in enumerate(truth["annotations"], 1)
    ]
    single = [label for label in labels if not label["iscrowd"]]
    left = {label["id"]: label for label in rng.choice(single, round(share * len(single)), replace=False)}
    faults = len(left)
    changed = [new for label in labels for new in (fault(rng, label, truth) if label["id"] in left else [label])]
    images = [image | {"file_name": f"{image['id']}.jpg"} for image in truth["images"]]
    suspects = detecteval.evaluate(truth | {"images": images, "annotations": changed}, predictions).label_suspects

    precisions = []
    for place, row in enumerate(suspects.to_dict("records"), 1):
        named = next((number for number, label in left.items() if names(fault, row, label)), None)
        if named is not None:
            del left[named]
            precisions.append((len(precisions) + 1) / place)
    return sum(precisions) / faults


def figures(truth, predictions, seed, share=0.03, trials=10):
    rng = np.random.default_rng(seed)
    return {
        fault.__name__: np.mean([trial(rng, fault, truth, predictions, share) for _ in range(trials)])
        for fault in (dropped, swapped, resized, doubled, invented)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs=2, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=0.03)
    parser.add_argument("--trials", type=int, default=10)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    truth, predictions = (json.loads(path.read_bytes()) for path in given.files)
    for name, figure in figures(truth, predictions, given.seed, given.share, given.trials).items():
        print(f"{name:10}{figure:.2f}")


if __name__ == "__main__":
    main()

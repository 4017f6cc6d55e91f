#!/usr/bin/env python3
"""Write a constructed mask or keypoint workload of COCO's size: truth.json and ckpt0.json.

make_shapes.py segm|keypoints OUT
"""

import json
import sys
from pathlib import Path

import numpy as np
from make_workload import (
    HEIGHT,
    SIZES,
    SKILL,
    WIDTH,
    Size,
    image_id,
    make_predictions,
    make_truth,
    truth_document,
    unit_circle,
)
from pycocotools import mask

PEOPLE = Size(images=SIZES["coco"].images, classes=1, objects_per_image=2.2, predictions_per_image=20)
JOINTS = 17
VISIBLE = 2  # COCO's flag
SHARE_OF_PEOPLE_LABELLED = 0.6
SHARE_OF_JOINTS_LABELLED = 0.7
JOINT_NOISE = 0.02
ELLIPSE = 0.5 + 0.44 * unit_circle(16)  # in a box of side 1


def keypoints_in(rng: np.random.Generator, box: np.ndarray, pose: np.ndarray, flags: np.ndarray) -> list[float]:
    noisy_pose = pose + rng.normal(0, JOINT_NOISE, pose.shape)
    points = box[:2] + noisy_pose * box[2:]
    return np.column_stack([points, flags]).round(2).ravel().tolist()


def add_keypoints(rng: np.random.Generator, annotations: list[dict], pose: np.ndarray) -> None:
    for record in annotations:
        labelled = rng.random(JOINTS) < SHARE_OF_JOINTS_LABELLED
        if rng.random() >= SHARE_OF_PEOPLE_LABELLED:
            labelled[:] = False
        flags = np.where(labelled, VISIBLE, 0)
        record["keypoints"] = keypoints_in(rng, np.array(record["bbox"]), pose, flags)
        record["num_keypoints"] = int(labelled.sum())


def mask_in(box: np.ndarray) -> dict:
    outline = box[:2] + ELLIPSE * box[2:]
    (drawn,) = mask.frPyObjects([outline.ravel().tolist()], HEIGHT, WIDTH)
    return drawn | {"counts": drawn["counts"].decode()}


def main() -> None:
    kind = sys.argv[1]
    out = Path(sys.argv[2])
    size = PEOPLE if kind == "keypoints" else SIZES["coco"]
    rng = np.random.default_rng(0)
    truth = make_truth(rng, size)
    document = truth_document(rng, truth, size)
    pose = rng.random((JOINTS, 2))
    if kind == "keypoints":
        add_keypoints(rng, document["annotations"], pose)

    results = []
    for image, label, box, score in zip(*make_predictions(rng, truth, size, SKILL), strict=True):
        record = {"image_id": image_id(int(image)), "category_id": int(label) + 1, "score": float(score)}
        if kind == "keypoints":
            record["keypoints"] = keypoints_in(rng, box, pose, np.ones(JOINTS))
        else:
            record["segmentation"] = mask_in(box)
        results.append(record)
    out.mkdir(parents=True, exist_ok=True)
    (out / "truth.json").write_text(json.dumps(document))
    (out / "ckpt0.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()

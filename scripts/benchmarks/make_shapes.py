#!/usr/bin/env python3
"""Write a constructed mask or keypoint workload of COCO's size: truth.json and ckpt0.json.

make_shapes.py segm|keypoints OUT
"""

import json
import sys
from pathlib import Path

import numpy as np
from make_workload import HEIGHT, SIZES, WIDTH, make_predictions, make_truth, truth_document
from pycocotools import mask

PEOPLE_PER_IMAGE, POSES_PER_IMAGE = 2.2, 20


def main() -> None:
    kind, out = sys.argv[1], Path(sys.argv[2])
    images, classes, density, per_image = SIZES["coco"]
    if kind == "keypoints":
        classes, density, per_image = 1, PEOPLE_PER_IMAGE, POSES_PER_IMAGE
    rng = np.random.default_rng(0)
    truth = make_truth(rng, images, classes, density)
    document, results = truth_document(rng, truth, images, classes), []
    angle = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ellipse, pose = 0.5 + 0.44 * np.stack([np.cos(angle), np.sin(angle)], axis=1), rng.random((17, 2))

    def keypoints(box: np.ndarray, visible: np.ndarray) -> list[float]:
        return (
            np.column_stack([box[:2] + (pose + rng.normal(0, 0.02, pose.shape)) * box[2:], visible])
            .round(2)
            .ravel()
            .tolist()
        )

    for record in document["annotations"] if kind == "keypoints" else ():
        visible = 2 * (rng.random(17) < 0.7) * (rng.random() < 0.6)
        record |= {"keypoints": keypoints(np.array(record["bbox"]), visible), "num_keypoints": int((visible > 0).sum())}
    for image, label, box, score in zip(*make_predictions(rng, truth, per_image, skill=0.6), strict=True):
        record = {"image_id": int(image) * 7 + 139, "category_id": int(label) + 1, "score": float(score)}
        if kind == "keypoints":
            record["keypoints"] = keypoints(box, np.ones(17))
        else:
            (drawn,) = mask.frPyObjects([(box[:2] + ellipse * box[2:]).ravel().tolist()], HEIGHT, WIDTH)
            record["segmentation"] = drawn | {"counts": drawn["counts"].decode()}
        results.append(record)
    out.mkdir(parents=True, exist_ok=True)
    (out / "truth.json").write_text(json.dumps(document))
    (out / "ckpt0.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()

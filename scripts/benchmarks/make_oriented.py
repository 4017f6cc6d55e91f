#!/usr/bin/env python3
"""Write a constructed workload of 500,000 oriented predictions as COCO JSON: truth.json and ckpt0.json.

make_oriented.py coco OUT
"""

import json
import sys
from pathlib import Path

import numpy as np
from make_workload import SIZES, SKILL, image_id, make_predictions, make_truth, truth_document

ANGLE_NOISE = 0.08  # radians


def shapes_of(box: np.ndarray, angle: np.ndarray) -> list[dict]:
    """Each box turned about its centre, with the upright box around that."""
    centre = box[:, :2] + box[:, 2:] / 2
    sides = box[:, 2:]
    around = sides * np.abs(np.cos(angle))[:, None] + sides[:, ::-1] * np.abs(np.sin(angle))[:, None]
    upright = np.hstack([centre - around / 2, around]).round(3).tolist()
    turned = np.column_stack([centre.round(3), sides.round(3), angle.round(5)]).tolist()
    return [{"bbox": bbox, "obb": obb} for bbox, obb in zip(upright, turned, strict=True)]


def main() -> None:
    size = SIZES[sys.argv[1]]
    out = Path(sys.argv[2])
    rng = np.random.default_rng(0)
    truth = make_truth(rng, size)
    heading = rng.uniform(-np.pi / 2, np.pi / 2, size.images)  # an image's objects lie alike, as parked cars do

    def angles_in(image: np.ndarray) -> np.ndarray:
        return heading[image] + rng.normal(0, ANGLE_NOISE, image.size)

    document = truth_document(rng, truth, size)
    true_shapes = shapes_of(truth.box, angles_in(truth.image))
    for record in document["annotations"]:
        del record["segmentation"]
        record |= true_shapes[record["id"] - 1]
        record["area"] = record["obb"][2] * record["obb"][3]

    image, label, box, score = make_predictions(rng, truth, size, SKILL)
    rows = zip(image_id(image).tolist(), (label + 1).tolist(), score.tolist(), strict=True)
    results = [
        {"image_id": number, "category_id": category, "score": confidence, "obb": shape["obb"]}
        for (number, category, confidence), shape in zip(rows, shapes_of(box, angles_in(image)), strict=True)
    ]
    out.mkdir(parents=True, exist_ok=True)
    (out / "truth.json").write_text(json.dumps(document))
    (out / "ckpt0.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()

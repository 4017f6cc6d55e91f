#!/usr/bin/env python3
"""Write a constructed workload with the shape of a real detector's output: truth.json and ckpt0.json.

The shape is that of DETR on VOC images: many images with few objects and about 25 predictions each, of which half
overlap an object of their class and a quarter do so with an IoU over 0.5. The images have no file names, and the
objects no polygons.

    make_real.py real OUT
"""

import json
import sys
from pathlib import Path

import numpy as np
from make_workload import (
    HEIGHT,
    WIDTH,
    Detections,
    Objects,
    Size,
    image_id,
    make_truth,
    random_boxes,
    write_results,
)

SIZE = Size(images=20_000, classes=20, objects_per_image=2.7, predictions_per_image=25)
ON_THE_OBJECT = 0.52  # of the predictions; the others lie anywhere in its image
OTHER_CLASS = 0.75  # of those others
TYPICAL_ERROR = 0.23  # of a box's edges, as a share of its sides
SPREAD_OF_ERRORS = 1.5  # on the log scale
LARGEST_ERROR = 0.5


def truth_document(truth: Objects) -> dict:
    columns = image_id(truth.image).tolist(), (truth.label + 1).tolist(), truth.box.tolist()
    annotations = [
        {"id": number, "image_id": image, "category_id": label, "bbox": box, "area": box[2] * box[3], "iscrowd": 0}
        for number, (image, label, box) in enumerate(zip(*columns, strict=True), 1)
    ]
    return {
        "images": [{"id": image_id(index), "width": WIDTH, "height": HEIGHT} for index in range(SIZE.images)],
        "categories": [{"id": number, "name": f"class{number:02d}"} for number in range(1, SIZE.classes + 1)],
        "annotations": annotations,
    }


def make_predictions(rng: np.random.Generator, truth: Objects) -> Detections:
    """Each stems from an object, so that busy images get more of them."""
    count = SIZE.images * SIZE.predictions_per_image
    source = np.sort(rng.integers(0, len(truth.image), count))
    error = np.minimum(TYPICAL_ERROR * rng.lognormal(0, SPREAD_OF_ERRORS, count), LARGEST_ERROR)
    jitter = error[:, None] * rng.normal(0, 1, (count, 4))
    corner, sides = np.hsplit(truth.box[source], 2)
    near = np.hstack([corner + sides * jitter[:, :2], sides * np.exp(jitter[:, 2:])])

    is_near = rng.random(count) < ON_THE_OBJECT
    box = np.where(is_near[:, None], near, random_boxes(rng, count))
    is_confused = ~is_near & (rng.random(count) < OTHER_CLASS)
    label = np.where(is_confused, rng.integers(0, SIZE.classes, count), truth.label[source])
    logit = rng.normal(-1.8, 1.2, count) + 3 * (is_near & (error < TYPICAL_ERROR / 3))
    return Detections(truth.image[source], label, box, 1 / (1 + np.exp(-logit)))


def main(out: Path) -> None:
    rng = np.random.default_rng(0)
    truth = make_truth(rng, SIZE)
    out.mkdir(parents=True, exist_ok=True)
    (out / "truth.json").write_text(json.dumps(truth_document(truth)))
    write_results(out / "ckpt0.json", make_predictions(rng, truth), decimals=None)


if __name__ == "__main__":
    main(Path(sys.argv[2]))

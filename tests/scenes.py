"""Constructed COCO data, and pycocotools' answer for it."""

import contextlib
import copy
import io

import numpy as np
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

# Coarse sides give tied IoUs, IoUs exactly on a threshold, and areas exactly on the size limits.
SIDES = [8, 16, 24, 32, 48, 64, 96, 128]


def random_scene(seed, *, images=8, classes=4, crowds=True, ties=True):
    rng = np.random.default_rng(seed)
    coarse = seed % 2 == 0

    def box():
        if coarse:
            return [*(8.0 * rng.integers(0, 5, 2)).tolist(), *rng.choice(SIDES, 2).astype(float).tolist()]
        return [*rng.uniform(0, 60, 2).tolist(), *rng.uniform(5, 130, 2).tolist()]

    def near(other):
        shift = 8.0 * rng.integers(-1, 2, 4) * (rng.random(4) < 0.3) if coarse else rng.normal(0, 4, 4)
        return np.maximum(np.array(other) + shift, [0, 0, 1, 1]).tolist()

    image_ids = rng.choice(1000, images, replace=False).tolist()
    class_ids = rng.choice(np.arange(1, 50), classes, replace=False).tolist()
    objects, found = [], []
    for image in image_ids:
        for _ in range(rng.integers(0, 8)):
            label, bbox = int(rng.choice(class_ids[: max(1, classes - 1)])), box()
            area = bbox[2] * bbox[3] * (1 if rng.random() < 0.7 else 0.5)
            crowd = int(crowds and rng.random() < 0.15)
            objects.append({"image_id": image, "category_id": label, "bbox": bbox, "area": area, "iscrowd": crowd})
            for _ in range(rng.integers(0, 4)):
                called = label if rng.random() < 0.8 else int(rng.choice(class_ids))
                found.append({"image_id": image, "category_id": called, "bbox": near(bbox)})
        found += [
            {"image_id": image, "category_id": int(rng.choice(class_ids)), "bbox": box()}
            for _ in range(rng.integers(0, 5))
        ]
    for record in found:
        record["score"] = round(rng.random(), 1) if ties and seed % 3 == 0 else rng.random()
    truth = {
        "images": [{"id": i, "file_name": f"scene{i:04d}.jpg", "width": 256, "height": 256} for i in image_ids],
        "annotations": [objects[i] | {"id": n} for n, i in enumerate(rng.permutation(len(objects)), 1)],
        "categories": [{"id": i, "name": f"class{i}"} for i in class_ids],
    }
    return truth, [found[i] for i in rng.permutation(len(found))]


def federated(truth, seed=0):
    """The truth with LVIS's lists."""
    rng = np.random.default_rng(seed)
    images = []
    for image in truth["images"]:
        held = {record["category_id"] for record in truth["annotations"] if record["image_id"] == image["id"]}
        chosen = [category["id"] for category in truth["categories"] if rng.random() < 0.5]
        images.append(
            image
            | {
                "neg_category_ids": [i for i in chosen if i not in held],
                "not_exhaustive_category_ids": [i for i in chosen if i in held],
            }
        )
    return truth | {
        "images": images,
        "categories": [c | {"frequency": "rcf"[c["id"] % 3]} for c in truth["categories"]],
    }


def with_masks(truth, predictions, seed=0):
    """Polygons and both kinds of run lengths inside the boxes. For odd seeds the predictions lose their boxes."""
    rng = np.random.default_rng(seed)

    def polygons(box):
        shares = np.array([[0, 0], [1, 0], [1, 1], [0.5, 0.8], [0, 1]]) + rng.normal(0, 0.05, (5, 2))
        return [(box[:2] + shares * box[2:]).ravel().tolist(), [*box[:2], 3, 9, 9, 3]][: rng.integers(1, 3)]

    def encoded(box):
        return mask.merge(mask.frPyObjects(polygons(box), 256, 256))

    def of_truth(record):
        if not record["iscrowd"]:
            return polygons(record["bbox"])
        pixels = mask.decode(encoded(record["bbox"])).ravel("F")
        return {
            "size": [256, 256],
            "counts": np.diff(np.flatnonzero(np.diff(pixels, prepend=0, append=2)), prepend=0).tolist(),
        }

    found = [
        r | {"segmentation": {"size": [256, 256], "counts": encoded(r["bbox"])["counts"].decode()}} for r in predictions
    ]
    found = [{key: value for key, value in r.items() if key != "bbox" or seed % 2 == 0} for r in found]
    return truth | {"annotations": [r | {"segmentation": of_truth(r)} for r in truth["annotations"]]}, found


def with_keypoints(truth, predictions, seed=0, points=17):
    rng = np.random.default_rng(seed)
    pose = rng.random((points, 2))

    def placed(box, visible):
        return np.column_stack([box[:2] + pose * box[2:] + rng.normal(0, 1.5, pose.shape), visible]).ravel().tolist()

    def of_truth(record):
        visible = rng.integers(0, 3, points) * (rng.random() < 0.85)
        return record | {"keypoints": placed(record["bbox"], visible), "num_keypoints": int((visible > 0).sum())}

    found = [r | {"keypoints": placed(r["bbox"], np.ones(points))} for r in predictions]
    found = [{key: value for key, value in r.items() if key != "bbox" or seed % 2 == 0} for r in found]
    return truth | {"annotations": list(map(of_truth, truth["annotations"]))}, found


def tiny_scene(objects, predictions, images=None):
    """Objects are (image, class, box[, extra keys]) and predictions (image, class, box, score)."""
    names = sorted({row[1] for row in [*objects, *predictions]})
    images = images or sorted({row[0] for row in [*objects, *predictions]})

    def record(image, name, box):
        return {"image_id": image, "category_id": names.index(name) + 1, "bbox": list(box)}

    truth = {
        "images": [{"id": i, "file_name": f"im{i}.jpg", "width": 640, "height": 480} for i in images],
        "annotations": [record(*row[:3]) | (row[3] if len(row) > 3 else {}) for row in objects],
        "categories": [{"id": i, "name": name} for i, name in enumerate(names, 1)],
    }
    return truth, [record(*row[:3]) | {"score": row[3]} for row in predictions]


def coco_object(truth):
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = COCO()
        dataset.dataset = copy.deepcopy(truth) | {"info": {}}
        dataset.createIndex()
    return dataset


def reference(truth, predictions, iou_type="bbox", **params):
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = coco_object(truth)
        evaluation = COCOeval(dataset, dataset.loadRes(copy.deepcopy(predictions)), iou_type)
        vars(evaluation.params).update(params)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation


def summary_as_stats(summary):
    return [-1 if value is None else value for value in summary.values()]


def codes(result):
    return [warning["code"] for warning in result.warnings]

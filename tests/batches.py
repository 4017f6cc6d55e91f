"""Constructed COCO scenes as a training loop would pass them."""

import numpy as np
from pycocotools import mask


def as_batches(truth, predictions, convert=np.array, with_ids=True):
    """One (prediction, target) pair per image, in order of id."""

    def item(records, **keys):
        boxes = [[x, y, x + w, y + h] for x, y, w, h in (record["bbox"] for record in records)]
        found = {
            "boxes": convert(boxes),
            **{key: convert([record[field] for record in records]) for key, field in keys.items()},
        }
        if "segmentation" in truth["annotations"][0]:
            found["masks"] = convert(
                np.array([pixels(record["segmentation"]) for record in records], bool).reshape(-1, 256, 256)
            )
        return found

    pairs = []
    for image in sorted(image["id"] for image in truth["images"]):
        found, objects = ([r for r in side if r["image_id"] == image] for side in (predictions, truth["annotations"]))
        target = item(objects, labels="category_id", iscrowd="iscrowd", area="area") | (
            {"image_id": convert([image])} if with_ids else {}
        )
        pairs.append((item(found, labels="category_id", scores="score"), target))
    return pairs


def pixels(segmentation):
    if isinstance(segmentation, list):
        return mask.decode(mask.merge(mask.frPyObjects(segmentation, 256, 256)))
    return mask.decode(
        mask.frPyObjects(segmentation, 256, 256) if isinstance(segmentation["counts"], list) else segmentation
    )


def feed(evaluator, pairs, size=4):
    for start in range(0, len(pairs), size):
        evaluator.update(*zip(*pairs[start : start + size], strict=True))
    return evaluator

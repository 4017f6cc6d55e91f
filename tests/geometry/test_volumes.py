"""Solid boxes, against pycocotools and against plain boxes."""

import math

import numpy as np
import pytest
from shape_scenes import IMAGES, SOLID, scene, table

import detecteval

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

STATS = {"AP": 0, "AP50": 1, "AP75": 2, "AR1": 6, "AR10": 7, "AR100": 8}


def summary(truth, found, columns, **options):
    return detecteval.evaluate(table(truth, columns), table(found, columns), images=range(IMAGES), **options).summary


def iou_of_volumes(found, true):
    def volume(near, far):
        return math.prod(max(0, high - low) for low, high in zip(near, far, strict=True))

    first, second = ([record[name] for name in SOLID] for record in (found, true))
    shared = volume(map(max, first[:3], second[:3]), map(min, first[3:], second[3:]))
    own = volume(first[:3], first[3:])
    return shared / (own if true["iscrowd"] else own + volume(second[:3], second[3:]) - shared)


def coco_of(side):
    coco = pytest.importorskip("pycocotools.coco").COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(IMAGES)],
        "categories": [{"id": 0}, {"id": 1}],
        "annotations": [row | {"id": number, "area": 1} for number, row in enumerate(side.to_dict("records"), 1)],
    }
    coco.createIndex()
    return coco


@pytest.mark.parametrize("seed", range(3))
def test_equal_to_pycocotools_with_the_iou_of_volumes(seed, either_kernel):
    truth, found = scene(seed)
    truth["iscrowd"] = (truth.index % 9 == 0).astype(int)
    oracle = pytest.importorskip("pycocotools.cocoeval").COCOeval(coco_of(truth), coco_of(found), "bbox")

    def overlaps(*image_and_class):
        ranked = sorted(oracle._dts[image_and_class], key=lambda record: -record["score"])
        return np.array([[iou_of_volumes(one, true) for true in oracle._gts[image_and_class]] for one in ranked])

    oracle.computeIoU = overlaps
    oracle.evaluate()
    oracle.accumulate()
    oracle.summarize()
    sides = table(truth, [*SOLID, "iscrowd"]), table(found, SOLID)
    ours = detecteval.evaluate(*sides, images=range(IMAGES), iou_type="box3d").summary
    assert 0.05 < ours["AP"] < 0.9
    assert dict(ours) == pytest.approx({name: oracle.stats[index] for name, index in STATS.items()}, abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_boxes_of_equal_depth_score_as_plain_ones(seed):
    truth, found = (side.assign(zmin=seed - 2.5, zmax=seed + 4.0) for side in scene(seed))
    solid = summary(truth, found, SOLID, iou_type="box3d")
    plain = summary(truth, found, ["xmin", "ymin", "xmax", "ymax"])
    assert dict(solid) == pytest.approx({name: plain[name] for name in STATS}, abs=1e-12)


def test_boxes_at_another_depth_hit_nothing():
    truth, found = scene(0)
    found[["zmin", "zmax"]] += 200
    assert summary(truth, found, SOLID, iou_type="box3d")["AP"] == 0

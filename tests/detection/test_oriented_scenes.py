"""Constructed scenes of oriented boxes under COCO's rules, from the files to the summary."""

import contextlib
import io
import json

import numpy as np
import pytest
import shapely
from pycocotools.cocoeval import COCOeval
from scenes import coco_object, random_scene, summary_as_stats
from shapely import affinity

import detecteval

pytestmark = [pytest.mark.usefixtures("either_kernel"), pytest.mark.parametrize("seed", range(6))]


def turned(record, angle):
    left, top, width, height = record["bbox"]
    return record | {"obb": [left + width / 2, top + height / 2, width, height, angle]}


def without(record, key):
    return {name: value for name, value in record.items() if name != key}


def polygon_of(record):
    x, y, width, height, angle = record["obb"]
    upright = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return affinity.rotate(upright, angle, use_radians=True)


def iou_by_shapely(prediction, annotation):
    found, true = polygon_of(prediction), polygon_of(annotation)
    shared = found.intersection(true).area
    return shared / (found.area if annotation["iscrowd"] else found.area + true.area - shared)


class PolygonEvaluation(COCOeval):
    def computeIoU(self, image, category):
        found = sorted(self._dts[image, category], key=lambda record: -record["score"])
        true = self._gts[image, category]
        return np.array([[iou_by_shapely(one, other) for other in true] for one in found]) if found and true else []


def summary_of(folder, truth, predictions, **options):
    files = [folder / "truth.json", folder / "found.json"]
    for file, content in zip(files, (truth, predictions), strict=True):
        file.write_text(json.dumps(content))
    summary = detecteval.evaluate(*files, **options).to_dict()["summary"]
    assert detecteval.evaluate(truth, predictions, **options).to_dict()["summary"] == summary
    return summary


def test_the_summary_equals_pycocotools_with_shapelys_iou(seed, tmp_path):
    rng = np.random.default_rng(seed)
    truth, predictions = random_scene(seed)

    def with_angles(records):
        return [turned(record, record["image_id"] % 5 + rng.normal(0, 0.1)) for record in records]

    truth["annotations"], predictions = with_angles(truth["annotations"]), with_angles(predictions)
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = coco_object(truth)
        expected = PolygonEvaluation(dataset, dataset.loadRes([dict(record) for record in predictions]), "bbox")
        expected.evaluate()
        expected.accumulate()
        expected.summarize()
    # Sizes go by the shape, whatever box stands beside it.
    given = [record | {"bbox": [0, 0, 200, 200]} if seed % 2 else without(record, "bbox") for record in predictions]
    summary = summary_of(tmp_path, truth, given, iou_type="obb")
    assert expected.stats[0] > 0
    np.testing.assert_allclose(summary_as_stats(summary), expected.stats, rtol=0, atol=1e-12)


@pytest.mark.parametrize("share_with_angle", [0, 0.5, 1])
def test_boxes_that_are_not_turned_score_as_plain_ones(seed, share_with_angle, tmp_path):
    rng = np.random.default_rng(seed)
    truth, predictions = random_scene(seed)

    def with_angles(records):
        return [turned(record, 0) if rng.random() < share_with_angle else record for record in records]

    oriented = truth | {"annotations": with_angles(truth["annotations"])}, with_angles(predictions)
    assert summary_of(tmp_path, *oriented, iou_type="obb") == summary_of(tmp_path, truth, predictions)

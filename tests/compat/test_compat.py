"""detecteval.compat beside pycocotools."""

import contextlib
import copy
import io
import json
import pickle
import re

import numpy as np
import pytest
from facade_runs import KINDS, assert_same, finished, random_params, scene, written
from pycocotools import coco, cocoeval
from scenes import coco_object, reference, summary_as_stats

import detecteval
from detecteval import InputError, kernels
from detecteval.compat import COCO, COCOeval


def ours(truth, predictions, kind="bbox", **params):
    dataset = coco_object(truth)
    return finished(COCOeval(dataset, COCO.loadRes(dataset, predictions), kind), **params)


def assert_same_on_files(paths, kind, **params):
    runs = []
    for dataset_class, evaluation_class in ((COCO, COCOeval), (coco.COCO, cocoeval.COCOeval)):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            truth = dataset_class(paths[0])
            evaluation = finished(evaluation_class(truth, truth.loadRes(paths[1]), kind), **params)
        runs.append((evaluation, re.sub(r"t=[\d.]+s", "", printed.getvalue())))
    (actual, actual_text), (wanted, wanted_text) = runs
    assert_same(actual, wanted)
    assert actual_text == wanted_text
    return actual, wanted


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(16))
def test_equals_pycocotools(seed, kind, tmp_path):
    truth, predictions = scene(seed, kind)
    params = random_params(seed, truth, kind) if seed > 3 else {}
    actual, wanted = assert_same_on_files(written(tmp_path, truth, predictions), kind, **params)
    before = copy.deepcopy(predictions)
    in_memory = ours(truth, predictions, kind, **params)
    assert_same(in_memory, wanted)
    np.testing.assert_equal(actual.evalImgs, wanted.evalImgs)
    np.testing.assert_equal(actual.ious, wanted.ious)
    actual.accumulate()
    assert_same(actual, wanted)
    assert in_memory.evalImgs
    assert (predictions, in_memory.cocoGt.dataset["annotations"]) == (before, truth["annotations"])


def test_text_ids_sort_as_text_and_join_exactly(tmp_path):
    truth, predictions = scene(3)
    for record in truth["images"]:
        record["id"] = str(record["id"])
    for record in truth["annotations"] + predictions:
        record["image_id"] = str(record["image_id"])
    for record in predictions[::4]:
        record["category_id"] = str(record["category_id"])
    assert_same_on_files(written(tmp_path, truth, predictions), "bbox")


def test_boxes_serve_as_masks(tmp_path):
    assert_same_on_files(written(tmp_path, scene(2, "segm")[0], scene(2)[1]), "segm")


@pytest.mark.parametrize("count", [0, 5])
def test_num_keypoints_is_believed(count, tmp_path):
    truth, predictions = scene(2, "keypoints")
    for record in truth["annotations"]:
        record["num_keypoints"] = count if record["id"] % 2 or count else record["num_keypoints"]
    assert_same_on_files(written(tmp_path, truth, predictions), "keypoints")


def test_files_are_parsed_only_when_touched(tmp_path):
    truth, predictions = scene(1)
    paths = written(tmp_path, truth, predictions)
    dataset = COCO(paths[0])
    results = dataset.loadRes(paths[1])
    written(tmp_path, None, None)
    evaluation = pickle.loads(pickle.dumps(finished(COCOeval(dataset, results, "bbox"))))
    if kernels.scan.scan_coco(json.dumps(truth).encode(), scored=False, shape=""):
        assert "dataset" not in vars(evaluation.cocoGt) | vars(evaluation.cocoDt)
    assert dataset.dataset == truth
    for record in [*results.anns.values(), *predictions]:
        record["score"] = 1 - record["score"]
    assert_same(finished(COCOeval(dataset, results, "bbox")), reference(truth, predictions))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("own_loop", [False, True])
def test_training_scripts_merge_batches(kind, own_loop):
    truth, predictions = scene(6, kind)
    dataset = COCO()
    dataset.dataset = truth
    dataset.createIndex()
    evaluation = COCOeval(copy.deepcopy(dataset), iouType=kind)
    params = evaluation.params
    ids = sorted(dataset.imgs)
    batches = []
    for batch, loader in zip((ids[:3], ids[3:], [5000]), (COCO, coco.COCO, None), strict=True):
        results = [dict(record) for record in predictions if record["image_id"] in batch]
        evaluation.cocoDt = loader.loadRes(dataset, results) if results else COCO()
        params.imgIds = batch
        (cocoeval.COCOeval if own_loop else COCOeval).evaluate(evaluation)
        batches.append(np.asarray(evaluation.evalImgs).reshape(-1, len(params.areaRng), len(batch)))
    evaluation = pickle.loads(pickle.dumps(copy.deepcopy(evaluation)))
    evaluation.evalImgs = list(np.concatenate(batches, 2).flatten())
    evaluation.params.imgIds = [*ids, 5000]
    evaluation._paramsEval = copy.deepcopy(evaluation.params)
    evaluation.accumulate()
    evaluation.summarize()
    assert_same(evaluation, reference(truth, predictions, kind))
    with pytest.raises(InputError, match="replaced"):
        _ = evaluation.result


def test_annotation_ids_change_nothing():
    truth, predictions = scene(4)
    wanted = reference(truth, predictions)
    evaluation = ours(truth | {"annotations": [r | {"id": 0} for r in truth["annotations"]]}, predictions)
    assert_same(evaluation, wanted)
    assert {number for entry in evaluation.evalImgs if entry for number in entry["gtIds"]} == {0}
    evaluation.accumulate()
    assert_same(evaluation, wanted)


def test_overridden_steps_are_used():
    class Blind(COCOeval):
        def computeIoU(self, imgId, catId):
            return np.multiply(super().computeIoU(imgId, catId), 0)

    truth, predictions = scene(1)
    dataset = coco_object(truth)
    assert finished(Blind(dataset, COCO.loadRes(dataset, predictions), "bbox")).stats[0] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_result_and_emptiness(kind):
    truth, predictions = scene(1, kind)
    evaluation = ours(truth, predictions, kind)
    assert evaluation.result.summary == detecteval.evaluate(truth, predictions, iou_type=kind).summary
    assert summary_as_stats(evaluation.result.summary) == pytest.approx(evaluation.stats)
    assert str(evaluation.result)
    assert ours(truth, [], kind).stats[0] == 0
    for name in ("imgIds", "catIds"):
        assert_same(ours(truth, predictions, kind, **{name: []}), reference(truth, predictions, kind, **{name: []}))


@pytest.mark.parametrize(
    ("name", "value"),
    [("areaRng", [[0, 1]] * 9), ("maxDets", [0, 1, 2]), ("recThrs", [1, 0]), ("iouThrs", []), ("iouType", "ball")],
)
def test_refuses_parameters(name, value):
    with pytest.raises(InputError, match=f"params.{name}"):
        ours(*scene(1), **{name: value})


def test_refuses_bad_input(tmp_path):
    truth, predictions = scene(1)
    evaluation = ours(truth, predictions)
    evaluation.params.catIds = evaluation.params.catIds[1:]
    with pytest.raises(InputError, match="evaluate"):
        evaluation.accumulate()
    with pytest.raises(InputError, match="score"):
        ours(truth, [predictions[0] | {"score": np.nan}])
    paths = written(tmp_path, truth, [predictions[0] | {"image_id": 5000}])
    with pytest.raises(AssertionError):
        COCO(paths[0]).loadRes(paths[1])


def test_the_result_refuses_other_recall_levels():
    truth, predictions = scene(1)
    dataset = coco_object(truth)
    evaluation = finished(COCOeval(dataset, dataset.loadRes(predictions), "bbox"), recThrs=np.linspace(0, 1, 11))
    with pytest.raises(InputError, match="recThrs"):
        _ = evaluation.result

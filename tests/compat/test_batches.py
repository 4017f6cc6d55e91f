"""The batch-by-batch pattern of training scripts, and the warning about id 0."""

import copy
import pickle
import warnings

import numpy as np
import pytest
from facade_runs import KINDS, assert_same, finished, random_params, scene
from pycocotools import coco, cocoeval
from scenes import coco_object

from detecteval import InputWarning, compat
from detecteval.compat import cells

OURS = compat.COCO, compat.COCOeval
THEIRS = coco.COCO, cocoeval.COCOeval


def by_steps(evaluation):
    cocoeval.COCOeval.evaluate(evaluation)  # the loop that DETR has a copy of


def by_evaluate(evaluation):
    evaluation.evaluate()


def in_batches(classes, loop, truth, predictions, kind="bbox", touch=None, **params):
    """Two ranks, which both see one of the images."""
    dataset_class, evaluation_class = classes
    dataset = coco_object(truth)
    evaluation = evaluation_class(dataset, iouType=kind)
    vars(evaluation.params).update(copy.deepcopy(params))
    ids = list(dataset.imgs)
    seen, gathered = [], []
    for batches in ([ids[:3], ids[3:4]], [ids[3:6], ids[6:]]):
        blocks = []
        for batch in batches:
            results = [dict(record) for record in predictions if record["image_id"] in batch]
            evaluation.cocoDt = dataset_class.loadRes(dataset, results) if results else dataset_class()
            evaluation.params.imgIds = batch
            loop(evaluation)
            seen += evaluation.params.imgIds
            blocks.append(np.asarray(evaluation.evalImgs).reshape(-1, len(evaluation.params.areaRng), len(batch)))
        gathered.append(pickle.loads(pickle.dumps(np.concatenate(blocks, 2))))
    images, places = np.unique(seen, return_index=True)
    evaluation.evalImgs = list(np.concatenate(gathered, 2)[..., places].flatten())
    evaluation.params.imgIds = list(images)
    evaluation._paramsEval = copy.deepcopy(evaluation.params)
    if touch:
        touch([entry for entry in evaluation.evalImgs if entry])
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


@pytest.mark.parametrize("loop", [by_steps, by_evaluate])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_equals_pycocotools_without_its_matching(seed, kind, loop, monkeypatch):
    truth, predictions = scene(seed, kind)
    params = random_params(seed, truth, kind) if seed > 0 else {}
    with monkeypatch.context() as patches:
        patches.delattr(cells, "judged")
        actual = in_batches(OURS, loop, truth, predictions, kind, **params)
    wanted = in_batches(THEIRS, loop, truth, predictions, kind, **params)
    assert_same(actual, wanted)
    np.testing.assert_equal(actual.evalImgs, wanted.evalImgs)
    np.testing.assert_equal(actual.ious, wanted.ious)


def test_edited_entries_count():
    def excuse(entries):
        for entry in entries[::3]:
            entry["dtIgnore"][:] = True

    runs = [in_batches(classes, by_steps, *scene(1), touch=excuse) for classes in (OURS, THEIRS)]
    assert_same(*runs)
    assert runs[1].stats[0] != in_batches(THEIRS, by_steps, *scene(1)).stats[0]


@pytest.mark.parametrize("read", [dict, copy.deepcopy, lambda e: {**e}, lambda e: {} | e, list, len, repr, dict.copy])
def test_an_unread_entry_reads_as_a_dictionary(read):
    runs = [in_batches(classes, by_steps, *scene(1)) for classes in (OURS, THEIRS)]
    actual, wanted = (read(next(filter(None, run.evalImgs))) for run in runs)
    np.testing.assert_equal(actual, wanted)


def at_once(classes, truth, results):
    return finished(classes[1](coco_object(truth), coco_object(truth | {"annotations": results}), "bbox"))


def warns_of_id_zero(run):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        evaluation = run()
    ours = [warning for warning in caught if warning.category is InputWarning]
    assert all(str(warning.message).startswith("annotation-id-zero") for warning in ours)
    assert all("tests" in warning.filename for warning in ours)
    return evaluation, bool(ours)


@pytest.mark.parametrize("route", ["truth", "results", "batches"])
def test_id_zero_is_reported_just_where_pycocotools_differs(route):
    truth, predictions = scene(3)
    results = coco_object(truth).loadRes(copy.deepcopy(predictions)).dataset["annotations"]

    def run(classes):
        if route == "batches":
            return in_batches(classes, by_steps, truth, predictions)
        return at_once(classes, truth, results)

    # Two results on one object: if the first has id 0, pycocotools lets the second match too.
    box = next(record for record in truth["annotations"] if not record["iscrowd"])
    results[:0] = [box | {"id": 9000 + rank, "score": 3.0 - rank} for rank in range(2)]
    verdicts = set()
    for record in (results if route == "results" else truth["annotations"])[:8]:
        given, record["id"] = record["id"], 0
        actual, has_warned = warns_of_id_zero(lambda: run(OURS))
        assert has_warned != np.array_equal(actual.eval["precision"], run(THEIRS).eval["precision"])
        verdicts.add(has_warned)
        record["id"] = given
    assert verdicts == {True, False}

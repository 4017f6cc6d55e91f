"""Subclasses, patches and edits have the effect that they have on pycocotools."""

import copy
import functools
import json

import numpy as np
import pytest
from facade_runs import assert_same, finished, scene, written
from pycocotools import coco, cocoeval, mask

from detecteval import InputError, compat


def is_large(record):
    return record["area"] > 1500


class OwnIndex:
    def createIndex(self):
        self.dataset["annotations"] = list(filter(is_large, self.dataset["annotations"]))
        super().createIndex()


class OwnLoadAnns:
    def loadAnns(self, ids=()):
        return list(filter(is_large, super().loadAnns(ids)))


class OwnAnnIds:
    def getAnnIds(self, imgIds=(), catIds=()):
        return super().getAnnIds(imgIds, catIds, iscrowd=0)[::2]


class OwnMasks:
    def annToRLE(self, ann):
        drawn = mask.decode(super().annToRLE(ann))
        return mask.encode(np.asfortranarray(np.roll(drawn, 4, axis=0)))


class OwnIoU:
    def computeIoU(self, imgId, catId):
        return np.sqrt(super().computeIoU(imgId, catId))


class OwnEntries:
    def evaluateImg(self, imgId, catId, aRng, maxDet):
        entry = super().evaluateImg(imgId, catId, aRng, maxDet)
        if entry:
            entry["dtIgnore"] |= entry["dtMatches"] == 0
        return entry


class OwnPreparation:
    def _prepare(self):
        super()._prepare()
        for records in self._gts.values():
            records[0]["ignore"] = 1
        assert all("segmentation" in records[0] for records in self._dts.values())


class OwnSummary:
    def summarize(self):
        self.result = sum(entry["dtMatches"].sum() for entry in self.evalImgs if entry is not None)
        self.stats = [self.result]


def replace_entries(dataset):
    for key in list(dataset.anns)[::2]:
        dataset.anns[key] = dataset.anns[key] | {"area": 10.0, "score": 0.5}


def edit_entries(dataset):
    for record in dataset.dataset["annotations"][::2]:
        record["bbox"] = [0, 0, 40, 40]


def shorten_index(dataset):
    for image, records in dataset.imgToAnns.items():
        dataset.imgToAnns[image] = [record | {"area": 10.0} for record in records[1:]]  # only their ids are read


def replace_dataset(dataset):
    dataset.dataset = dataset.dataset | {"annotations": dataset.dataset["annotations"][::2]}
    dataset.createIndex()


def patch_instance(dataset):
    load = dataset.loadAnns
    dataset.loadAnns = lambda ids: load(ids)[::2]


def assert_same_effect(run, paths, kind="bbox"):
    """`run` takes the two classes. It must change the numbers, or the test would show nothing."""
    wanted = run(coco.COCO, cocoeval.COCOeval)
    assert_same(run(compat.COCO, compat.COCOeval), wanted)
    assert not np.array_equal(wanted.stats, plain_run(coco.COCO, cocoeval.COCOeval, paths, kind).stats)


def plain_run(dataset_class, evaluation_class, paths, kind="bbox"):
    truth = dataset_class(paths[0])
    return finished(evaluation_class(truth, truth.loadRes(paths[1]), kind))


@pytest.mark.parametrize(
    ("mixin", "kind"), [(OwnIndex, "bbox"), (OwnLoadAnns, "bbox"), (OwnAnnIds, "keypoints"), (OwnMasks, "segm")]
)
@pytest.mark.parametrize("comes_first", [True, False])
def test_subclasses_of_the_dataset(mixin, kind, comes_first, tmp_path):
    paths = written(tmp_path, *scene(1, kind))

    def run(base, evaluation_class):
        bases = (mixin, base) if comes_first else (base, type("Older", (mixin, coco.COCO), {}))
        if base is coco.COCO:
            bases = (mixin, base)
        return plain_run(type("Own", bases, {}), evaluation_class, paths, kind)

    assert_same_effect(run, paths, kind)


@pytest.mark.parametrize("mixin", [OwnIoU, OwnEntries, OwnPreparation, OwnSummary])
@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_subclasses_of_the_evaluation(mixin, kind, tmp_path):
    paths = written(tmp_path, *scene(1, kind))

    def run(dataset_class, base):
        truth = dataset_class(paths[0])
        results = truth.loadRes(scene(1, kind)[1])
        return finished(type("Own", (mixin, base), {})(truth, results, kind))

    assert_same_effect(run, paths, kind)


@pytest.mark.parametrize("change", [replace_entries, edit_entries, shorten_index, replace_dataset, patch_instance])
@pytest.mark.parametrize("side", ["truth", "file", "list"])
def test_changed_datasets(change, side, tmp_path):
    paths = written(tmp_path, *scene(1))

    def run(dataset_class, evaluation_class):
        truth = dataset_class(paths[0])
        results = truth.loadRes(scene(1)[1] if side == "list" else paths[1])
        change(truth if side == "truth" else results)
        return finished(evaluation_class(copy.deepcopy(truth), results, "bbox"))

    assert_same_effect(run, paths)


def every_other(method):
    @functools.wraps(method)
    def patched(self, *arguments, **keywords):
        return method(self, *arguments, **keywords)[::2]

    return patched


def softened(method):
    return functools.wraps(method)(lambda *arguments: np.sqrt(method(*arguments)))


def on_fewer_images(method):
    def patched(self):
        self.params.imgIds = self.params.imgIds[:4]
        method(self)

    return patched


def halving(method):
    def patched(self):
        method(self)
        self.eval["precision"] /= 2

    return patched


def thinning(method):
    def patched(self):
        self.dataset["annotations"] = self.dataset["annotations"][::2]
        method(self)

    return patched


@pytest.mark.parametrize(
    ("owner", "name", "patch"),
    [
        (0, "getAnnIds", every_other),
        (0, "createIndex", thinning),
        (1, "computeIoU", softened),
        (2, "iou", softened),
        (0, "getCatIds", every_other),
        (1, "evaluate", on_fewer_images),
        (1, "accumulate", halving),
    ],
)
@pytest.mark.parametrize("on_the_base", [False, True])
def test_patched_classes(owner, name, patch, on_the_base, tmp_path):
    paths = written(tmp_path, *scene(1))

    def run(*classes):
        patched = (*((coco.COCO, cocoeval.COCOeval) if on_the_base else classes), mask)[owner]
        with pytest.MonkeyPatch.context() as patches:
            patches.setattr(patched, name, patch(getattr(patched, name)))
            return plain_run(*classes, paths)

    assert_same_effect(run, paths)


def test_an_annotation_missing_from_anns_is_refused(tmp_path):
    paths = written(tmp_path, *scene(1))
    truth = compat.COCO(paths[0])
    truth.anns.popitem()
    with pytest.raises(InputError, match="createIndex"):
        compat.COCOeval(truth, truth.loadRes(paths[1]), "bbox").evaluate()


def test_listed_results_and_copies_equal_those_of_pycocotools(tmp_path):
    truth, predictions = scene(1)
    paths = written(tmp_path, truth, predictions)
    ours, theirs = compat.COCO(paths[0]), coco.COCO(paths[0])
    results = ours.loadRes(predictions)
    assert results.anns
    assert vars(results) == vars(theirs.loadRes(json.loads(json.dumps(predictions))))
    first = next(iter(ours.anns.values()))
    twin = copy.deepcopy(ours)
    assert vars(twin) == vars(theirs)
    assert first is not twin.anns[first["id"]] is twin.dataset["annotations"][0]
    twin, held = copy.deepcopy([ours, first])
    assert twin.anns[first["id"]] is held

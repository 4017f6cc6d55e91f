"""The spellings of faster-coco-eval, beside that library."""

import copy

import numpy as np
import pytest
from facade_runs import KINDS, finished, scene, written
from pycocotools import cocoeval

from detecteval import InputError, compat


@pytest.fixture
def faster():
    return pytest.importorskip("faster_coco_eval")


def federated(truth, seed):
    rng = np.random.default_rng(seed)
    labels = [category["id"] for category in truth["categories"]]
    for index, category in enumerate(truth["categories"]):
        category["frequency"] = "rcf"[index % 3]
    for image in truth["images"]:
        for key in ("neg_category_ids", "not_exhaustive_category_ids"):
            image[key] = [label for label in labels if rng.random() < 0.4]


def run(dataset_class, evaluation_class, truth, predictions, kind, lvis_style, **params):
    dataset = dataset_class(copy.deepcopy(truth))
    results = dataset.loadRes(copy.deepcopy(predictions))
    evaluation = evaluation_class(dataset, results, iouType=kind, lvis_style=lvis_style, print_function=len)
    return finished(evaluation, **params)


@pytest.mark.parametrize("lvis_style", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "params"), [(1, {}), (2, {}), (3, {"maxDets": [1, 2, 300]})])
def test_stats_as_dict(seed, params, kind, lvis_style, faster, tmp_path):
    truth, predictions = scene(seed, kind)
    federated(truth, seed)
    wanted = run(faster.COCO, faster.COCOeval_faster, truth, predictions, kind, lvis_style, **params).stats_as_dict

    class BySteps(compat.COCOeval):
        evaluate = cocoeval.COCOeval.evaluate

    for evaluation_class, inputs in [
        (compat.COCOeval, (truth, predictions)),
        (compat.COCOeval, written(tmp_path, truth, predictions)),
        (BySteps, (truth, predictions)),
    ]:
        actual = run(compat.COCO, evaluation_class, *inputs, kind, lvis_style, **params).stats_as_dict
        assert list(actual) == list(wanted)
        assert actual == pytest.approx(wanted, abs=1e-12)


def test_print_function_gets_every_line(capsys):
    truth, predictions = scene(1)
    before = copy.deepcopy(truth)
    lines = []
    dataset = compat.COCO(truth, print_function=lines.append)
    finished(compat.COCOeval(dataset, dataset.loadRes(predictions), "bbox", print_function=lines.append))
    assert not capsys.readouterr().out
    assert sum("Average" in line for line in lines) == 12
    assert truth == before


def test_lvis_style_needs_frequencies():
    with pytest.raises(InputError, match="frequency"):
        run(compat.COCO, compat.COCOeval, *scene(1), "bbox", lvis_style=True)

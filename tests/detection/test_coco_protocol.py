import json

import numpy as np
import pytest
from scenes import random_scene, reference, summary_as_stats, tiny_scene

import detecteval
from detecteval.detection.scoring import accumulate

pytestmark = pytest.mark.usefixtures("either_kernel")


@pytest.mark.parametrize("seed", range(60))
def test_precision_and_recall_equal_pycocotools_bit_for_bit(seed):
    truth, predictions = random_scene(seed, classes=2 + seed % 4)
    caps = [1, 10, 100] if seed % 4 else [1, 2, 3]
    iou = None if seed % 5 else [0.1, 0.5, 1.0]
    expected = reference(truth, predictions, maxDets=caps, **({"iouThrs": np.array(iou)} if iou else {})).eval
    matches = detecteval.evaluate(truth, predictions, max_dets=caps, iou=iou)._curves.matches
    for size in range(4):
        for index, cap in enumerate(caps):
            actual = accumulate(matches, size, cap)
            precision = np.nan_to_num(actual.precision, nan=-1).transpose(1, 2, 0)
            assert np.array_equal(precision, expected["precision"][..., size, index])
            assert np.array_equal(np.nan_to_num(actual.recall, nan=-1).T, expected["recall"][..., size, index])


@pytest.mark.parametrize("seed", range(10))
def test_summary_equals_pycocotools(seed):
    scene = random_scene(seed)
    assert summary_as_stats(detecteval.evaluate(*scene).summary) == pytest.approx(reference(*scene).stats, abs=1e-12)


@pytest.mark.parametrize("checkpoint", ["epoch2", "epoch10", "epoch30"])
def test_examples_give_their_recorded_answers(examples, answers, checkpoint):
    result = detecteval.evaluate(examples / "waste/truth.json", examples / f"waste/checkpoints/{checkpoint}.json")
    assert summary_as_stats(result.summary) == pytest.approx(answers["waste"][checkpoint], abs=1e-12)


def test_public_data_gives_the_published_figures(public_data):
    summary = detecteval.evaluate(public_data / "coco100/truth.json", public_data / "coco100/boxes.json").summary
    assert (round(summary["AP"], 3), round(summary["AP50"], 3)) == (0.505, 0.697)


def test_class_without_predictions_scores_zero_and_without_objects_null():
    box = (0, 0, 10, 10)
    classes = detecteval.evaluate(*tiny_scene([(1, "missed", box)], [(1, "absent", box, 0.9)])).to_dict()["classes"]
    assert (classes["missed"]["AP"], classes["absent"]["AP"]) == (0, None)


def test_annotation_ids_and_a_predictions_own_area_change_nothing():
    truth, predictions = random_scene(1)
    expected = reference(truth, predictions).stats
    truth["annotations"] = [record | {"id": 0} for record in truth["annotations"]]
    result = detecteval.evaluate(truth, [record | {"area": 1} for record in predictions])
    assert summary_as_stats(result.summary) == pytest.approx(expected, abs=1e-12)


def test_inputs_are_left_as_they_were():
    scene = random_scene(2)
    before = json.dumps(scene)
    detecteval.evaluate(*scene)
    assert json.dumps(scene) == before


def test_nothing_at_all():
    result = detecteval.evaluate({"images": [], "annotations": [], "categories": []}, [])
    assert set(result.summary.values()) == {None}

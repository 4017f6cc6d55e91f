import itertools
from fractions import Fraction

import pytest
from scenes import random_scene, tiny_scene

import detecteval

pytestmark = pytest.mark.usefixtures("either_kernel")


def exact_iou(first, second):
    """VOC counts both end pixels, so each side is one longer."""
    first = [Fraction(value) for value in first]
    second = [Fraction(value) for value in second]
    shared = first_area = second_area = 1
    for axis in (0, 1):
        low = max(first[axis], second[axis])
        high = min(first[axis] + first[axis + 2], second[axis] + second[axis + 2])
        shared *= max(high - low + 1, 0)
        first_area *= first[axis + 2] + 1
        second_area *= second[axis + 2] + 1
    return shared / (first_area + second_area - shared)


def exact_hits(objects, predictions):
    """Whether each prediction is right, best first, without those that are ignored."""
    taken = set()
    hits = []
    for prediction in sorted(predictions, key=lambda record: (-record["score"], record["image_id"])):
        here = [record for record in objects if record["image_id"] == prediction["image_id"]]
        best = max(here, key=lambda record: exact_iou(record["bbox"], prediction["bbox"]), default=None)
        if best is None or exact_iou(best["bbox"], prediction["bbox"]) < Fraction(1, 2):
            hits.append(False)
        elif not best["iscrowd"]:
            hits.append(best["id"] not in taken)
            taken.add(best["id"])
    return hits


def exact_ap(objects, predictions, protocol):
    """The rules of docs/protocols.md in exact arithmetic."""
    total = sum(not record["iscrowd"] for record in objects)
    if not total:
        return None
    hits = exact_hits(objects, predictions)
    curve = []
    for called, found in enumerate(itertools.accumulate(hits), start=1):
        curve.append((Fraction(found, total), Fraction(found, called)))
    if protocol == "voc07":
        levels = [Fraction(step, 10) for step in range(11)]
    else:
        levels = [Fraction(step + 1, total) for step in range(total)]
    envelope = [max((precision for recall, precision in curve if recall >= level), default=0) for level in levels]
    return float(sum(envelope) / len(levels))


@pytest.mark.parametrize("protocol", ["voc07", "voc12"])
@pytest.mark.parametrize("seed", range(12))
def test_equals_exact_arithmetic(seed, protocol):
    truth, predictions = random_scene(seed)
    classes = detecteval.evaluate(truth, predictions, protocol=protocol).to_dict()["classes"]
    for category in truth["categories"]:
        objects = [record for record in truth["annotations"] if record["category_id"] == category["id"]]
        predicted = [record for record in predictions if record["category_id"] == category["id"]]
        assert classes[category["name"]]["AP"] == pytest.approx(exact_ap(objects, predicted, protocol), abs=1e-12)


def test_difficult_objects_are_ignored_under_voc_and_ordinary_under_coco():
    objects = [(1, "a", (0, 0, 50, 50)), (1, "a", (100, 0, 50, 50), {"difficult": 1})]
    scene = tiny_scene(objects, [(1, "a", (0, 0, 50, 50), 0.9)])
    assert detecteval.evaluate(*scene, protocol="voc12").summary["AP"] == 1
    assert detecteval.evaluate(*scene).summary["AP"] == pytest.approx(51 / 101)


def test_padillas_worked_example(public_data):
    files = public_data / "padilla7/truth.json", public_data / "padilla7/predictions.json"
    assert detecteval.evaluate(*files, protocol="voc12", iou=0.3).summary["AP"] == pytest.approx(0.2457, abs=1e-4)
    assert detecteval.evaluate(*files, protocol="voc07", iou=0.3).summary["AP"] == pytest.approx(0.2684, abs=1e-4)

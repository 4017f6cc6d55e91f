from fractions import Fraction

import pytest
from scenes import random_scene, tiny_scene

import detecteval

pytestmark = pytest.mark.usefixtures("either_kernel")


def exact_iou(a, b):
    a, b = ([Fraction(value) for value in box] for box in (a, b))
    sides = [min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) + 1 for i in (0, 1)]
    shared = sides[0] * sides[1] if min(sides) > 0 else 0
    return shared / ((a[2] + 1) * (a[3] + 1) + (b[2] + 1) * (b[3] + 1) - shared)


def exact_ap(objects, predictions, protocol):
    """The rules of docs/protocols.md in exact arithmetic."""
    total, taken, hits = sum(not record["iscrowd"] for record in objects), set(), []
    for prediction in sorted(predictions, key=lambda record: (-record["score"], record["image_id"])):
        here = [record for record in objects if record["image_id"] == prediction["image_id"]]
        best = max(here, key=lambda record: exact_iou(record["bbox"], prediction["bbox"]), default=None)
        if best is None or exact_iou(best["bbox"], prediction["bbox"]) < Fraction(1, 2):
            hits.append(False)
        elif not best["iscrowd"]:
            hits.append(best["id"] not in taken)
            taken.add(best["id"])
    if not total:
        return None
    points = [(Fraction(sum(hits[:n]), total), Fraction(sum(hits[:n]), n)) for n in range(1, len(hits) + 1)]
    levels = (
        [Fraction(i, 10) for i in range(11)] if protocol == "voc07" else [Fraction(i + 1, total) for i in range(total)]
    )
    return float(sum(max((p for r, p in points if r >= level), default=0) for level in levels) / len(levels))


@pytest.mark.parametrize("protocol", ["voc07", "voc12"])
@pytest.mark.parametrize("seed", range(12))
def test_equals_exact_arithmetic(seed, protocol):
    truth, predictions = random_scene(seed)
    classes = detecteval.evaluate(truth, predictions, protocol=protocol).to_dict()["classes"]
    for category in truth["categories"]:
        sides = (
            [r for r in side if r["category_id"] == category["id"]] for side in (truth["annotations"], predictions)
        )
        assert classes[category["name"]]["AP"] == pytest.approx(exact_ap(*sides, protocol), abs=1e-12)


def test_difficult_objects_are_ignored_under_voc_and_ordinary_under_coco():
    objects = [(1, "a", (0, 0, 50, 50)), (1, "a", (100, 0, 50, 50), {"difficult": 1})]
    scene = tiny_scene(objects, [(1, "a", (0, 0, 50, 50), 0.9)])
    assert detecteval.evaluate(*scene, protocol="voc12").summary["AP"] == 1
    assert detecteval.evaluate(*scene).summary["AP"] == pytest.approx(51 / 101)


def test_padillas_worked_example(public_data):
    files = public_data / "padilla7/truth.json", public_data / "padilla7/predictions.json"
    assert detecteval.evaluate(*files, protocol="voc12", iou=0.3).summary["AP"] == pytest.approx(0.2457, abs=1e-4)
    assert detecteval.evaluate(*files, protocol="voc07", iou=0.3).summary["AP"] == pytest.approx(0.2684, abs=1e-4)

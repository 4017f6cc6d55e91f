"""The note on predictions that were clipped to their images."""

import json

import pytest

import detecteval

TRUTH = {
    "images": [{"id": image, "file_name": f"{image}.jpg", "width": 640, "height": 480} for image in (1, 2)],
    "categories": [{"id": 1, "name": "cell"}],
    "annotations": [{"id": image, "image_id": image, "category_id": 1, "bbox": [9, 9, 50, 50]} for image in (1, 2)],
}
INSIDE = [10, 10, 50, 50]
ON_EDGE = [600.123, 10, 39.878, 50]  # both were rounded up in saving
BEYOND = [-0.5, 10, 50, 50]


def found(*boxes):
    return [{"image_id": at + 1, "category_id": 1, "bbox": box, "score": 0.9 - at / 2} for at, box in enumerate(boxes)]


def is_noted(result):
    return "boxes-clipped" in [note["code"] for note in result.to_dict()["notes"]]


@pytest.mark.parametrize("protocol", ["ultralytics-8.4", "ultralytics-8.3"])
@pytest.mark.parametrize("box", [[0, 10, 50, 50], [10, 0, 50, 50], ON_EDGE, [10, 430, 50, 50]])
def test_a_box_on_any_edge_is_noted(protocol, box):
    result = detecteval.evaluate(TRUTH, found(INSIDE, box), protocol=protocol)
    assert is_noted(result)
    assert "ultralytics.attach" in str(result)


@pytest.mark.parametrize(
    ("boxes", "options"),
    [
        ([INSIDE, [0.1, 10, 639.8, 50]], {}),
        ([ON_EDGE, BEYOND], {}),
        ([INSIDE, [0, 440, 50, 50]], {}),
        ([], {}),
        ([INSIDE, ON_EDGE], {"iou_type": "obb"}),
        ([INSIDE, ON_EDGE], {"protocol": "coco"}),
        ([INSIDE, ON_EDGE], {"protocol": "voc12"}),
    ],
)
def test_other_boxes_and_protocols_are_not(boxes, options):
    assert not is_noted(detecteval.evaluate(TRUTH, found(*boxes), **{"protocol": "ultralytics-8.4", **options}))


@pytest.mark.parametrize(("other", "expected"), [(INSIDE, True), (BEYOND, False)])
def test_shards_are_judged_together(tmp_path, other, expected):
    shards = [tmp_path / "part0.json", tmp_path / "part1.json"]
    for shard, record in zip(shards, found(ON_EDGE, other), strict=True):
        shard.write_text(json.dumps([record]))
    assert is_noted(detecteval.evaluate(TRUTH, shards, protocol="ultralytics-8.4")) == expected


@pytest.mark.parametrize(("centre", "expected"), [(0.9, True), (0.899, False), (0.901, False)])
def test_fractions_need_no_sizes(tmp_path, centre, expected):
    for folder, row in (("labels", "0 0.9 0.5 0.2 0.2"), ("found", f"0 {centre} 0.5 0.2 0.2 0.8")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(row)
    result = detecteval.evaluate(tmp_path / "labels", tmp_path / "found", protocol="ultralytics-8.4")
    assert is_noted(result) == expected


def test_what_val_really_saved_is_noted(public_data):
    truth, runs = public_data / "bccd" / "data.yaml", sorted((public_data / "bccd" / "runs").iterdir())
    assert [is_noted(detecteval.evaluate(truth, run, protocol="ultralytics-8.4")) for run in runs] == [True] * 3
    assert is_noted(detecteval.compare(truth, runs, protocol="ultralytics-8.4", bootstrap=100))


@pytest.mark.parametrize(("right", "expected"), [(640, True), (639, False), (641, False)])
def test_batches_are_noted_where_they_have_sizes(right, expected):
    evaluator = detecteval.Evaluator(protocol="ultralytics-8.4")
    target = {"boxes": [[600, 9, 640, 50]], "labels": [0], "orig_size": [480, 640]}
    evaluator.update([{"boxes": [[600, 9, right, 50]], "labels": [0], "scores": [0.9]}], [target])
    assert is_noted(evaluator.compute()) == expected

"""`ignore` and `repeats`, on constructed boxes and points."""

import json

import numpy as np
import pytest
from batches import as_batches, feed
from scenes import codes, random_scene, reference, summary_as_stats, tiny_scene, with_keypoints, with_masks

import detecteval
from detecteval import InputError

BOX = (10, 10, 20, 20)
ELSEWHERE = (200, 200, 10, 10)


def counts(result):
    record = result.to_dict()["at_threshold"]
    return record["tp"], record["fp"], record["fn"]


def regions_and_crowds(truth):
    """The truth without its crowds, the crowds as regions, and the truth with each crowd once for every class."""
    crowds = [record for record in truth["annotations"] if record["iscrowd"]]
    objects = [record for record in truth["annotations"] if not record["iscrowd"]]
    of_every_class = [crowd | {"category_id": category["id"]} for crowd in crowds for category in truth["categories"]]
    numbered = [record | {"id": number} for number, record in enumerate(objects + of_every_class, 1)]
    regions = [crowd | {"iscrowd": 0} for crowd in crowds]
    return truth | {"annotations": objects}, truth | {"annotations": regions}, truth | {"annotations": numbered}


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
@pytest.mark.parametrize("seed", range(6))
def test_regions_equal_crowds_of_every_class_in_pycocotools(seed, iou_type):
    truth, predictions = random_scene(seed, images=12)
    if iou_type == "segm":
        truth, predictions = with_masks(truth, predictions)
    objects, regions, with_crowds = regions_and_crowds(truth)
    summary = detecteval.evaluate(objects, predictions, ignore=regions, iou_type=iou_type).summary
    expected = reference(with_crowds, predictions, iou_type).stats
    of_all_sizes = [0, 1, 2, 6, 7, 8]
    assert np.take(summary_as_stats(summary), of_all_sizes) == pytest.approx(expected[of_all_sizes], abs=1e-12)


@pytest.mark.parametrize("protocol", ["coco", "voc12", "ultralytics-8.4", "dota", "openimages"])
@pytest.mark.parametrize("unscored", [False, True])
def test_a_region_spares_false_boxes_and_takes_no_hit(protocol, unscored):
    inside = (50, 50, 5, 5)
    scene = tiny_scene(
        [(1, "a", BOX)], [(1, "a", (11, 10, 20, 20), 0.9), (1, "a", inside, 0.8), (1, "a", ELSEWHERE, 0.7)]
    )
    regions = {"image": ["im1.jpg"], "x": [0], "y": [0], "w": [100], "h": [100]}
    options = {"protocol": protocol, "unscored": unscored}
    assert counts(detecteval.evaluate(*scene, **options)) == (1, 2, 0)
    assert counts(detecteval.evaluate(*scene, ignore=regions, **options)) == (1, 1, 0)


def test_regions_for_keypoints_are_boxes():
    truth, predictions = with_keypoints(*random_scene(2, crowds=False))
    names = [image["file_name"] for image in truth["images"]]
    everywhere = {"image": names, "bbox": [[-50, -50, 500, 500]] * len(names)}
    plain = counts(detecteval.evaluate(truth, predictions, iou_type="keypoints"))
    assert plain[1] > 0
    assert counts(detecteval.evaluate(truth, predictions, iou_type="keypoints", ignore=everywhere)) == (
        plain[0],
        0,
        plain[2],
    )


def test_a_point_is_spared_near_a_point_or_within_a_box():
    truth = {"image": ["a"], "x": [0], "y": [0]}
    marks = {"image": ["a"] * 3, "x": [103, 190, 300], "y": [104, 190, 300], "score": [0.9, 0.8, 0.7]}
    options = {"iou_type": "point", "within": 5}
    point = {"image": ["a"], "x": [100], "y": [100]}
    assert counts(detecteval.evaluate(truth, marks, ignore=point, **options)) == (0, 2, 1)
    box = point | {"w": [100], "h": [100]}
    assert counts(detecteval.evaluate(truth, marks, ignore=box, **options)) == (0, 1, 1)


def test_regions_in_fractions_take_the_size_of_their_image(tmp_path):
    (tmp_path / "im1.txt").write_text("0 0.5 0.5 0.5 0.5\n")
    scene = tiny_scene([(1, "a", BOX)], [(1, "a", ELSEWHERE, 0.9), (1, "a", (500, 400, 9, 9), 0.9)])
    assert counts(detecteval.evaluate(*scene, ignore=tmp_path)) == (0, 1, 1)
    without_sizes = {"image": ["im1.jpg"], "class": ["a"], "bbox": [BOX]}
    with pytest.raises(InputError, match=r"im1.txt, line 1: the region is in fractions and the boxes are in pixels"):
        detecteval.evaluate(without_sizes, without_sizes | {"score": [1]}, ignore=tmp_path)


def test_regions_on_other_images_alone_are_named():
    scene = tiny_scene([(1, "a", BOX)], [(1, "a", BOX, 0.9)])
    assert "regions-unused" in codes(detecteval.evaluate(*scene, ignore={"image": ["x.jpg"], "bbox": [BOX]}))
    partly = {"image": ["x.jpg", "im1.jpg"], "bbox": [BOX, BOX]}
    assert "regions-unused" not in codes(detecteval.evaluate(*scene, ignore=partly))


def test_regions_serve_subsets_shards_comparisons_and_batches(tmp_path):
    truth, predictions = random_scene(1, images=12)
    objects, regions, with_crowds = regions_and_crowds(truth)
    expected = pytest.approx(reference(with_crowds, predictions).stats[0])
    assert detecteval.evaluate(objects, predictions).summary["AP"] != expected

    shards = [tmp_path / f"part{part}.json" for part in range(2)]
    for part, path in enumerate(shards):
        path.write_text(json.dumps([record for record in predictions if record["image_id"] % 2 == part]))
    assert detecteval.evaluate(objects, shards, ignore=regions).summary["AP"] == expected
    comparison = detecteval.compare(objects, {"a": predictions, "b": predictions[::2]}, ignore=regions, bootstrap=20)
    assert comparison.to_dict()["models"]["a"]["summary"]["AP"] == expected
    assert (
        feed(detecteval.Evaluator(ignore=regions), as_batches(objects, predictions)).compute().summary["AP"] == expected
    )

    some = [image["id"] for image in truth["images"][3:]]
    of_some = detecteval.evaluate(objects, predictions, ignore=regions, only_images=some).summary["AP"]
    assert of_some == pytest.approx(reference(with_crowds, predictions, imgIds=some).stats[0])


def test_evaluators_with_other_regions_do_not_merge():
    first, second = (detecteval.Evaluator(ignore={"image_id": [1], "bbox": [box]}) for box in (BOX, ELSEWHERE))
    with pytest.raises(InputError, match="differ in ignore"):
        first.merge(second)
    with pytest.raises(InputError, match="each target needs an image_id"):
        first.update([{"boxes": [], "labels": [], "scores": []}], [{"boxes": [BOX], "labels": [0]}])


@pytest.mark.usefixtures("either_kernel")
def test_a_repeat_is_ignored_only_at_the_thresholds_that_it_reaches():
    at_iou_06 = (10, 10, 20, 12)
    other = (100, 100, 20, 20)
    scene = tiny_scene(
        [(1, "a", BOX), (1, "a", other)], [(1, "a", BOX, 0.9), (1, "a", at_iou_06, 0.8), (1, "a", other, 0.7)]
    )
    with_a_false_one = (51 + 50 * 2 / 3) / 101
    summary = detecteval.evaluate(*scene, repeats="ignore").summary
    assert (summary["AP50"], summary["AP75"]) == pytest.approx((1, with_a_false_one))
    assert detecteval.evaluate(*scene, repeats="false").summary["AP50"] == pytest.approx(with_a_false_one)


@pytest.mark.parametrize(("protocol", "expected"), [("coco", (2, 0, 0)), ("voc12", (1, 0, 1))])
def test_ignoring_repeats_leaves_the_protocols_choice(protocol, expected):
    scene = tiny_scene([(1, "a", BOX), (1, "a", (12, 10, 20, 20))], [(1, "a", BOX, score) for score in (0.9, 0.8, 0.7)])
    assert counts(detecteval.evaluate(*scene, protocol=protocol, repeats="ignore")) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"within": 3}, "is for points"),
        ({"iou_type": "point"}, "how near a hit is"),
        ({"iou_type": "point", "within": "3mm"}, "without its unit"),
        ({"iou_type": "point", "within": 3, "iou": 0.3}, "not for points"),
        ({"protocol": "luna16", "repeats": "false"}, "ignores repeated hits"),
        ({"protocol": "dota", "iou_type": "bbox"}, "does not define"),
        ({"protocol": "voc12", "iou_type": "box3d"}, "does not define"),
        ({"hierarchy": {}}, "openimages"),
        ({"image_labels": {}}, "openimages"),
    ],
)
def test_an_option_without_meaning_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        detecteval.evaluate(*tiny_scene([(1, "a", BOX)], [(1, "a", BOX, 0.9)]), **options)


def test_regions_in_fractions_that_are_read_as_pixels_are_warned_of():
    scene = tiny_scene([(1, "a", BOX)], [(1, "a", BOX, 0.9)])
    in_fractions, in_pixels = ({"image_id": [1], "bbox": [box]} for box in ((0.5, 0.5, 0.25, 0.25), ELSEWHERE))
    assert "fractions-as-pixels" in codes(detecteval.evaluate(*scene, ignore=in_fractions))
    assert "fractions-as-pixels" not in codes(detecteval.evaluate(*scene, ignore=in_pixels))


def test_a_fault_in_the_regions_names_the_option(tmp_path):
    (tmp_path / "zones.json").write_text(json.dumps([{"image_id": 1, "category_id": 1, "bbox": BOX}]))
    with pytest.raises(InputError, match=r"ignore.* is read as a truth is.*zones\.json: this is a list"):
        detecteval.evaluate(*tiny_scene([(1, "a", BOX)], [(1, "a", BOX, 0.9)]), ignore=tmp_path / "zones.json")


@pytest.mark.parametrize(
    ("options", "region"),
    [
        ({"iou_type": "point", "within": 3}, {"x": [1], "y": [2]}),
        ({"iou_type": "box3d"}, {"x": [1], "y": [2], "w": [3], "h": [4], "d": [5]}),
    ],
)
def test_evaluators_whose_regions_differ_only_in_depth_do_not_merge(options, region):
    first, same, other = (
        detecteval.Evaluator(ignore={"image_id": [1], "z": [z], **region}, **options) for z in (10, 10, 200)
    )
    first.merge(same)
    with pytest.raises(InputError, match="differ in ignore"):
        first.merge(other)


def test_a_flat_region_needs_no_radius():
    truth = {"image": ["a"], "x": [10], "y": [10], "radius": [3]}
    found = {"image": ["a"] * 3, "x": [10, 46, 44], "y": [10, 89, 60], "score": [0.9] * 3}
    zone = {"image": ["a"], "xmin": [45], "ymin": [45], "xmax": [90], "ymax": [90]}
    assert counts(detecteval.evaluate(truth, found, iou_type="point", within="radius", ignore=zone)) == (1, 1, 0)


def test_regions_in_another_unit_are_told_which_formats_hold_fractions():
    corners = {"ImageID": ["a"], "XMin": [0], "XMax": [0.5], "YMin": [0], "YMax": [0.5]}
    truth = corners | {"LabelName": ["cat"]}
    with pytest.raises(InputError, match="Open Images' tables hold fractions"):
        detecteval.evaluate(truth, truth | {"Score": [0.9]}, ignore=corners)

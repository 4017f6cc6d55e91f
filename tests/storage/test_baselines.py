"""A saved baseline gives the numbers of its predictions, or is refused for the right reason."""

import json
from pathlib import Path

import pytest
from conftest import ROOT
from scenes import random_scene, with_keypoints, with_masks

import detecteval
from detecteval import InputError

WASTE = ROOT / "detecteval" / "examples" / "waste"
TRUTH, MODEL = WASTE / "truth.json", WASTE / "checkpoints/epoch30.json"
HARD = {"glass": "hard", "metal": "hard"}
FRACTIONS = {"image": ["a.jpg", "b.jpg"], "class": ["can", "can"], "bbox": [[0.1, 0.1, 0.2, 0.2], [0.5, 0.5, 0.4, 0.4]]}
AS_FRACTIONS = {"truth_box_format": "xywhn"}
SIZED = {
    "images": [
        {"id": id_, "file_name": name, "width": 200, "height": 100} for id_, name in enumerate(["a.jpg", "b.jpg"])
    ],
    "categories": [{"id": 1, "name": "can"}],
    "annotations": [
        {"image_id": 0, "category_id": 1, "bbox": [20, 10, 40, 20], "score": 0.9},
        {"image_id": 1, "category_id": 1, "bbox": [100, 50, 80, 30], "score": 0.8},
    ],
}


def numbers(result):
    document = result.to_dict()
    return document["summary"], document["classes"], document["data"]


def test_the_truth_may_be_moved_and_reordered(tmp_path):
    saved = detecteval.evaluate(TRUTH, MODEL).save(tmp_path / "a.detecteval")
    truth = json.loads(TRUTH.read_text())
    moved = tmp_path / "moved.json"
    moved.write_text(json.dumps(truth | {key: truth[key][::-1] for key in ("images", "annotations", "categories")}))
    assert numbers(detecteval.evaluate(moved, [saved])) == numbers(detecteval.evaluate(moved, MODEL))


def test_check_takes_it(cli):
    assert cli("evaluate", TRUTH, MODEL, "--save", "a.detecteval").status == 0
    saved, direct = (cli("check", TRUTH, given, "--json", "-").json for given in ("a.detecteval", MODEL))
    assert (saved["summary"], saved["classes"]) == (direct["summary"], direct["classes"])


def test_it_brings_the_sizes_that_its_predictions_gave():
    saved = detecteval.evaluate(FRACTIONS, SIZED, **AS_FRACTIONS)
    again = detecteval.evaluate(FRACTIONS, saved, **AS_FRACTIONS)
    assert again.summary["AP50"] == pytest.approx(1)
    assert numbers(again) == numbers(saved)


@pytest.mark.parametrize(
    ("truth", "options", "words"),
    [(FRACTIONS, {"protocol": "voc12", **AS_FRACTIONS}, "protocol needs pixels"), (SIZED, {}, "in pixels now")],
)
def test_fractions_do_not_pass_for_pixels(truth, options, words):
    saved = detecteval.evaluate(FRACTIONS, FRACTIONS | {"score": [0.9, 0.8]}, box_format="xywhn", **AS_FRACTIONS)
    assert numbers(detecteval.evaluate(FRACTIONS, saved, **AS_FRACTIONS)) == numbers(saved)
    with pytest.raises(InputError, match=words):
        detecteval.evaluate(truth, saved, **options)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ({}, {"merge_classes": HARD, "only_classes": ["glass"]}),
        ({"merge_classes": HARD}, {"merge_classes": "all"}),
        ({"merge_classes": HARD}, {"merge_classes": HARD, "only_classes": ["hard"]}),
        ({"merge_classes": {"glass": "metal"}}, {"merge_classes": HARD}),
        ({"only_classes": ["glass", "metal"]}, {"only_classes": ["glass"]}),
    ],
)
def test_a_later_run_may_narrow_and_merge(first, later):
    saved = detecteval.evaluate(TRUTH, MODEL, **first)
    assert numbers(detecteval.evaluate(TRUTH, saved, **later)) == numbers(detecteval.evaluate(TRUTH, MODEL, **later))


def test_what_it_left_out_or_merged_is_not_brought_back():
    truth = json.loads(TRUTH.read_text())
    truth["annotations"] = [own for own in truth["annotations"] if own["category_id"] != 1]
    with pytest.raises(InputError, match=r"only_classes.*lacks 'plastic'"):
        detecteval.evaluate(truth, detecteval.evaluate(truth, MODEL, only_classes=["glass", "metal", "paper"]))
    with pytest.raises(InputError, match="under another `merge_classes`"):
        detecteval.evaluate(TRUTH, detecteval.evaluate(TRUTH, MODEL, merge_classes=HARD))


def test_an_empty_image_that_it_left_out_is_missed():
    truth = {"image": ["a"], "class": ["can"], "bbox": [[0, 0, 9, 9]]}
    found = {"image": ["a", "b"], "class": ["can"] * 2, "bbox": [[0, 0, 9, 9]] * 2, "score": [0.5, 0.9]}
    saved = detecteval.evaluate(truth, found, only_images=["a"])
    with pytest.raises(InputError, match="lacks 1 image"):
        detecteval.compare(truth, {"saved": saved, "same": found})


@pytest.mark.parametrize(
    ("options", "extent"), [({"iou_type": "point", "within": 4}, ""), ({"iou_type": "box3d"}, "whd")]
)
def test_another_depth_is_another_truth(options, extent):
    truth = {"image": ["a", "b"], "x": [0, 5], "y": [0, 0], "z": [0, 9]} | {side: [4, 4] for side in extent}
    saved = detecteval.evaluate(truth, truth | {"score": [0.9, 0.2]}, **options)
    assert numbers(detecteval.evaluate(truth, saved, **options)) == numbers(saved)
    with pytest.raises(InputError, match=r"objects differ in 1 image \('b'\)"):
        detecteval.evaluate(truth | {"z": [0, 30]}, saved, **options)


@pytest.mark.parametrize(
    ("iou_type", "key", "shaped"), [("segm", "segmentation", with_masks), ("keypoints", "keypoints", with_keypoints)]
)
def test_another_shape_in_the_same_box_is_another_truth(iou_type, key, shaped):
    truth, predictions = shaped(*random_scene(2))
    saved = detecteval.evaluate(truth, predictions, iou_type=iou_type)
    assert numbers(detecteval.evaluate(truth, saved, iou_type=iou_type)) == numbers(saved)
    first = truth["annotations"][0]
    first[key] = [[0, 0, 3, 0, 3, 3]] if iou_type == "segm" else [7, 7, 2, *first[key][3:]]
    with pytest.raises(InputError, match="objects differ in 1 image"):
        detecteval.evaluate(truth, saved, iou_type=iou_type)


@pytest.mark.parametrize(
    "arguments",
    [
        ("evaluate", "a.detecteval", MODEL),
        ("evaluate", TRUTH, "a.zip"),
        ("evaluate", TRUTH, "a.detecteval", MODEL),
        ("classify", "a.detecteval"),
    ],
)
def test_it_is_recognised_in_the_wrong_place(cli, arguments):
    Path("a.zip").write_bytes(detecteval.evaluate(TRUTH, MODEL).save("a.detecteval").read_bytes())
    run = cli(*arguments)
    assert (run.status, "this is a saved result" in run.err) == (2, True), run.err


def test_a_pointer_of_git_lfs_is_named(tmp_path):
    (tmp_path / "a.detecteval").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    with pytest.raises(InputError, match="git lfs pull"):
        detecteval.load(tmp_path / "a.detecteval")


@pytest.mark.parametrize(("first", "later"), [("radius", 5), (5, "radius")])
def test_the_reach_of_points_may_differ(first, later):
    files = [WASTE.parent / "nodules" / name for name in ("truth.csv", "marks.csv")]
    saved = detecteval.evaluate(*files, iou_type="point", within=first)
    direct, again = (
        detecteval.evaluate(files[0], given, iou_type="point", within=later) for given in (files[1], saved)
    )
    assert numbers(again) == numbers(direct)

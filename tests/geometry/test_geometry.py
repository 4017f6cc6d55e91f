import copy
import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask
from scenes import coco_object, codes, federated, random_scene, reference, summary_as_stats, with_keypoints, with_masks
from writers import write

import detecteval


def stats(*inputs, **options):
    return summary_as_stats(detecteval.evaluate(*inputs, **options).summary)


def as_files(folder, *sides):
    return [write(folder / f"{index}.json", json.dumps(side)) for index, side in enumerate(sides)]


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(("iou_type", "with_shapes"), [("segm", with_masks), ("keypoints", with_keypoints)])
@pytest.mark.parametrize("seed", range(10))
def test_shapes_equal_pycocotools(seed, iou_type, with_shapes, tmp_path):
    scene = with_shapes(*random_scene(seed), seed)
    expected = reference(*scene, iou_type).stats
    assert expected[0] > 0
    assert stats(*as_files(tmp_path, *scene), iou_type=iou_type) == pytest.approx(expected, abs=1e-12)
    assert stats(*as_files(tmp_path, *scene)) == pytest.approx(reference(*scene).stats, abs=1e-12)


def test_another_skeleton():
    scene = with_keypoints(*random_scene(1), points=4)
    sigmas = [0.02, 0.05, 0.1, 0.03]
    expected = reference(*scene, "keypoints", kpt_oks_sigmas=np.array(sigmas)).stats
    assert stats(*scene, iou_type="keypoints", sigmas=sigmas) == pytest.approx(expected, abs=1e-12)
    with pytest.raises(detecteval.InputError, match="give `sigmas` for a skeleton"):
        stats(*scene, iou_type="keypoints")


@pytest.mark.parametrize("iou", [1e-9, 0.02, 0.3])
@pytest.mark.parametrize("points", [1, 2])
def test_keypoints_far_from_their_object_still_match_at_low_thresholds(points, iou):
    scene = with_keypoints(*random_scene(3), points=points)
    sigmas = [0.4, 0.01][:points]
    expected = reference(*scene, "keypoints", kpt_oks_sigmas=np.array(sigmas), iouThrs=np.array([iou])).stats
    assert stats(*scene, iou_type="keypoints", sigmas=sigmas, iou=iou) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
def test_masks_loaded_by_pycocotools_keep_their_own_size(iou_type):
    truth, predictions = with_masks(*random_scene(1))
    predictions = [{key: value for key, value in record.items() if key != "bbox"} for record in predictions]
    loaded = coco_object(truth).loadRes(copy.deepcopy(predictions))
    assert stats(truth, loaded, iou_type=iou_type) == pytest.approx(
        reference(truth, predictions, iou_type).stats, abs=1e-12
    )


def test_binary_arrays():
    truth, predictions = with_masks(*random_scene(1), 1)
    arrays = [record | {"segmentation": mask.decode(record["segmentation"]) > 0} for record in predictions]
    assert stats(truth, arrays, iou_type="segm") == pytest.approx(
        reference(truth, predictions, "segm").stats, abs=1e-12
    )


def test_yolo_polygons(tmp_path):
    Image.new("1", (200, 100)).save(write(tmp_path / "truth/a.txt", "0 0 0 0.5 0 0.5 1 0 1\n").with_suffix(".png"))
    write(
        tmp_path / "predicted/a.txt", "0 0 0 0.5 0 0.5 0.72 0 0.72 0.9\n"
    )  # IoU 0.72 passes five of the ten thresholds
    assert detecteval.evaluate(tmp_path / "truth", tmp_path / "predicted", iou_type="segm").summary[
        "AP"
    ] == pytest.approx(0.5)


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(
    ("segmentation", "words"),
    [
        (None, "no segmentation"),
        ({"size": [256, 256], "counts": "ooooooooo"}, "run lengths"),
        ({"size": [256, 256], "counts": "12é"}, "run lengths"),
        ({"size": [256, 256], "counts": [70000, -4464]}, "run lengths"),
        ({"size": [10**6, 10**6], "counts": [10**12]}, "size"),
        ({"size": [10**6, 10**6], "counts": "0"}, "size"),
        ({"size": [128, 512], "counts": [65536]}, "512 by 128"),
        ([[0, 0, 1e12, 0, 5, 5]], "limit"),
        ([[0, 0, 9, 9, 5]], "x, y"),
        (np.full((256, 256), 0.4), "Threshold"),
    ],
)
def test_broken_masks_never_reach_c(segmentation, words, tmp_path):
    truth, predictions = with_masks(*random_scene(1))
    scene = truth, [predictions[0], predictions[1] | {"segmentation": segmentation}]
    ways = [scene]
    if not isinstance(segmentation, np.ndarray):  # which JSON cannot hold
        ways.append(as_files(tmp_path, *scene))
    for inputs in ways:
        with pytest.raises(detecteval.InputError, match=rf"\[1\].*{words}"):
            detecteval.evaluate(*inputs, iou_type="segm")


@pytest.mark.parametrize(("iou_type", "key"), [("segm", "segmentation"), ("keypoints", "keypoints")])
@pytest.mark.parametrize("broken", [None, [1, 2, 3, 4, 5], {"size": [256, 256], "counts": "0"}])
def test_a_skipped_shape_leaves_the_others_in_place(iou_type, key, broken, tmp_path):
    truth, predictions = with_keypoints(*with_masks(*random_scene(2)))
    files = as_files(tmp_path, truth, [*predictions[:3], predictions[0] | {key: broken}, *predictions[3:]])
    assert stats(*files, iou_type=iou_type, skip_invalid=True) == stats(truth, predictions, iou_type=iou_type)


@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
@pytest.mark.parametrize("seed", range(10))
def test_lvis_equals_the_lvis_package(seed, iou_type, tmp_path, monkeypatch):
    lvis = pytest.importorskip("lvis")
    monkeypatch.setattr(np, "float", float, raising=False)  # which lvis 0.5.3 still uses
    truth, predictions = random_scene(seed, images=12, classes=6)
    if iou_type == "segm":
        truth, predictions = with_masks(truth, predictions, seed)
    truth["annotations"][0] |= {"ignore": 1}
    truth["annotations"][1] |= {"area": 0}
    truth = federated(truth, seed)
    cap = [300, 5][seed % 2]
    dataset = lvis.LVIS(str(as_files(tmp_path, truth)[0]))
    evaluation = lvis.LVISEval(dataset, lvis.LVISResults(dataset, copy.deepcopy(predictions), max_dets=cap), iou_type)
    evaluation.run()
    actual = stats(truth, predictions, protocol="lvis", iou_type=iou_type, max_dets=cap)
    assert actual == pytest.approx(list(evaluation.results.values()), abs=1e-12)


def test_lvis_leaves_unchecked_images_out():
    truth, predictions = random_scene(1, images=20, crowds=False)
    truth = federated(truth)
    table = detecteval.evaluate(truth, predictions, protocol="lvis").per_class
    for category in truth["categories"]:
        assert table.negatives[category["name"]] == sum(
            category["id"] in image["neg_category_ids"] for image in truth["images"]
        )
    assert "lvis-truth" in codes(detecteval.evaluate(truth, predictions))
    with pytest.raises(detecteval.InputError, match="neg_category_ids"):
        detecteval.evaluate(*random_scene(1), protocol="lvis")


@pytest.mark.parametrize(
    "options", [{"iou_type": "segm"}, {"iou_type": "keypoints"}, {"protocol": "lvis"}, {"protocol": "ultralytics-8.3"}]
)
def test_everything_else_works_on_them(options):
    truth, predictions = with_keypoints(*with_masks(*random_scene(2, images=14, classes=1)))
    truth = federated(truth)
    result = detecteval.evaluate(truth, predictions, unit="object", bootstrap=20, **options)
    assert result.errors.AP["(all)"] == pytest.approx(result.summary["AP50"])
    assert detecteval.compare(truth, {"none": [], "all": predictions}, bootstrap=20, **options).best == "all"


def square_at(left):
    """The box, mask and keypoints of a square of 40 pixels."""
    corners = [(left, 0), (left + 40, 0), (left + 40, 40), (left, 40)]
    return {
        "bbox": [left, 0, 40, 40],
        "segmentation": [[number for corner in corners for number in corner]],
        "keypoints": [number for corner in corners for number in (*corner, 2)],
    }


@pytest.mark.parametrize(
    ("options", "finding"),
    [
        ({"iou_type": "segm"}, "finds 1 of 3 objects (33%), and 1 of its 2 boxes is false"),
        ({"iou_type": "keypoints", "sigmas": [0.1] * 4}, "finds 1 of 3 objects (33%), and 1 of its 2 boxes is false"),
        ({"protocol": "lvis"}, "finds 2 of 3 objects (67%), and 0 of its 2 boxes are false"),
        ({"protocol": "ultralytics-8.3"}, "finds 2 of 3 objects (67%), and 0 of its 2 boxes are false"),
    ],
)
def test_the_report_judges_by_the_shape_that_is_compared(options, finding, tmp_path):
    """Of three cans, one is predicted exactly, one by its box but with the shape elsewhere, and one not at all."""
    can = {"image_id": 1, "category_id": 1}
    jar = {"image_id": 1, "category_id": 2}
    truth = {
        "images": [{"id": 1, "width": 640, "height": 480}],
        "categories": [{"id": 1, "name": "can"}, {"id": 2, "name": "jar"}],
        "annotations": [can | square_at(0), can | square_at(100), can | square_at(200), jar | square_at(300)],
    }
    predictions = [
        can | square_at(0) | {"score": 0.9},
        can | square_at(500) | {"bbox": square_at(100)["bbox"], "score": 0.8},
        jar | square_at(300) | {"score": 0.7},
    ]
    result = detecteval.evaluate(federated(truth), predictions, unit="object", bootstrap=20, **options)
    page = result.report(tmp_path / "report").read_text("utf-8")
    weakest = page.split("<h2>Weakest classes</h2>")[1].split("</ul>")[0]
    assert "<b>can</b>" in weakest
    assert finding in weakest


def one_object(true, predicted, **image):
    record = {"image_id": 1, "category_id": 1}
    truth = {"images": [{"id": 1} | image], "categories": [{"id": 1}], "annotations": [record | true]}
    return truth, [record | {"score": 0.9} | predicted]


@pytest.mark.usefixtures("either_kernel")
def test_empty_runs_do_not_cut_a_mask_short():
    shape = {"segmentation": {"size": [10, 10], "counts": [0, 0, 10, 20, 0, 0, 5, 15, 50]}}
    assert stats(*one_object(shape, shape), iou_type="segm")[0] == pytest.approx(1)


def test_unlabelled_keypoints_do_not_stretch_an_object():
    true = [500, 500, 2, 510, 510, 2, 0, 0, 0]
    predicted = [530, 500, 1, 540, 510, 1, 0, 0, 1]
    assert (
        stats(*one_object({"keypoints": true}, {"keypoints": predicted}), iou_type="keypoints", sigmas=[0.1] * 3)[0]
        == 0
    )


def test_the_odd_keypoints_are_blamed_even_if_they_come_first():
    truth, predictions = with_keypoints(*random_scene(1))
    predictions[0]["keypoints"] = predictions[0]["keypoints"][:-3]
    with pytest.raises(detecteval.InputError, match=r"\[0\].*51 numbers"):
        stats(truth, predictions, iou_type="keypoints")


def test_shards_give_the_truth_its_sizes(tmp_path):
    predicted = {"segmentation": {"size": [4, 4], "counts": [0, 16]}}
    truth, predictions = one_object({"segmentation": [[0, 0, 4, 0, 4, 4, 0, 4]]}, predicted)
    assert stats(truth, as_files(tmp_path, predictions, []), iou_type="segm")[0] == pytest.approx(1)

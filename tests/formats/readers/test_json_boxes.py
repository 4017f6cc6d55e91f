"""JSON that is not plain COCO. Every form holds the same two boxes, so AP is 1."""

import gzip
import json

import numpy as np
import pytest
from pycocotools import mask
from scenes import codes
from two_boxes import FOUND, TRUTH, negatives, perfect
from writers import write

import detecteval
from detecteval import InputError

CAT = {"x1": 10, "y1": 20, "x2": 40, "y2": 60}
DOG = {"x1": 50, "y1": 10, "x2": 70, "y2": 40}
OBJECTS = {"a.jpg": {"label": "cat", "score": 0.9, "box": CAT}, "b.jpg": {"label": "dog", "score": 0.1, "box": DOG}}
LISTS = {
    "a": {"labels": [1], "scores": [0.9], "boxes": [[10, 20, 40, 60]]},
    "b": {"labels": [2], "scores": [0.1], "boxes": [[50, 10, 70, 40]]},
}
NOTHING = {"labels": [], "scores": [], "boxes": []}
FLAT = [{"image": image, **found} for image, found in OBJECTS.items()]
FORMS = {
    **{f"under {key}": {key: FOUND, "model": "m"} for key in ("predictions", "results", "detections", "mine")},
    "beside a count of images": {"images": 2, "results": FOUND},
    "beside the truth": TRUTH | {"predictions": FOUND},
    "beside no annotations": {"annotations": [], "predictions": FOUND},
    "with ids of its own": {
        "images": [{"id": 2, "file_name": "a.jpg"}, {"id": 1, "file_name": "b.jpg"}],
        "results": [record | {"image_id": 3 - record["image_id"]} for record in FOUND],
    },
    "wrapped twice": {"data": {"predictions": FOUND}},
    "flat": FLAT,
    "flat and wrapped": {"predictions": FLAT, "names": ["dog", "cat"]},
    "confidence": [{key.replace("score", "confidence"): value for key, value in record.items()} for record in FOUND],
    "objects by name": {image: [found] for image, found in OBJECTS.items()},
    "records by id": {record["image_id"]: [record] for record in FOUND},
    "lists by name": LISTS,
    "lists by id": {1: LISTS["a"], 2: LISTS["b"]},
    "lists in records": [{"image_id": 1, **LISTS["a"]}, {"image_id": 2, **LISTS["b"]}],
    "lists beside the model's classes": [{"image": name, "classes": ["x"], **lists} for name, lists in LISTS.items()],
    "lists of both sides": [
        {"image": name, "gt_boxes": [], "labels": [], **{f"pred_{key}": value for key, value in lists.items()}}
        for name, lists in LISTS.items()
    ],
    "objects in records": [{"file_name": image, "detections": [found]} for image, found in OBJECTS.items()],
    "objects under boxes": [{"file": image, "names": ["x"], "boxes": [found]} for image, found in OBJECTS.items()],
    "records under images": {"images": [{"file": image, "animals": [found]} for image, found in OBJECTS.items()]},
    "columns": {"image": ["a", "b"], "class": ["cat", "dog"], "score": [0.9, 0.1]}
    | {key: [CAT[key], DOG[key]] for key in CAT},
}


def saved(path, content):
    return write(path, json.dumps(content))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_in_memory_and_in_files(form, tmp_path):
    (tmp_path / "p.json.gz").write_bytes(gzip.compress(json.dumps(FORMS[form]).encode()))
    for predictions in FORMS[form], saved(tmp_path / "p.json", FORMS[form]), tmp_path / "p.json.gz":
        assert codes(perfect(TRUTH, predictions)) == codes(perfect(TRUTH, FOUND))


@pytest.mark.parametrize("form", [name for name, form in FORMS.items() if isinstance(form, list)])
def test_each_list_as_lines(form, tmp_path):
    perfect(TRUTH, write(tmp_path / "p.jsonl", "\n".join(map(json.dumps, FORMS[form]))))


def test_lists_may_be_arrays():
    arrays = [{key: np.array(value) for key, value in lists.items()} for lists in LISTS.values()]
    perfect(TRUTH, [lists | {"image_id": np.array([number])} for number, lists in enumerate(arrays, 1)])


@pytest.mark.parametrize("empty", [{"predictions": []}, {"results": [], "model": "m"}])
def test_an_empty_wrapper_is_no_predictions(empty, tmp_path):
    for predictions in empty, saved(tmp_path / "p.json", empty):
        assert "no-predictions" in codes(detecteval.evaluate(TRUTH, predictions))


@pytest.mark.parametrize(
    ("keys", "boxes"),
    [
        ("x1 y1 x2 y2", ([10, 20, 40, 60], [50, 10, 70, 40])),
        ("x0 y0 x1 y1", ([10, 20, 40, 60], [50, 10, 70, 40])),
        ("ymin xmin ymax xmax", ([20, 10, 60, 40], [10, 50, 40, 70])),
        ("Left Top Right Bottom", ([10, 20, 40, 60], [50, 10, 70, 40])),
        ("x y width height", ([10, 20, 30, 40], [50, 10, 20, 30])),
        ("left top w h", ([10, 20, 30, 40], [50, 10, 20, 30])),
        ("cx cy w h", ([25, 40, 30, 40], [60, 25, 20, 30])),
    ],
)
@pytest.mark.parametrize("under", ["bbox", "box", None])
def test_a_box_may_be_a_dictionary_on_either_side(keys, boxes, under):
    records = []
    for record, numbers in zip(FOUND, boxes, strict=True):
        box = dict(zip(keys.split(), numbers, strict=True))
        rest = {key: value for key, value in record.items() if key != "bbox"}
        records.append(rest | ({under: box} if under else box))
    perfect(TRUTH, records)
    assert list(perfect(TRUTH | {"annotations": records}, FOUND).to_dict()["classes"]) == ["cat", "dog"]


def test_tools_whose_x_and_y_are_the_centre():
    boxes = [{"x": 25, "y": 40, "width": 30, "height": 40}, {"x": 60, "y": 25, "width": 20, "height": 30}]
    rows = list(zip(OBJECTS, ("cat", "dog"), boxes, strict=True))
    create_ml = [{"image": image, "annotations": [{"label": name, "coordinates": box}]} for image, name, box in rows]
    roboflow = {
        image: {"predictions": [box | {"class": name, "class_id": 7, "confidence": 0.5, "detection_id": "d"}]}
        for image, name, box in rows
    }
    perfect(TRUTH, roboflow)
    perfect(create_ml, FLAT)


def test_darknet_gives_centres_as_fractions():
    def frame(number, name, *box):
        coordinates = dict(zip(("center_x", "center_y", "width", "height"), box, strict=True))
        found = {"class_id": number, "name": name, "relative_coordinates": coordinates, "confidence": 0.9}
        return {"frame_id": 2 - number, "filename": f"data/{'ab'[number]}.jpg", "objects": [found]}

    perfect(TRUTH, [frame(0, "cat", 0.25, 0.4, 0.3, 0.4), frame(1, "dog", 0.6, 0.25, 0.2, 0.3)])


@pytest.mark.parametrize(
    "contents",
    [
        (LISTS["a"], LISTS["b"], NOTHING),
        ([OBJECTS["a.jpg"]], [OBJECTS["b.jpg"]], []),
        ({"animals": [OBJECTS["a.jpg"]]}, {"animals": [OBJECTS["b.jpg"]]}, {"animals": []}),
    ],
)
def test_a_folder_has_a_file_per_image(contents, tmp_path):
    for name, content in zip("ab0", contents, strict=True):
        saved(tmp_path / f"{name}.json", content)
    truth = TRUTH | {"images": [*TRUTH["images"], {"id": 3, "file_name": "0.jpg"}]}
    perfect(truth, tmp_path)
    assert negatives(perfect(tmp_path, FLAT, names=["none", "cat", "dog"])) == 2


def test_masks_beside_the_lists():
    polygons = [[[10, 20, 40, 20, 40, 60]], [[50, 10, 70, 10, 70, 40]]]
    truth = TRUTH | {
        "annotations": [record | {"segmentation": shape} for record, shape in zip(FOUND, polygons, strict=True)]
    }
    drawn = [mask.frPyObjects(shape, 100, 100) for shape in polygons]
    found = {name: lists | {"masks": masks} for (name, lists), masks in zip(LISTS.items(), drawn, strict=True)}
    perfect(truth, found, iou_type="segm")


@pytest.mark.parametrize("as_dictionary", [False, True])
def test_an_oriented_box_counts_as_the_upright_one_around_it(as_dictionary):
    records = []
    for record, corners in zip(
        FOUND, ([25, 20, 40, 40, 25, 60, 10, 40], [50, 10, 70, 10, 70, 40, 50, 40]), strict=True
    ):
        box = {"poly": corners, "rbox": [1, 2, 3, 4, 0.7]}
        if as_dictionary:
            box = {"box": dict(zip(("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"), corners, strict=True))}
        records.append({key: value for key, value in record.items() if key != "bbox"} | box)
    warnings = perfect(TRUTH, records).to_dict()["warnings"]
    (message,) = [warning["message"] for warning in warnings if warning["code"] == "turned-boxes"]
    assert "1 rotated box." in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"one": FOUND, "two": FOUND}, "several sets of boxes, under 'one', 'two'"),
        ({"one": FOUND, "two": FOUND, "version": 1}, "several sets"),
        (list(LISTS.values()), "image_id is missing"),
        ({"a": LISTS["a"] | {"scores": [0.9, 0.8]}}, "labels has 1 entries, but scores has 2"),
        ({"a.jpg": LISTS["a"] | {"boxes": []}}, "but boxes has 0"),
        ([FLAT[0], FLAT[1] | {"box": [50, 10, 20, 30]}], r"\[1\]: the box is given as xywh"),
        ([FLAT[0], FLAT[1] | {"box": {"x1": 1}}], r"\[1\]: the bbox is missing"),
        ([FLAT[0], FLAT[1] | {"label": None}], "category_id is missing"),
        ([{"image": "a", "detections": [[1, 2, 3, 4, 0.9, 1]]}], "is not an object"),
        ([{"image_id": 1, "category_id": 1, "score": 1, "rbox": [1, 2, 3, 4, 5]}], "rbox is not read"),
        ([FOUND[0] | {"bbox": [1, 2, 3, 4, 5]}], "angle"),
        ({"annotations": [{"image_id": 1, "caption": "A cat."}]}, "no list of"),
        ({"images": TRUTH["images"], "categories": TRUTH["categories"]}, "no list of"),
        ({}, "no list of"),
        ({"annotations": [{"image_id": 1, "segments_info": FOUND}]}, "panoptic"),
        ([{"data": {}, "annotations": [{"result": [{"from_name": "l", "value": CAT}]}]}], "Label Studio"),
        ({"a.jpg1": {"filename": "a.jpg", "regions": [{"shape_attributes": CAT}]}}, "VIA"),
    ],
)
def test_what_cannot_be_read_is_named(content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        detecteval.evaluate(TRUTH, saved(tmp_path / "p.json", content))


def test_two_models_in_a_folder_are_not_pooled(tmp_path):
    saved(tmp_path / "one.json", FLAT)
    saved(tmp_path / "two.json", FLAT)
    with pytest.raises(InputError, match="both hold the image"):
        detecteval.evaluate(TRUTH, tmp_path)


def test_each_side_takes_its_own_list():
    both = [{"image": image, "annotations": [found], "predictions": [found]} for image, found in OBJECTS.items()]
    both.append({"image": "c.jpg", "annotations": [], "predictions": [OBJECTS["a.jpg"]]})
    summary = detecteval.check(both, both).summary
    assert (summary["objects"], summary["predictions"]) == (2, 3)


@pytest.mark.parametrize("name", ["p.json", "p.jsonl"])
def test_a_single_record_of_an_image(name, tmp_path):
    record = {"id": 1, "detections": [OBJECTS["a.jpg"]]}
    truth = TRUTH | {"annotations": TRUTH["annotations"][:1]}
    perfect(truth, saved(tmp_path / name, record if name.endswith("l") else [record]))


def test_in_a_folder_the_name_of_a_file_comes_before_a_bare_id(tmp_path):
    for image, found in OBJECTS.items():
        saved(tmp_path / image.replace("jpg", "json"), [{"id": 0, "detections": [found]}])
    perfect(TRUTH, tmp_path)


@pytest.mark.parametrize(("videos", "are_merged"), [("uv", True), ("uu", False)])
@pytest.mark.parametrize(
    "record_of",
    [
        lambda video: {"video": video, "frame": 1, "detections": [OBJECTS["a.jpg"]]},
        lambda video: {"video_id": video, "frames": [{"frame": 1, "detections": [OBJECTS["a.jpg"]]}]},
        lambda video: {"videoName": video, "image": "a.jpg", **LISTS["a"]},
        lambda video: FLAT[0] | {"video": video},
        lambda video: FOUND[0] | {"video_id": video},
    ],
)
def test_frames_of_several_videos(record_of, videos, are_merged, tmp_path):
    truth = {"image_id": [1], "file_name": ["a.jpg"], "class": ["cat"], "class_id": [1], "bbox": [[10, 20, 30, 40]]}
    result = detecteval.evaluate(truth, saved(tmp_path / "p.json", list(map(record_of, videos))))
    assert ("images-merged" in codes(result)) == are_merged

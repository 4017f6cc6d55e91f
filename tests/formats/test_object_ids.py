"""A suspect leads back to its annotation, whatever was read, dropped or reordered on the way."""

import json

import pandas as pd
import pytest
from scenes import tiny_scene

import detecteval
from detecteval import Evaluator
from detecteval.compat import COCO, COCOeval

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

# Image, class and left edge. The model calls every one a cat, so the dogs are the suspects.
OBJECTS = [(2, "cat", 300), (2, "dog", 200), (1, "cat", 200), (1, "cat", 100), (1, "dog", 0)]
PREDICTIONS = {
    "image": [f"im{image}.jpg" for image, _, _ in OBJECTS],
    "class": ["cat"] * 5,
    "bbox": [[left, 10, 50, 50] for _, _, left in OBJECTS],
    "score": [0.9] * 5,
}
TABLE = {"image": PREDICTIONS["image"], "class": [name for _, name, _ in OBJECTS], "bbox": PREDICTIONS["bbox"]}


def coco(ids):
    objects = [
        (image, name, (left, 10, 50, 50), {} if own is None else {"id": own})
        for (image, name, left), own in zip(OBJECTS, ids, strict=True)
    ]
    return tiny_scene(objects, [])[0]


def ids_of_dogs(truth, predictions=PREDICTIONS, **options):
    """That of image 1, then that of image 2."""
    suspects = detecteval.evaluate(truth, predictions, **options).label_suspects
    return suspects.sort_values("image")["object_id"].tolist()


@pytest.mark.parametrize(
    ("ids", "wanted"),
    [
        ([9, 0, 7, 6, 40], [40, 0]),
        ([None] * 5, [5, 2]),
        ([9, None, 7, 6, 40], [40, 2]),
        ([1, 2**53 + 1, 3, 4, 10**18 - 1], [10**18 - 1, 2**53 + 1]),
        ([1, -2, 3, 4, 2**64 + 1], [2**64 + 1, -2]),
        ([1, "007", 3, 4, 'é",b'], ['é",b', "007"]),
        ([1, 8.0, 3, 4, [1, 2]], [5, 8]),
    ],
)
def test_coco_ids_stay_exact(ids, wanted, tmp_path, either_kernel):
    (tmp_path / "truth.json").write_text(json.dumps(coco(ids)))
    for truth in (tmp_path / "truth.json", coco(ids)):
        assert list(map(repr, ids_of_dogs(truth))) == list(map(repr, wanted))


def test_a_missing_label_turns_no_id_into_a_float(tmp_path):
    truth = coco([1, 2**53 + 1, 3, 4, 5])
    del truth["annotations"][-1]
    result = detecteval.evaluate(truth, PREDICTIONS)
    assert set(result.label_suspects["object_id"]) == {2**53 + 1, None}
    result.report(tmp_path)
    table = pd.read_csv(tmp_path / "tables" / "label-suspects.csv", dtype=str, keep_default_na=False)
    assert dict(zip(table["kind"], table["object_id"], strict=True)) == {
        "wrong_class": "9007199254740993",
        "missing": "",
    }


@pytest.mark.parametrize(("ids", "first"), [([11, 12, 13, 14, 15, 16, 17], 11), ([None] * 7, 1)])
@pytest.mark.parametrize(
    ("options", "places"),
    [
        ({}, [6, 3]),
        ({"only_images": [1]}, [6]),
        ({"only_classes": ["cat", "dog"]}, [6, 3]),
        ({"merge_classes": {"ant": "cat"}}, [6, 3]),
        ({"unscored": True}, [6, 3]),
    ],
)
def test_ids_survive_dropped_and_reordered_rows(ids, first, options, places):
    objects = [(1, "cat", (0, 0, -5, 5)), (2, "ant", (0, 200, 50, 50), {"iscrowd": 1})]
    objects += [(image, name, (left, 10, 50, 50)) for image, name, left in OBJECTS]
    truth, _ = tiny_scene(objects, [])
    for annotation, own in zip(truth["annotations"], ids, strict=True):
        annotation["id"] = own
    assert ids_of_dogs(truth, skip_invalid=True, **options) == [first + place for place in places]


@pytest.mark.parametrize(
    ("column", "wanted"),
    [
        ({}, [5, 2]),
        ({"annotation_id": [1, 2**53 + 1, 3, 4, 2**60 + 1]}, [2**60 + 1, 2**53 + 1]),
        ({"id": ["a", "007", "c", "d", "e"]}, ["e", "007"]),
        ({"object_id": [7, 8, 7, 8, 9]}, [9, 8]),
        ({"id": [20, 20, 10, 10, 10]}, [5, 2]),  # the image's
    ],
)
def test_a_field_serves_if_it_tells_the_objects_apart(column, wanted, tmp_path, either_kernel):
    frame = pd.DataFrame(TABLE | column)
    sides = pd.DataFrame(TABLE["bbox"], columns=list("xywh"))
    frame.drop(columns="bbox").join(sides).to_csv(tmp_path / "truth.csv", index=False)
    (tmp_path / "truth.json").write_text(json.dumps(frame.to_dict("records")))
    for truth in (frame, tmp_path / "truth.csv", tmp_path / "truth.json"):
        assert ids_of_dogs(truth) == wanted


def as_yolo(objects):
    return "".join(f"{int(name == 'dog')} {(left + 25) / 500} 0.07 0.1 0.1\n" for name, left in objects)


def as_voc(objects):
    corners = "<xmin>{}</xmin><ymin>10</ymin><xmax>{}</xmax><ymax>60</ymax>"
    items = (
        f"<object><name>{name}</name><bndbox>{corners.format(left, left + 50)}</bndbox></object>"
        for name, left in objects
    )
    return f"<annotation>{''.join(items)}</annotation>"


def as_labelme(objects):
    shapes = [
        {"label": name, "shape_type": "rectangle", "points": [[left, 10], [left + 50, 60]]} for name, left in objects
    ]
    return json.dumps({"shapes": shapes, "imageWidth": 500, "imageHeight": 500})


def as_records(objects):
    return json.dumps([{"label": name, "bbox": [left, 10, 50, 50]} for name, left in objects])


@pytest.mark.parametrize(
    ("suffix", "write"), [("txt", as_yolo), ("xml", as_voc), ("json", as_labelme), ("json", as_records)]
)
def test_a_file_per_image_counts_within_each_file(suffix, write, tmp_path, either_kernel):
    for image in (1, 2):
        (tmp_path / f"im{image}.{suffix}").write_text(write([row[1:] for row in OBJECTS if row[0] == image]))
    sized = PREDICTIONS | {"image_width": [500] * 5, "image_height": [500] * 5}
    assert ids_of_dogs(tmp_path, sized, names=["cat", "dog"]) == [3, 2]


def test_cvat_counts_through_the_file_whatever_the_split(tmp_path):
    box = '<box label="{}" xtl="{}" ytl="10" xbr="{}" ybr="60"/>'
    images = "".join(
        f'<image name="im{image}.jpg" subset="{subset}" width="500" height="500">'
        + "".join(box.format(name, left, left + 50) for own, name, left in OBJECTS if own == image)
        + "</image>"
        for image, subset in ((2, "train"), (1, "val"))
    )
    (tmp_path / "truth.xml").write_text(f"<annotations>{images}</annotations>")
    of_first = {key: column[2:] for key, column in PREDICTIONS.items()}
    assert ids_of_dogs(tmp_path / "truth.xml", of_first, split="val") == [5]


def test_an_evaluator_counts_within_each_target():
    evaluator = Evaluator(errors=True, box_format="xywh")
    for image in (2, 1, 2):  # a repeat is dropped
        rows = [row for row in OBJECTS if row[0] == image]
        boxes = [[left, 10, 50, 50] for _, _, left in rows]
        labels = [int(name == "dog") for _, name, _ in rows]
        target = {"image_id": image, "boxes": [[0, 0, 0, 0], *boxes], "labels": [-1, *labels]}  # padded
        evaluator.update([{"boxes": boxes, "labels": [0] * len(rows), "scores": [0.9] * len(rows)}], [target])
    assert evaluator.compute().label_suspects.sort_values("image")["object_id"].tolist() == [4, 3]


@pytest.mark.parametrize("is_parsed", [False, True])
def test_the_facade_keeps_the_ids(is_parsed, tmp_path):
    truth = coco([11, 12, 13, 14, 15])
    for annotation in truth["annotations"]:
        annotation |= {"area": 2500, "iscrowd": 0}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    dataset = COCO(str(tmp_path / "truth.json"))
    if is_parsed:
        dataset.createIndex()
    cats = [
        {"image_id": image, "category_id": 1, "bbox": [left, 10, 50, 50], "score": 0.9} for image, _, left in OBJECTS
    ]
    evaluation = COCOeval(dataset, dataset.loadRes(cats), "bbox")
    evaluation.evaluate()
    assert evaluation.result.label_suspects.sort_values("image")["object_id"].tolist() == [15, 12]

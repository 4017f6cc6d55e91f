"""Every format against every option that a reader may honour: it takes effect, or it is refused."""

import json
from pathlib import Path

import pandas as pd
import pytest
from scenes import coco_object
from two_boxes import COLUMNS, CORNERS, CSV, FOUND, ROWS, SCORED, TRUTH, perfect
from writers import WRITERS, DataSet, write

import detecteval
from detecteval import InputError
from detecteval.formats.readers.registry import FORMAT_NAMES, detect_format, format_named

VOC = "<annotation><object><name>cat</name><bndbox>{}</bndbox></object></annotation>".format(
    "<xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>60</ymax>"
)
LABELME = json.dumps({"shapes": [{"label": "cat", "shape_type": "rectangle", "points": [[10, 20], [40, 60]]}]})
COCO_WRITERS = ("coco", "coco_utf16_gzip", "pycocotools_object")
YOLO_WRITERS = ("yolo_folder", "yolo_polygons", "yolo_root", "roboflow_yaml", "darknet", "text_with_names")
TREE_WRITERS = ("voc", "cvat", "labelme")


def format_of(writer):
    if writer in COCO_WRITERS:
        return "coco"
    if writer in YOLO_WRITERS:
        return "yolo"
    return writer if writer in TREE_WRITERS else "table"


def test_the_names_keep_their_order():
    assert " ".join(FORMAT_NAMES) == "coco json yolo darknet text dota voc imagenet cvat labelme table openimages"


@pytest.mark.parametrize("writer", WRITERS)
def test_each_format_is_detected_and_can_be_stated(writer, tmp_path):
    data = DataSet(0)
    truth, options = WRITERS[writer](data, False, tmp_path / "truth")
    if isinstance(truth, Path):
        assert detect_format(truth) == format_of(writer)
    stated = detecteval.check(truth, truth_format=format_of(writer), **options)
    assert stated.summary["objects"] == len(data.objects)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_split_that_is_not_there_is_refused(writer, tmp_path):
    truth, options = WRITERS[writer](DataSet(0), False, tmp_path / "truth")
    with pytest.raises(InputError, match="split"):
        detecteval.check(truth, split="test", **options)


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.xml", VOC, {}),
        ("a.json", LABELME, {}),
        ("a.txt", "0 .5 .5 .2 .2\n", {}),
        ("a.txt", "cat 10 20 30 40\n", {"truth_columns": "class,x,y,w,h"}),
        ("t.txt", "a cat 10 20 30 40\n", {"truth_columns": "image,class,x,y,w,h"}),
        ("t.txt", "a cat 10 20 30 40\n", {"truth_columns": "image,class,x,y,w,h", "truth_format": "text"}),
        ("t.csv", CSV, {"truth_columns": "image,class,x,y,w,h"}),
    ],
)
def test_a_single_file_without_splits_refuses_one(name, text, options, tmp_path):
    truth = write(tmp_path / name, text)
    assert detecteval.check(truth, **options).summary["objects"] >= 1
    with pytest.raises(InputError, match="`split`"):
        detecteval.check(truth, split="test", **options)


@pytest.mark.parametrize("stated", [None, "text"])
def test_a_split_chooses_among_folders_of_text_files(stated, tmp_path):
    write(tmp_path / "val/a.txt", "cat 10 20 30 40\n")
    write(tmp_path / "test/b.txt", "cat 10 20 30 40\ncat 50 50 30 40\n")
    result = detecteval.check(tmp_path, split="test", truth_columns="class,x,y,w,h", truth_format=stated)
    assert result.summary["objects"] == 2


def test_a_split_is_honoured_beside_named_columns(tmp_path):
    truth = write(tmp_path / "t.csv", "image,x,y,w,h,split\na,1,1,5,5,val\nb,1,1,5,5,test\nc,1,1,5,5,test\n")
    assert detecteval.check(truth, split="test", truth_columns="image,x,y,w,h,_").summary["objects"] == 2


@pytest.mark.parametrize("writer", ["coco", "pycocotools_object", "yolo_folder", *TREE_WRITERS, "csv", "data_frame"])
def test_a_split_concerns_only_the_truth(writer, tmp_path):
    data = DataSet(0)
    truth, _ = WRITERS["yolo_root"](data, False, tmp_path / "truth")
    predictions, options = WRITERS[writer](data, True, tmp_path / "predictions")
    result = detecteval.check(truth, predictions, split="val", **options)
    assert result.summary["predictions"] == len(data.found)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("scored", [False, True])
def test_columns_that_cannot_apply_are_refused(writer, scored, tmp_path):
    given, options = WRITERS[writer](DataSet(0), scored, tmp_path / "side")
    option = "pred_columns" if scored else "truth_columns"
    options[option] = "class,x,y,w,h" + ",_" * 9
    sides = (TRUTH, given) if scored else (given,)
    expected = "columns" if format_of(writer) in ("yolo", "table") else f"`{option}` is for text files and tables"
    with pytest.raises(InputError, match=f"{expected}|no column is called 'image'"):
        detecteval.check(*sides, **options)


@pytest.mark.parametrize("stated", FORMAT_NAMES)
def test_a_stated_format_must_fit_an_object(stated):
    numbered = [record | {"id": number} for number, record in enumerate(TRUTH["annotations"], 1)]
    cases = [
        ("coco", "truth_format", (TRUTH,)),
        ("coco", "truth_format", (coco_object(TRUTH | {"annotations": numbered}),)),
        ("coco", "pred_format", (TRUTH, FOUND)),
        ("table openimages", "truth_format", (ROWS,)),
        ("table openimages", "pred_format", (TRUTH, pd.DataFrame(SCORED))),
    ]
    for fitting, option, sides in cases:
        if stated in fitting.split():
            assert detecteval.check(*sides, **{option: stated}).summary["objects"] == 2
            continue
        with pytest.raises(InputError, match=f"{option}='{stated}' does not fit"):
            detecteval.check(*sides, **{option: stated})


@pytest.mark.parametrize("writer", [writer for writer in WRITERS if writer not in COCO_WRITERS])
@pytest.mark.parametrize("shape", ["segm", "keypoints"])
def test_a_shape_that_the_format_cannot_give_is_refused(writer, shape, tmp_path):
    truth, options = WRITERS[writer](DataSet(0), False, tmp_path / "truth")
    expected = f"iou_type='{shape}' reads COCO JSON"
    if shape == "segm" and writer in YOLO_WRITERS and writer != "text_with_names":
        expected = "line 1"  # the format has polygons, but this row is a box
    with pytest.raises(InputError, match=expected):
        detecteval.evaluate(truth, [], iou_type=shape, **options)


@pytest.mark.parametrize("shape", ["segm", "keypoints"])
def test_empty_predictions_fit_any_shape(shape, tmp_path):
    shapes = {"segmentation": [[10, 20, 40, 20, 40, 60]], "keypoints": [20, 30, 2] * 17}
    truth = TRUTH | {"annotations": [record | shapes for record in TRUTH["annotations"]]}
    (tmp_path / "none").mkdir()
    empty_inputs = [
        [],
        pd.DataFrame([]),
        tmp_path / "none",
        write(tmp_path / "p.csv", COLUMNS + "\n"),
        write(tmp_path / "a.xml", "<annotation/>"),
        write(tmp_path / "a.json", '{"shapes": []}'),
    ]
    for predictions in empty_inputs:
        assert detecteval.evaluate(truth, predictions, iou_type=shape).summary["AP"] == 0
    with pytest.raises(InputError, match="reads COCO JSON"):
        detecteval.evaluate(truth, SCORED, iou_type=shape)


def test_empty_predictions_fit_any_format_and_columns(tmp_path):
    for predictions in [], pd.DataFrame([]), write(tmp_path / "p.csv", ""):
        assert detecteval.evaluate(TRUTH, predictions, pred_format="table", pred_columns=COLUMNS).summary["AP"] == 0
    perfect(TRUTH, pd.DataFrame(CORNERS), pred_format="table", pred_columns=COLUMNS)


def test_an_offset_without_class_numbers_is_refused():
    with pytest.raises(InputError, match="`class_offset` would do nothing"):
        detecteval.evaluate(ROWS | {"class": [0, 1]}, SCORED, class_offset=1)


def test_synonyms_name_one_format():
    assert format_named("darknet") is format_named("yolo")
    assert [name for name in FORMAT_NAMES if format_named(name).positional_rows] == ["yolo", "darknet", "text"]

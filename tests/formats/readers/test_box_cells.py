"""Whole boxes in a cell, the headers of medical data sets, and the columns that a table of boxes leaves unused."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from scenes import codes
from two_boxes import FOUND, ROWS, SCORED, TRUTH, negatives, perfect
from writers import write

import detecteval
from detecteval import InputError

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")


def as_csv(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    ("title", "spelling"),
    [
        ("bbox", "[np.float32({x}.0), np.float32({y}.0), np.int64({w}), np.float64({h}.0)]"),
        ("bbox", "array([{x}., {y}., {w}., {h}.], dtype=float32)"),
        ("bbox", "[ {x}.  {y}.\n {w}. {h}.]"),
        ("bbox", "tensor([{x}., {y}., {w}., {h}.], device='cuda:0')"),
        ("bbox", "(tensor({x}.), tensor({y}.), tensor({w}.), tensor({h}.))"),
        ("bbox", "{x};{y};{w};{h}"),
        ("bbox", "[[{x}, {y}, {w}, {h}]]"),
        ("box", "{{'x1': {x}, 'y1': {y}, 'x2': np.float32({r}), 'y2': {b}}}"),
        ("box", '{{"height": {h}, "width": {w}, "left": {x}, "top": {y}}}'),
        ("box", "{{'x1': {x}, 'y1': {y}, 'x2': {r}, 'y2': {y}, 'x3': {r}, 'y3': {b}, 'x4': {x}, 'y4': {b}}}"),
        ("annotations", "[{{'x': {x}, 'y': {y}, 'width': {w}, 'height': {h}}}]"),
        ("bbox_xyxy", "[{x}, {y}, {r}, {b}]"),
        ("Box (ymin, xmin, ymax, xmax)", "{y} {x} {b} {r}"),
    ],
)
def test_spellings_of_a_box(title, spelling, tmp_path, either_kernel):
    boxes = [spelling.format(x=x, y=y, w=w, h=h, r=x + w, b=y + h) for x, y, w, h in ROWS["bbox"]]
    rows = zip(["#a.jpg", "b.jpg"], ROWS["class"], boxes, strict=True)
    truth = write(tmp_path / "t.csv", as_csv(["image", "class", title], *rows))
    assert "turned-boxes" not in codes(perfect(truth, SCORED | {"image": ["#a.jpg", "b.jpg"]}))


@pytest.mark.parametrize(
    "cell", ["[1, 2, 3]", "1 2 3 4 5 6 7 8", "[1, 2, 3, 4", "[[1, 2], [3, 4]]", "[" * 5000, "f(x)"]
)
def test_a_cell_that_is_no_box(cell):
    with pytest.raises(InputError, match=r"row 1: the box is.*four numbers"):
        detecteval.check(ROWS | {"bbox": ["[1, 2, 3, 4]", cell]})


def test_a_centre_beside_a_box_is_no_part_of_it():
    perfect(ROWS | {"cx": [25, 60], "cy": [40, 25]}, SCORED)


def test_fields_of_a_cell_may_be_named():
    corners = SCORED | {"bbox": [[10, 20, 40, 60], [50, 10, 70, 40]]}
    perfect(TRUTH, corners, pred_columns="image,class,xmin,ymin,xmax,ymax,score")


BOTH = {"image": ["a.jpg"] * 2, "class": ["cat", "dog"], "bbox": ROWS["bbox"]}
SUMMARIES = [
    {"name": "cat", "class": 0, "confidence": 0.9, "box": {"x1": 10, "y1": 20, "x2": 40, "y2": 60}},
    {"name": "dog", "class": 1, "confidence": 0.8, "box": {"x1": 50, "y1": 10, "x2": 70, "y2": 40}},
]


@pytest.mark.parametrize(
    "columns",
    [
        {"boxes": [np.array(ROWS["bbox"]), np.empty((0, 4))], "labels": [["cat", "dog"], []], "scores": [[1, 0.5], []]},
        {"detections": [SUMMARIES, []]},
        {"objects": [{"bbox": ROWS["bbox"], "category": ["cat", "dog"], "score": [1, 0.5]}, None]},
    ],
)
@pytest.mark.parametrize("form", ["dict", "frame", "csv", "parquet"])
def test_a_list_of_boxes_in_a_cell(columns, form, tmp_path):
    found = {"image": ["a.jpg", "b.jpg"]} | columns
    if form != "dict":
        found = pd.DataFrame(found)
    if form == "csv":
        found = write(tmp_path / "p.csv", found.to_csv(index=False))
    if form == "parquet":
        pytest.importorskip("pyarrow")
        found.map(lambda cell: cell.tolist() if hasattr(cell, "tolist") else cell).to_parquet(tmp_path / "p.parquet")
        found = tmp_path / "p.parquet"
    assert perfect(BOTH, found).to_dict()["data"]["predictions"] == 2


def test_lists_must_be_as_long_as_the_boxes():
    with pytest.raises(InputError, match="has 3 items"):
        detecteval.check({"image": ["a"], "bbox": [ROWS["bbox"]], "labels": [["cat", "dog", "cow"]]})


@pytest.mark.parametrize(
    ("spelling", "columns"),
    [
        ("{c} {s} {x} {y} {r} {b}", "class,score,xmin,ymin,xmax,ymax"),
        ("{c} {s} {x} {y} {w} {h}", "class,score,x,y,w,h"),
        ("{s} {x} {y} {w} {h} {c}", "score,x,y,w,h,class"),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_prediction_strings(spelling, columns, named, tmp_path, either_kernel):
    objects = [{"image": "a", "class": n % 2, "x": 30 * n, "y": 40, "w": 20, "h": 25} for n in range(12)]
    words = [spelling.format(c=o["class"], s=0.5, r=o["x"] + 20, b=65, **o) for o in objects]
    nothing = spelling.format(c=14, s=1, x=0, y=0, w=1, h=1, r=1, b=1)
    text = as_csv(["image_id", "PredictionString"], ["a", " ".join([*words, nothing])], ["b", ""], ["c", nothing])
    path = tmp_path / "p.csv.gz"
    path.write_bytes(gzip.compress(text.encode()))
    needs_layout = "xmax" in columns and not columns.startswith("class,score")
    options = {"pred_columns": "image," + columns} if named else {"box_format": "xyxy" if needs_layout else None}
    result = perfect(pd.DataFrame(objects), path, **options)
    assert result.to_dict()["data"]["predictions"] == 12
    assert result.to_dict()["data"]["images"] == 3
    assert "unknown-classes" not in codes(result)


def test_a_string_that_could_be_corners_or_sides():
    found = {"image": ["a.jpg"], "PredictionString": ["cat 0.9 10 20 30 40"]}
    with pytest.raises(InputError, match=r"could be corners.*box_format='xyxy' or box_format='xywh'"):
        detecteval.evaluate(TRUTH, found)
    assert detecteval.evaluate(TRUTH, found, box_format="xywh").summary["AP"] == pytest.approx(0.5)


def test_large_objects_do_not_pass_for_corners():
    boxes = [f"{100 + n} {90 + n} {300 + n} {400 + n}" for n in range(30)]
    images = {"patientId": [f"p{n}" for n in range(30)]}
    truth = images | {"BoxesString": boxes}
    found = images | {"PredictionString": [f"0.9 {box}" for box in boxes]}
    with pytest.raises(InputError, match="truth_box_format='xywh'"):
        detecteval.evaluate(truth, found)
    with pytest.raises(InputError, match=" box_format='xywh'"):
        detecteval.evaluate(truth, found, truth_box_format="xywh")
    perfect(truth, found, truth_box_format="xywh", box_format="xywh")
    perfect(images | {"bbox": boxes}, found, box_format="xywh")


def test_a_string_that_is_cut_short(tmp_path):
    found = write(tmp_path / "p.csv", "image,PredictionString\na,cat .9 1 2 3 4\nb,dog .9 1 2 3 4 dog .8 1\n")
    with pytest.raises(InputError, match=r"line 3.*6 fields"):
        detecteval.evaluate(TRUTH, found, pred_columns="image,class,score,x,y,w,h")


def test_a_string_of_thousands_of_boxes(tmp_path, either_kernel):
    found = write(tmp_path / "p.csv", "image,PredictionString\na," + "cat 0.5 100 200 30 40 " * 10_000)
    assert detecteval.evaluate(TRUTH, found).to_dict()["data"]["predictions"] == 10_000


def test_siim(tmp_path):
    boxes = [{"x": 10, "y": 20, "width": 30, "height": 40}]
    rows = [["id", "boxes", "label"], ["a", boxes, "opacity 1 10 20 40 60"], ["b", "", "none 1 0 0 1 1"]]
    found = {"id": ["a"], "PredictionString": ["opacity .9 10 20 30 40"]}
    perfect(write(tmp_path / "t.csv", as_csv(*rows)), found, box_format="xywh")


def test_rsna(tmp_path, either_kernel):
    truth = write(tmp_path / "t.csv", "patientId,x,y,width,height,Target\np,,,,,0\nq,264.0,152.0,213.0,379.0,1\n")
    found = write(tmp_path / "p.csv", "patientId,PredictionString\np,\nq,0.5 264 152 213 379\n")
    slices = write(tmp_path / "s.csv", "patientId,class\np,Normal\nq,Lung Opacity\n")
    assert perfect(truth, found, slices=slices).to_dict()["data"]["images"] == 2


@pytest.mark.parametrize("as_frame", [False, True])
def test_nih(as_frame, tmp_path, either_kernel):
    text = "Image Index,Finding Label,Bbox [x,y,w,h],,,\na.jpg,cat,10,20,30,40\nb.jpg,dog,50,10,20,30\n"
    truth = write(tmp_path / "t.csv", text)
    assert negatives(perfect(pd.read_csv(truth) if as_frame else truth, SCORED)) == 1


def test_four_corners_count_as_the_box_around_them():
    corners = dict(zip(["x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"], [25, 20, 40, 40, 25, 60, 10, 40], strict=True))
    truth = pd.DataFrame([{"image_id": 1, "category_id": 1} | corners])
    assert "turned-boxes" in codes(perfect(truth, FOUND[:1]))


FOUR = {"image": list("aabb"), "x": [0, 50, 0, 50], "y": [0] * 4, "w": [9] * 4, "h": [9] * 4}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"z1": [1, 5, 1, 5], "z2": [3, 8, 3, 8], "slice": [2, 6, 2, 6]}, ["solid-boxes"]),
        ({"z": [1, 5, 1, 5], "depth": [2, 3, 2, 3]}, ["solid-boxes"]),
        ({"z": [1, 5, 1, 5]}, ["images-merged"]),
        ({"z1": [0] * 4, "z2": [1] * 4}, []),
        ({"depth": [3, 3, 1, 1]}, []),
        ({"Angle": [0, 30, 0, 0]}, ["turned-boxes"]),
        ({"angle": [0, 0, None, 0]}, []),
        ({"tile_x": [0, 512, 0, 512], "tile_y": [0] * 4}, ["data-unused"]),
        ({"tile_x": [0, 48, 0, 48]}, []),
        ({"count": [1, 3, 1, 1]}, ["data-unused"]),
        ({"count": [2] * 4}, []),
        ({"n": [1, 2, 3, 4]}, []),
        ({"weights": ["best.pt"] * 4}, []),
    ],
)
@pytest.mark.parametrize("scored", [False, True])
def test_unused_columns(columns, expected, scored):
    found = FOUR | {"score": [0.9, 0.8, 0.7, 0.1]}
    result = perfect(FOUR, found | columns) if scored else perfect(FOUR | columns, found)
    assert [code for code in codes(result) if code != "one-label"] == expected

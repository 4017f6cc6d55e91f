"""What annotation tools and spreadsheets really export: splits, grouped shapes, markers and rival columns."""

import json

import openpyxl
import pandas as pd
import pytest
from scenes import codes
from two_boxes import BOXES, CSV, FOUND, ROWS, SCORED, TRUTH, negatives, perfect
from writers import write

import detecteval
from detecteval import InputError

VOC = (
    "<annotation><object><name>{}</name>"
    "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object></annotation>"
)
CORNERS = {"a": ("cat", 10, 20, 40, 60), "b": ("dog", 50, 10, 70, 40), "c": ("cat", 1, 1, 9, 9)}
SPLIT_OF = {"a": "Validation", "b": "Validation", "c": "Train"}


def voc_splits(root):
    for name, split in SPLIT_OF.items():
        write(root / split / f"{name}.xml", VOC.format(*CORNERS[name]))
    return root


def labelme_splits(root):
    for name, (label, *corners) in CORNERS.items():
        shape = {"label": label, "shape_type": "rectangle", "points": [corners[:2], corners[2:]]}
        write(root / SPLIT_OF[name] / f"{name}.json", json.dumps({"shapes": [shape]}))
    return root


def cvat_subsets(root):
    image = '<image name="{}.jpg" subset="{}"><box label="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/></image>'
    images = "".join(image.format(name, split, *CORNERS[name]) for name, split in SPLIT_OF.items())
    return write(root / "annotations.xml", f"<annotations>{images}</annotations>")


@pytest.mark.parametrize("export", [voc_splits, labelme_splits, cvat_subsets])
def test_splits_are_chosen_or_warned_of(export, tmp_path):
    truth = export(tmp_path)
    assert "splits-pooled" in codes(detecteval.evaluate(truth, SCORED))
    assert "splits-pooled" not in codes(perfect(truth, SCORED, split="val"))
    with pytest.raises(InputError, match=r"no split 'test'.*'Train'"):
        detecteval.evaluate(truth, SCORED, split="test")


@pytest.mark.parametrize("described", ["Train: Train.txt\nValidation: Validation.txt\n", ""])
def test_yolo_splits_in_capitals(described, tmp_path):
    for name, split in ("a", "Validation"), ("c", "Train"):
        write(tmp_path / f"set/labels/{split}/{name}.txt", "0 .5 .5 .2 .2\n")
        write(tmp_path / f"set/{split}.txt", f"data/images/{split}/{name}.jpg\n")
    write(tmp_path / "set/data.yaml", f"{described}names: [cat]\n")
    perfect(tmp_path / "set", write(tmp_path / "found/a.txt", "0 .5 .5 .2 .2 .9\n").parent)


@pytest.mark.parametrize(
    "shapes",
    [
        '<polygon label="cat" group_id="1" points="10,20;15,20;15,30"/>'
        '<mask label="cat" group_id="1" left="30" top="50" width="10" height="10"/>',
        '<box label="cat" group_id="1" xtl="10" ytl="20" xbr="40" ybr="60"/>'
        '<polygon label="cat" group_id="1" points="10,20;15,20;15,30"/>',
        '<ellipse label="cat" cx="25" cy="40" rx="15" ry="20"/>',
        '<ellipse label="cat" cx="25" cy="40" rx="20" ry="15" rotation="90"/>',
    ],
)
def test_cvat_shapes_count_as_the_box_around_them(shapes, tmp_path):
    truth = write(tmp_path / "t.xml", f'<annotations><image name="a.jpg">{shapes}</image></annotations>')
    assert perfect(truth, {key: values[:1] for key, values in SCORED.items()}).per_class.objects["cat"] == 1


@pytest.mark.parametrize("confidence", ["", " .8"])
def test_poses_with_a_point_outside_are_not_taken_for_polygons(confidence, tmp_path):
    points = [".79 .8", ".8 .81", ".81 .8", ".8 .79"]
    rows = [f"0 .8 .8 .1 .1 {' '.join(p + confidence for p in row)}" for row in (points, [*points[:3], ".9 .8"])]
    truth = write(tmp_path / "t/a.txt", f"{rows[0]}\n").parent
    write(truth / "b.txt", f"{rows[1]}\n")
    found = write(tmp_path / "p/a.txt", "0 .8 .8 .1 .1 .9\n").parent
    write(found / "b.txt", "0 .8 .8 .1 .1 .9\n")
    with pytest.raises(InputError, match="kpt_shape"):
        detecteval.evaluate(truth, found)
    names = write(tmp_path / "pose.yaml", f"names: [cat]\nkpt_shape: [4, {2 + bool(confidence)}]\n")
    perfect(truth, found, names=names)


def test_polygons_saved_without_confidence(tmp_path):
    with pytest.raises(InputError, match="save_conf"):
        detecteval.evaluate(TRUTH, write(tmp_path / "p/a.txt", "0 .1 .1 .4 .1 .4 .5 .1 .5\n").parent)


def test_an_empty_image_in_a_table_without_header(tmp_path):
    truth = write(tmp_path / "t.csv", CSV.partition("\n")[2] + "c.jpg,,,,,\n")
    assert negatives(perfect(truth, SCORED, truth_columns="image,class,x,y,w,h")) == 2


def test_predicted_columns_come_before_true_ones():
    assert "columns-ambiguous" not in codes(
        perfect(TRUTH, SCORED | {"class": ["dog"] * 2, "pred_label": ROWS["class"]})
    )


@pytest.mark.parametrize(
    ("code", "predictions", "groups"),
    [
        (None, {"category": ["pet", "pet"]}, {"patient": [1, 1], "study": [7, 8]}),
        ("columns-ambiguous", {}, {"group": ["case", "case"]}),
        ("group-names-alike", {}, {"patient": ["P 1", "p\xa01"]}),
        (None, {"label": ["CAT", "DOG"], "video": ["v", "w"]}, {"study": [7, 8]}),
    ],
)
def test_rival_columns_and_spellings(code, predictions, groups):
    result = perfect(
        TRUTH, SCORED | predictions, groups=pd.DataFrame({"image": ROWS["image"], "patient": [1, 2]} | groups)
    )
    assert {"columns-ambiguous", "group-names-alike", "images-merged"} & set(codes(result)) == {code} - {None}


def test_two_scores_that_rank_differently():
    assert "columns-ambiguous" in codes(perfect(TRUTH, SCORED | {"confidence": [0.1, 0.9]}))
    assert "columns-ambiguous" not in codes(perfect(TRUTH, SCORED | {"confidence": [90, 10]}))


def test_a_whole_number_is_one_group_however_written():
    assert perfect(TRUTH, FOUND, groups={"a": "1", "b": "1.0"}).to_dict()["data"]["groups"] == 1


@pytest.mark.parametrize("column", ["video", "path", "patient_id"])
def test_one_name_for_several_images(column):
    rows = ROWS | {"image": ["1.jpg", "1.jpg"], column: ["A", "B"]}
    assert "images-merged" in codes(detecteval.check(rows))


def test_numbers_that_are_both_ids_and_stems():
    truth = TRUTH | {"images": [{"id": 1, "file_name": "2.jpg"}, {"id": 2, "file_name": "1.jpg"}]}
    for options in {"only_images": "1"}, {"groups": {"1": "p", "2": "q"}}, {"slices": {"image": [1], "site": ["x"]}}:
        assert "image-numbers-ambiguous" in codes(detecteval.evaluate(truth, FOUND, **options))
    for options in {"only_images": "1.jpg"}, {"groups": {1: "p", 2: "q"}}:
        assert "image-numbers-ambiguous" not in codes(detecteval.evaluate(truth, FOUND, **options))


@pytest.mark.parametrize(
    ("name", "box"), [("No finding", [0, 0, 0, 0]), ("14", [0, 0, 1, 1]), ("__ignore__", BOXES[0])]
)
def test_a_marker_scored_as_a_class(name, box):
    truth = {key: [*values, more] for (key, values), more in zip(ROWS.items(), ("c.jpg", name, box), strict=True)}
    assert "marker-class" in codes(detecteval.evaluate(truth, SCORED))
    assert "marker-class" not in codes(perfect(truth, SCORED, only_classes="cat,dog"))


@pytest.mark.parametrize(("crowds", "warned"), [(1, False), (5, True)])
def test_a_class_of_nothing_but_crowds(crowds, warned):
    cat, dog = TRUTH["annotations"]
    truth = TRUTH | {"annotations": [cat, *[dog | {"iscrowd": 1}] * crowds]}
    assert ("only-crowds" in codes(detecteval.check(truth))) == warned


def test_an_unused_namesake_does_not_rename_a_class():
    result = perfect(TRUTH | {"categories": [{"id": 0, "name": "cat"}, *TRUTH["categories"]]}, FOUND)
    assert result.per_class.objects["cat"] == 1
    assert "class-names-repeated" not in codes(result)


@pytest.mark.parametrize("header", ["x,y,x2,y2", "x,y,xmax,ymax", "x,y,x1,y1"])
def test_corners_beside_the_size_of_the_image(header, tmp_path):
    rows = "a.jpg,cat,10,20,40,60,100,100\nb.jpg,dog,50,10,70,40,100,100\n"
    perfect(write(tmp_path / "t.csv", f"image,class,{header},width,height\n{rows}"), SCORED)


def test_a_column_of_splits():
    truth = {key: [*values, values[0]] for key, values in ROWS.items()}
    truth |= {"image": ["a.jpg", "b.jpg", "c.jpg"], "split": ["val", "val", "train"]}
    assert "splits-pooled" in codes(detecteval.check(truth))
    assert negatives(perfect(truth, SCORED, split="val")) == 1


def test_boxes_of_several_readers():
    assert "several-readers" in codes(detecteval.check(ROWS | {"image": ["a", "a"], "rad_id": ["R1", "R2"]}))
    assert "several-readers" not in codes(detecteval.check(ROWS | {"rad_id": ["R1", "R2"]}))


@pytest.mark.parametrize("columns", [None, "image,class,x,y,w,h"])
@pytest.mark.parametrize(
    ("row", "healthy"), [("c.jpg,No finding,,,,", 2), ("Total: 2 images,,,,,", 1), ("sum-003,,,,,", 2)]
)
def test_a_last_row_without_a_box(row, healthy, columns, tmp_path):
    result = perfect(write(tmp_path / "t.csv", CSV + row), SCORED, truth_columns=columns)
    assert (negatives(result), "rows-skipped" in codes(result)) == (healthy, healthy == 1)


def test_given_columns_without_a_class(tmp_path):
    truth = write(tmp_path / "t.csv", "patientId,x,y,width,height,Target\na,10,20,30,40,1\nb,,,,,0\n")
    result = perfect(truth, {"image": ["a"], "bbox": BOXES[:1], "score": [0.9]}, truth_columns="image,x,y,w,h,_")
    assert result.per_class.negatives["object"] == 1
    with pytest.raises(InputError, match="NaN"):
        detecteval.evaluate(ROWS, {"image": ["a", "b"], "bbox": [BOXES[0], [float("nan")] * 4], "score": [0.9, 0.1]})


def test_an_image_cell_merged_over_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ["image", "class", *"xywh"], ["a.jpg", "cat", *BOXES[0]], [None, "dog", *BOXES[1]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "t.xlsx")
    perfect(tmp_path / "t.xlsx", SCORED | {"image": ["a.jpg"] * 2})


def test_declared_classes_without_names_and_a_damaged_image(tmp_path):
    write(tmp_path / "labels/val/a.txt", "0 .5 .5 .2 .2\n")
    write(tmp_path / "images/val/a.jpg", "")
    found = write(tmp_path / "found/a.txt", "0 .5 .5 .2 .2 .9\n1 .5 .5 .2 .2 .1\n").parent
    result = perfect(write(tmp_path / "data.yaml", "val: images/val\nnc: 3\n"), found)
    assert (list(result.per_class.index), "unknown-classes" in codes(result)) == (["0", "1", "2"], False)
    assert "damaged image" in str(result.warnings)


def test_the_subject_comes_before_the_study():
    groups = pd.DataFrame({"image": ROWS["image"], "study_id": [1, 2], "subject_id": [7, 7]})
    assert perfect(TRUTH, FOUND, groups=groups).to_dict()["data"]["groups"] == 1


def test_a_patient_in_several_rows_of_scores():
    table = {"patient_id": [1, 1, 2, 2], "label": [1, 1, 0, 0], "score": [0.9, 0.4, 0.5, 0.1]}
    assert "cases-repeated" in codes(detecteval.classify(table))
    assert "cases-repeated" not in codes(detecteval.classify(table, group="patient_id"))


@pytest.mark.parametrize("names", ["pred_x pred_y pred_w pred_h", "pred_x0 pred_y0 pred_x1 pred_y1", "pred_bbox"])
def test_a_predicted_box_comes_before_the_true_one(names):
    true = dict(zip(["xmin", "ymin", "xmax", "ymax"], ([10, 50], [20, 10], [40, 70], [60, 40]), strict=True))
    astray = [[[80, 80, 90, 90]] * 2] if names == "pred_bbox" else [[80, 80], [80, 80], [90, 90], [90, 90]]
    found = (
        {key: SCORED[key] for key in ("image", "class", "score")} | true | dict(zip(names.split(), astray, strict=True))
    )
    assert detecteval.evaluate(TRUTH, found).summary["AP"] == 0


@pytest.mark.parametrize(
    "more", [{"pred_cls": [0, 1]}, {"pred_path": ["x", "y"]}, {"pred_name": ["x", "y"]}, {"pred_prob": ["[0, 1]"] * 2}]
)
def test_other_columns_that_start_with_pred(more):
    perfect(TRUTH, SCORED | more)


@pytest.mark.parametrize("more", [{"patient_id": ["7", ""]}, {"patient_id": ["7", "7.0"]}, {"confidence": [50, 50]}])
def test_harmless_columns_stay_quiet(more):
    rows = {"image": ["a.jpg"] * 2}
    assert not {"images-merged", "columns-ambiguous"} & set(codes(perfect(ROWS | rows, SCORED | rows | more)))


def test_a_stray_folder_is_no_split(tmp_path):
    write(tmp_path / "set/labels/a.txt", "0 .5 .5 .2 .2\n")
    write(tmp_path / "set/Test/notes.md", "")
    perfect(tmp_path / "set", write(tmp_path / "found/a.txt", "0 .5 .5 .2 .2 .9\n").parent)


def test_two_class_columns_that_cut_across_each_other():
    rows = {"image": ["a"] * 3, "bbox": [BOXES[0]] * 3, "class": ["cat", "cat", "dog"], "label": ["cat", "dog", "dog"]}
    assert "columns-ambiguous" in codes(detecteval.check(rows))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a normal .9 nan nan nan nan", "image,class,score,x,y,w,h"),
        ("image,x,y,w,h,score\na,1,1,5,5,.9\na,NaN,NaN,NaN,NaN,NaN", None),
    ],
)
def test_a_row_of_nan_is_no_marker(text, columns, tmp_path):
    with pytest.raises(InputError, match=r"(?i)nan"):
        detecteval.evaluate(TRUTH, write(tmp_path / "p.csv", text + "\n"), pred_columns=columns)


@pytest.mark.parametrize("real_in", ["the truth", "the predictions"])
def test_a_scored_row_of_a_real_class_is_no_marker(real_in):
    truth = SCORED | {"class": ["normal" if real_in == "the truth" else "cat", "dog"]}
    found = {"image": ["a.jpg", "b.jpg"], "class": ["dog" if real_in == "the truth" else "normal", "normal"]}
    with pytest.raises(InputError, match=r"(?i)nan"):
        detecteval.evaluate(truth, found | {"score": [0.9, 0.8]} | {side: [10, float("nan")] for side in "xywh"})


@pytest.mark.parametrize("marker", ["No finding,,,,,0.99", "normal,,,,,", ",,,,,0"])
def test_a_marker_among_predictions_may_have_a_score(marker, tmp_path):
    rows = f"image,class,x,y,w,h,score\na.jpg,cat,10,20,30,40,0.9\nb.jpg,{marker}\n"
    assert detecteval.evaluate(TRUTH, write(tmp_path / "p.csv", rows)).summary["AP"] == pytest.approx(1 / 2)


def test_a_named_marker_among_class_numbers(tmp_path):
    truth = write(tmp_path / "t.txt", "a,0,10,20,30,40\nb,1,50,10,20,30\nc,background,,,,\n")
    assert negatives(perfect(truth, SCORED, truth_columns="image,class,x,y,w,h", names=["cat", "dog"])) == 2


def test_a_record_that_is_merged_over_two_rows_counts_once(tmp_path):
    book = openpyxl.Workbook()
    for row in ["label", "score"], [1, 0.9], [None, None], [0, 0.1]:
        book.active.append(row)
    for column in "AB":
        book.active.merge_cells(f"{column}2:{column}3")
    book.save(tmp_path / "t.xlsx")
    assert detecteval.classify(tmp_path / "t.xlsx").summary["positives"] == 1

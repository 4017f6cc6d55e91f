"""Small inputs with one oddity each, and the one right answer."""

import json

import numpy as np
import pandas as pd
import pytest
from scenes import codes
from two_boxes import BOXES, COLUMNS, CORNERS, CSV, FOUND, ROWS, SCORED, TRUTH, negatives, perfect
from writers import write

import detecteval
from detecteval import InputError


def yolo_found(folder, first=0, second=1):
    write(folder / "a.txt", f"{first} .25 .4 .3 .4 .9\n")
    return write(folder / "b.txt", f"{second} .6 .25 .2 .3 .1\n").parent


def test_the_name_wins_over_the_id():
    texts = [r | {"image_id": i, "file_name": n} for r, i, n in zip(FOUND, "ba", "ab", strict=True)]
    twice = {name: values + values[:1] for name, values in ROWS.items()} | {"image_id": [1, 2, 9]}
    for sides in ((TRUTH, SCORED | {"image_id": [1, 1]}), (TRUTH, texts), (twice, twice | {"score": [0.9, 0.1, 0.5]})):
        assert "image-name-and-id-disagree" in codes(perfect(*sides))


@pytest.mark.parametrize("row", ["a.jpg,NaN,1,1,5,5", "NA,cat,1,1,5,5", "b.j,do,1"])
def test_a_broken_table_row_is_refused_or_skipped(tmp_path, row):
    truth = write(tmp_path / "t.csv", CSV + row)
    with pytest.raises(InputError, match="line 4"):
        detecteval.evaluate(truth, SCORED)
    assert negatives(perfect(truth, SCORED, skip_invalid=True)) == 1


def test_a_class_may_be_called_null():
    names = {"class": ["null", "none"]}
    assert set(perfect(ROWS | names, SCORED | names).to_dict()["classes"]) == {"null", "none"}


@pytest.mark.parametrize("spellings", [("1", "1.0"), ("a", "a.jpg"), ("d/a.jpg", "d\\a.jpg")])
def test_two_spellings_are_one_image(spellings):
    assert negatives(perfect(ROWS | {"image": spellings}, SCORED | {"image": spellings[:1] * 2})) == 0


def test_whole_numbers_join_however_written(tmp_path):
    perfect(ROWS | {"image": ["1", "2"]}, SCORED | {"image": ["1.0", "2.0"]})
    perfect(TRUTH, yolo_found(tmp_path / "p", f"{0:.18e}", f"{1:.18e}"))
    text = "image_id;class_id;x;y;w;h;score\n1,0;1,0;10;20;30;40;0,9\n2,0;2,0;50;10;20;30;0,1\n"
    perfect(TRUTH, write(tmp_path / "p.csv", text))


@pytest.mark.parametrize("categories", [[{"id": 1, "name": "1"}, {"id": 2, "name": "2"}], [{"id": 1}, {"id": 2}]])
def test_indices_take_the_classes_in_order(tmp_path, categories):
    truth, found = TRUTH | {"categories": categories}, yolo_found(tmp_path)
    assert "class-order-assumed" in codes(perfect(truth, found))
    perfect(truth, found, rename={0: 1, 1: 2})


def test_cvat_keeps_its_declared_order(tmp_path):
    text = "<annotations><meta><labels><label><name>dog</name></label><label><name>cat</name></label></labels></meta>"
    for image, name, *box, _ in CORNERS:
        corners = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*box)
        text += f'<image name="{image}" width="100" height="100"><box label="{name}" {corners}/></image>'
    perfect(write(tmp_path / "t.xml", text + "</annotations>"), yolo_found(tmp_path / "p", 1, 0))


@pytest.mark.parametrize(
    "row",
    [
        "nan .5 .5 .1 .1",
        "-1 .5 .5 .1 .1",
        "0 .1 .1 .3 .1 .3",
        "0 .5 .5 .1 0.",
        "0 .5 .5 .1 .1 1 .5 .5 .1 .1 0 .2 .2 .1 .1",
        "0 0.500000 0.500000 0.100000 0.1000001 0.300000 0.300000 0.100000 0.100000",
    ],
)
def test_a_broken_yolo_row_is_refused(tmp_path, row):
    write(tmp_path / "t/a.txt", "0 .25 .4 .3 .4\n" + row)
    with pytest.raises(InputError, match="line 2"):
        detecteval.check(tmp_path / "t")


def test_images_beside_the_annotations_count(tmp_path):
    for image, name, *box, _ in CORNERS:
        shapes = [{"label": name, "points": [box[:2], box[2:]], "shape_type": "rectangle"}]
        write(tmp_path / f"{image}.json", json.dumps({"imageData": "A" * 20000, "shapes": shapes}))
    for image in "abc":
        write(tmp_path / f"{image}.jpg", "")
    assert negatives(perfect(tmp_path, SCORED)) == 2
    (tmp_path / "a.jpg").unlink()
    assert "images-not-evaluated" in codes(perfect(tmp_path, SCORED))


def test_columns_apply_to_every_table(tmp_path):
    frame = pd.DataFrame(CORNERS, columns=["image", "class", "x", "y", "w", "h", "score"])
    frame.to_excel(tmp_path / "p.xlsx", index=False)
    titled = write(tmp_path / "p.csv", "Model run\n" + frame.to_csv(index=False))
    for given in (frame, pd.DataFrame(CORNERS), tmp_path / "p.xlsx", titled):
        perfect(TRUTH, given, pred_columns=COLUMNS)
    with pytest.raises(InputError, match="names 8"):
        detecteval.evaluate(TRUTH, frame, pred_columns="_," + COLUMNS)


def test_ordinary_tables_are_read(tmp_path):
    perfect(TRUTH, SCORED | {"class": [1, 2]})
    perfect(TRUTH, pd.DataFrame(CORNERS, columns=["image", "class", "x0", "y0", "x1", "y1", "score"]))
    perfect(TRUTH, pd.DataFrame(SCORED | {"bbox": [tuple(np.array(box, "f4")) for box in BOXES]}))
    assert negatives(perfect(write(tmp_path / "t.csv", CSV + "d.jpg,NA,NA,NA,NA,NA\n"), SCORED)) == 2
    assert "no-predictions" in codes(detecteval.evaluate(TRUTH, pd.DataFrame([])))
    text = "ImageID,LabelName,XMin,YMin,XMax,YMax,Score\na,cat,.1,.2,.4,.6,.9\nb,dog,.5,.1,.7,.4,.1\na,cat,0,0,inf,1,.1"
    perfect(TRUTH, write(tmp_path / "p.csv", text), skip_invalid=True)


def test_a_document_of_predictions_may_have_unlisted_classes():
    assert "unknown-classes" in codes(perfect(TRUTH, TRUTH | {"annotations": [*FOUND, FOUND[0] | {"category_id": 9}]}))
    lowered = TRUTH | {"annotations": [r | {"category_id": r["category_id"] - 1} for r in FOUND]}
    assert "class-offset" in codes(detecteval.evaluate(TRUTH, lowered))
    perfect(TRUTH, lowered, class_offset=1)


def test_a_suspicious_truth_is_named():
    corners = TRUTH | {"annotations": [record | {"bbox": [60, 60, 80, 80]} for record in FOUND]}
    found = [record | {"bbox": [60, 60, 20, 20]} for record in FOUND]
    messages = " ".join(warning["message"] for warning in detecteval.evaluate(corners, found).warnings)
    assert "The true boxes" in messages
    assert "truth_columns" not in messages
    assert "truth-has-scores" in codes(detecteval.check(SCORED))
    assert "class-names-alike" in codes(detecteval.check(ROWS | {"class": ["cat", "Cat"]}))
    areas = [FOUND[0] | {"area": area} for area in (0, 0, 1200)]
    assert "areas-zero" in codes(detecteval.check(TRUTH | {"annotations": areas}))


@pytest.mark.parametrize(("lowest", "count", "cut"), [(0.47, 7, False), (0.7, 4, True), (0.5, 5, True)])
def test_few_scores_must_be_high_to_look_cut(lowest, count, cut):
    found = [FOUND[0] | {"score": lowest + step / 100} for step in range(count)]
    assert ("scores-cut" in codes(detecteval.check(TRUTH, found))) == cut


def test_a_class_column_without_rows_is_used_or_named():
    percent = {"label": list("abab"), "a": [30, 10, 90, 10], "b": [10, 80, 5, 20], "c": [60, 10, 5, 70]}
    assert detecteval.classify(percent).summary["accuracy"] == 0.5
    assert "columns-unused" in codes(detecteval.classify(percent | {"c": [5, 1, 0, 7]}))


def test_classify_takes_or_refuses_odd_arguments():
    frame = pd.DataFrame({0: ["+1", "-1"], 1: [0.9, 0.1]})
    assert detecteval.classify(frame, label=0, score=1).summary["auc"] == 1
    assert detecteval.classify(np.array([[1], [0]]), [0.9, 0.1]).summary["auc"] == 1
    with pytest.raises(InputError, match="names one of its columns"):
        detecteval.classify(frame, label=0, score=1, group=[1, 2])
    with pytest.raises(InputError, match="differ in length"):
        detecteval.classify([0, 1], [[0.1], [0.2, 0.3]])


def test_classify_names_what_is_odd():
    assert "scores-all-equal" in codes(detecteval.classify([0, 1], [0.5, 0.5]))
    assert "positive-absent" in codes(detecteval.classify(["sick"] * 2, [0.1, 0.5], positive="sik"))
    assert "cut off" not in str(detecteval.classify([1, 1], [0.1, 0.5], at="youden").warnings)

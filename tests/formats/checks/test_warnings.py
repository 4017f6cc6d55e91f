import json
import re

import pytest
from scenes import codes, reference, summary_as_stats
from writers import NAMES, DataSet, coco_document, corners, write, yolo_folder

import detecteval

DATA = DataSet(1)
TRUTH, FOUND = coco_document(DATA, False), coco_document(DATA, True)["annotations"]
SIZES = {image["id"]: [image["width"], image["height"]] * 2 for image in TRUTH["images"]}


def changed(records, **changes):
    return [record | {key: change(record) for key, change in changes.items()} for record in records]


FAULTS = {
    "class-offset": (changed(FOUND, category_id=lambda r: r["category_id"] - 1), {"class_offset": 1}),
    "classes-mismatched": (
        changed(FOUND, category_id=lambda r: 5 - r["category_id"]),
        {"rename": dict(zip("4321", NAMES, strict=True))},
    ),
    "box-format": (changed(FOUND, bbox=lambda r: corners(r["bbox"])), {"box_format": "xyxy"}),
    "fractions-as-pixels": (
        changed(FOUND, bbox=lambda r: [v / s for v, s in zip(r["bbox"], SIZES[r["image_id"]], strict=True)]),
        {"box_format": "xywhn"},
    ),
    "axes-swapped": (changed(FOUND, bbox=lambda r: [r["bbox"][i] for i in (1, 0, 3, 2)]), {"box_format": "yxhw"}),
    "boxes-resized": (changed(FOUND, bbox=lambda r: [v / 8 for v in r["bbox"]]), {"pred_frame": "scale:0.125"}),
    "nothing-overlaps": (changed(FOUND, bbox=lambda r: [240, 240, 9, 9]), None),
    "boxes-outside-image": (changed(FOUND, bbox=lambda r: [v + 600 for v in r["bbox"]]), None),
    "scores-all-equal": (changed(FOUND, score=lambda r: 1), None),
    "scores-out-of-range": (changed(FOUND, score=lambda r: 100 * r["score"]), None),
    "scores-cut": ([r for r in FOUND if r["score"] >= 0.25], None),
    "images-without-predictions": ([r for r in FOUND if r["image_id"] < 30], None),
    "negative-boxes": ([*FOUND, FOUND[0] | {"bbox": [9, 9, -5, 5]}], None),
    "rows-repeated": (FOUND * 2, None),
    "unknown-classes": ([*FOUND, FOUND[0] | {"category_id": 99}], None),
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_suspicious_file_gives_the_literal_result_and_a_warning(code):
    predictions, remedy = FAULTS[code]
    result = detecteval.evaluate(TRUTH, predictions)
    assert code in codes(result)
    assert code in codes(detecteval.check(TRUTH, predictions))
    assert summary_as_stats(result.summary) == pytest.approx(reference(TRUTH, predictions).stats, abs=1e-12)
    if remedy:
        assert next(iter(remedy)) in str(result.warnings)
        mended = detecteval.evaluate(TRUTH, predictions, **remedy)
        assert summary_as_stats(mended.summary) == pytest.approx(reference(TRUTH, FOUND).stats, abs=1e-12)
        assert code not in codes(mended)


def test_other_warnings(tmp_path):
    assert "no-predictions" in codes(detecteval.check(TRUTH, []))
    assert "no-objects" in codes(detecteval.check(TRUTH | {"annotations": []}))
    assert "areas-zero" in codes(
        detecteval.check(TRUTH | {"annotations": changed(TRUTH["annotations"], area=lambda r: 0)})
    )
    assert "cap-discards-hits" in codes(detecteval.check(TRUTH, FOUND, max_dets=1))
    assert "pixels-as-fractions" in codes(detecteval.check(write(tmp_path / "a.txt", "0 120 80 40 40")))
    resized = coco_document(DATA, True) | {"images": changed(TRUTH["images"], width=lambda r: 640)}
    assert "image-sizes-disagree" in codes(detecteval.check(TRUTH, resized))


def test_score_in_the_second_column(tmp_path):
    folder, options = yolo_folder(DATA, True, tmp_path)
    for path in folder.iterdir():
        path.write_text(re.sub(r"(?m)^(\d) (.*) (\S+)$", r"\1 \3 \2", path.read_text()))
    assert (
        "pred_columns='class,score,cxn,cyn,wn,hn'" in detecteval.check(TRUTH, folder, **options).warnings[0]["message"]
    )


def test_file_numbers_used_as_ids():
    renumbered = {image["id"]: 13 - int(image["file_name"][:3]) for image in TRUTH["images"]}
    truth = TRUTH | {
        "images": changed(TRUTH["images"], id=lambda r: renumbered[r["id"]]),
        "annotations": changed(TRUTH["annotations"], image_id=lambda r: renumbered[r["image_id"]]),
    }
    assert "image-ids-are-stems" in codes(
        detecteval.check(truth, changed(FOUND, image_id=lambda r: 13 - renumbered[r["image_id"]]))
    )


def test_clean_data_is_quiet(examples):
    assert codes(detecteval.check(TRUTH, FOUND)) == []
    for checkpoint in examples.glob("waste/checkpoints/epoch*.json"):
        assert codes(detecteval.evaluate(examples / "waste/truth.json", checkpoint)) == []


@pytest.mark.parametrize("predictions", ["boxes", "boxes-with-false-alarms"])
def test_clean_public_data_is_quiet(public_data, predictions):
    assert (
        codes(detecteval.evaluate(public_data / "coco100/truth.json", public_data / f"coco100/{predictions}.json"))
        == []
    )


@pytest.mark.parametrize(
    "broken", [{"score": float("nan")}, {"bbox": [1, 2, float("inf"), 4]}, {"score": None}, {"bbox": "x"}]
)
def test_broken_rows_are_refused_or_skipped(tmp_path, broken):
    path = write(tmp_path / "found.json", json.dumps([*FOUND[:3], FOUND[0] | broken, *FOUND[3:]]))
    with pytest.raises(detecteval.InputError, match=r"found.json, record \[3\].*skip_invalid=True"):
        detecteval.evaluate(TRUTH, path)
    result = detecteval.evaluate(TRUTH, path, skip_invalid=True)
    assert codes(result)[0] == "rows-skipped"
    assert summary_as_stats(result.summary) == pytest.approx(reference(TRUTH, FOUND).stats, abs=1e-12)


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.txt", "0 .5 .5 .1 .1\n\n0 0.5 0.5", "line 3: 3 fields"),
        ("a.txt", "0 0.5 0.5 0.1 0.1\r\n0 0.5 0.5 -0.1 0.1", "line 2.*negative"),
        ("a.txt", "0 0.5 0.5 0.1 0.1\n0 0.5 nan 0.1 0.1", "line 2: 'nan'"),
        ("a.txt", "0.5 0.5 0.1 0.1 3", "class is 0.5"),
        ("a.csv", "image,class,x,y,w,h\na,b,1,2,3,4\na,b,1,2", "line 3.*truncated"),
        ("a.csv", "Title\nimage,class,x,y,w,h\na,b,1,2,3,4\n\na,b,1,2,,4", "line 5.*blank"),
        ("a.csv", "image,class,x,y,w,h\na,b,1,2,3,4\na,,1,2,3,4", "line 3.*class is blank"),
        ("a.csv", "image,class,x,y,w,h\na,b,1,5,2,3,4", "line 2.*quotes"),
        ("a.csv", 'image,class,x,y,w,h\na,b,"1,234",2,3,4', "thousands or decimals"),
        ("a.csv", "image,class,a,b,c,d\na,b,1,2,3,4", "`truth_columns`"),
        ("a.xml", "<annotation><object><name>a</name>", "truncated"),
        ("a.xml", "<annotation><object><name>a</name></object></annotation>", "object 1.*corners"),
        ("a.yaml", "val: [", "not valid YAML"),
        ("a.pkl", "x", "never loaded"),
    ],
)
def test_broken_files_are_refused_with_their_place(tmp_path, name, text, words):
    with pytest.raises(detecteval.InputError, match=f"{name}.*{words}"):
        detecteval.check(write(tmp_path / name, text))


def test_json_whose_images_say_their_split():
    images = [image | {"split": ["train", "test"][place % 2]} for place, image in enumerate(TRUTH["images"])]
    assert codes(detecteval.check(TRUTH | {"images": images})) == ["splits-pooled"]
    records = [{"image": name, "split": name, "labels": ["a"], "boxes": [[0, 0, 9, 9]]} for name in ("train", "val")]
    assert codes(detecteval.check(records)) == ["splits-pooled"]


def test_names_that_neither_side_needs():
    assert codes(detecteval.check(TRUTH, coco_document(DATA, True), names=NAMES)) == ["names-unused"]

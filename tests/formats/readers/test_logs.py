"""Logs in JSON Lines that lie among predictions."""

import json

import pytest
from scenes import codes
from two_boxes import FOUND, TRUTH, perfect
from writers import write

import detecteval
from detecteval import InputError
from detecteval.formats.readers.logs import logs_among

CAT, DOG = map(json.dumps, FOUND)
PREDICTIONS = {
    "labels": {"a.txt": "0 .25 .4 .3 .4 .9\n"},
    "json": {"part.json": f"[{CAT}]"},
    "lines": {"part.jsonl": CAT},
    "table": {"part.csv": "image,class,x,y,w,h,score\na.jpg,cat,10,20,30,40,.9\n"},
    "per image": {"a.json": '{"labels": ["cat"], "scores": [0.9], "boxes": [[10, 20, 40, 60]]}'},
}
LOGS = [
    '{"epoch": 1, "loss_bbox": 0.3, "bbox": {"AP": 0.4}, "predictions": 12, "score": NaN}\n',
    '{"image": "a.jpg", "ms": 12}\n{"image": "b.jp',
    "",
]


def folder_with(folder, files):
    for name, text in files.items():
        write(folder / name, text)
    return folder


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("kind", PREDICTIONS)
def test_logs_are_passed_over(kind, log, tmp_path):
    result = detecteval.evaluate(
        TRUTH, folder_with(tmp_path, PREDICTIONS[kind] | {"log.jsonl": log, "metrics.jsonl": log})
    )
    assert result.summary["AP"] == pytest.approx(1 / 2)
    assert "data-unused" not in codes(result)


def test_a_log_is_no_checkpoint(tmp_path):
    folder = folder_with(tmp_path, {"e0.jsonl": "", "e1.jsonl": CAT, "e2.json": f"[{DOG}]", "log.jsonl": LOGS[0]})
    assert list(detecteval.compare(TRUTH, folder, bootstrap=20).to_dict()["models"]) == ["e0", "e1", "e2"]


def test_a_log_beside_folders_is_no_checkpoint(tmp_path):
    labels = PREDICTIONS["labels"]["a.txt"]
    folder = folder_with(tmp_path, {"e1/a.txt": labels, "e2/a.txt": labels, "log.jsonl": LOGS[0]})
    assert list(detecteval.compare(TRUTH, folder, bootstrap=20).to_dict()["models"]) == ["e1", "e2"]


def test_boxes_are_read_under_any_name(tmp_path):
    perfect(TRUTH, folder_with(tmp_path, PREDICTIONS["json"] | {"log.jsonl": DOG}))


@pytest.mark.parametrize(
    "text",
    [
        DOG[:12],
        f"{DOG}\n{DOG[:12]}",
        "\0" * 50,
        '{"image_id": 2, "category_id": 2, "score": 0.1}',
        LOGS[0] * 200 + DOG,
        LOGS[0] + DOG[:-5],
    ],
    ids=["cut early", "cut late", "zeros", "no box", "after a log", "cut after a log"],
)
def test_a_damaged_part_is_refused(text, tmp_path):
    with pytest.raises(InputError, match=r"rest\.jsonl"):
        detecteval.evaluate(TRUTH, folder_with(tmp_path, PREDICTIONS["json"] | {"rest.jsonl": text}))


@pytest.mark.parametrize("key", ["keypoints", "segmentation", "masks"])
def test_lines_with_a_shape_are_no_log(key, tmp_path):
    folder = folder_with(tmp_path, {"part.jsonl": json.dumps({key: [1, 2, 2]}), "log.jsonl": LOGS[0]})
    assert logs_among(list(folder.iterdir())) == {folder / "log.jsonl"}


def test_empty_parts_alone_are_no_predictions(tmp_path):
    assert detecteval.evaluate(TRUTH, folder_with(tmp_path, {"0.jsonl": "", "1.jsonl": ""})).summary["AP"] == 0

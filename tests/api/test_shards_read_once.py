import json
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from writers import write

import detecteval
from detecteval.formats.loader import Loader

TRUTH = {"image": ["a", "b", "c"], "class": ["can", "jar", "can"], "bbox": [[0, 0, 9, 9]] * 3}
HEADER = "image,class,x,y,w,h,score\n"


@pytest.fixture
def parts(tmp_path):
    """Each of the three objects is found."""
    write(tmp_path / "parts/0.csv", HEADER + "a,can,0,0,9,9,0.9\nb,jar,0,0,9,9,0.1\n")
    write(tmp_path / "parts/1.csv", HEADER + "c,can,0,0,9,9,0.05\n")
    return tmp_path / "parts"


@pytest.fixture
def reads(monkeypatch, parts):
    """The files that were read. Right after its first reading, the first part is written anew."""
    read, paths = Loader.read, []

    def read_and_change(loader, given, *rest):
        source = read(loader, given, *rest)
        paths.append(given.name)
        write(parts / "0.csv", HEADER + "b,jar,50,50,9,9,0.1\na,can,0,0,9,9,0.9\n")
        return source

    monkeypatch.setattr(Loader, "read", read_and_change)
    return paths


@pytest.mark.parametrize("on_workers", [False, True])
def test_each_shard_is_read_once(parts, reads, on_workers, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with ThreadPoolExecutor(1) as pool:
        result = detecteval.evaluate(TRUTH, parts, executor=pool if on_workers else None)
    assert result.summary["AP"] == pytest.approx(1)
    assert reads == ["0.csv", "1.csv"]
    assert not list(scratch.iterdir())


def test_without_a_shared_scratch_folder_a_changed_shard_is_refused(parts, reads, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(detecteval.InputError, match=r"0\.csv: it changed"):
        detecteval.evaluate(TRUTH, parts)
    assert detecteval.evaluate(TRUTH, parts).summary["AP"] == pytest.approx(0.5)  # now it stays as it is


@pytest.mark.parametrize(
    ("iou_type", "key", "before", "after"),
    [
        ("segm", "segmentation", [[0, 0, 8, 0, 8, 8]], [[0, 0, 0, 8, 8, 8]]),
        ("segm", "segmentation", {"size": [8, 8], "counts": [0, 32, 32]}, {"size": [8, 8], "counts": [32, 32]}),
        ("keypoints", "keypoints", [0, 0, 2] + [8, 8, 2] * 16, [8, 8, 2] + [0, 0, 2] * 16),
        ("obb", "obb", [4, 4, 8, 2, 0.5], [4, 4, 8, 2, -0.5]),
        ("box3d", "box3d", [0, 0, 0, 8, 8, 8], [0, 0, 50, 8, 8, 58]),
    ],
)
def test_a_shard_whose_shapes_alone_changed_is_refused(iou_type, key, before, after, tmp_path, monkeypatch):
    record = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 8, 8], key: before}
    truth = {"images": [{"id": 1, "width": 8, "height": 8}], "categories": [{"id": 1}], "annotations": [record]}
    shard = write(tmp_path / "0.json", json.dumps([record | {"score": 0.9}]))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert detecteval.evaluate(truth, [shard], iou_type=iou_type).summary["AP"] == pytest.approx(1)

    read = Loader.read

    def read_and_change(*arguments):
        source = read(*arguments)
        write(shard, json.dumps([record | {key: after, "score": 0.9}]))
        return source

    monkeypatch.setattr(Loader, "read", read_and_change)
    with pytest.raises(detecteval.InputError, match=r"0\.json: it changed"):
        detecteval.evaluate(truth, [shard], iou_type=iou_type)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_shard_may_be_a_pipe(parts):
    content = (parts / "1.csv").read_text()
    os.mkfifo(pipe := parts.parent / "pipe.csv")
    threading.Thread(target=pipe.write_text, args=(content,), daemon=True).start()
    assert detecteval.evaluate(TRUTH, [parts / "0.csv", pipe]).summary["AP"] == pytest.approx(1)


def test_a_message_names_the_exact_place_in_a_shard(tmp_path):
    truth = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": []}
    records = [{"image_id": image, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 0.1} for image in (1, 7)]
    with pytest.raises(detecteval.InputError, match=r"0\.json, record \[1\]: the image 7"):
        detecteval.evaluate(truth, [write(tmp_path / "0.json", json.dumps(records))])


@pytest.mark.parametrize("name", ["2.pkl", "2.csv.part", "part-00002", "2.txt"])
def test_a_file_that_is_not_read_is_named(parts, name):
    for harmless in ("_SUCCESS", "run.log", "README.md"):
        write(parts / harmless, "done")
    assert "data-unused" not in str(detecteval.evaluate(TRUTH, parts).warnings)
    write(parts / name, "x")
    messages = {warning["code"]: warning["message"] for warning in detecteval.evaluate(TRUTH, parts).warnings}
    assert name in messages["data-unused"]


def test_a_pattern_may_lie_in_a_folder_with_brackets(parts):
    folder = parts.rename(parts.with_name("run [2]"))
    write(folder / "_SUCCESS", "")
    assert detecteval.evaluate(TRUTH, str(folder / "*")).summary["AP"] == pytest.approx(1)

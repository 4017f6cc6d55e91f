import json
import os
import subprocess
import sys

import pytest
from PIL import Image
from scenes import codes, reference, summary_as_stats
from writers import NAMES, WRITERS, DataSet, coco_document, write, write_labels, yolo_root

import detecteval
from detecteval.formats.source.image_files import image_size


def as_coco(data):
    return coco_document(data, False), coco_document(data, True)["annotations"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("truth_format", WRITERS)
def test_every_format_gives_the_same_result(truth_format, seed, tmp_path, monkeypatch):
    monkeypatch.setenv("DETECTEVAL_KERNELS", "numpy" if seed == 2 else "")
    data = DataSet(seed)
    expected = detecteval.evaluate(*as_coco(data))
    assert summary_as_stats(expected.summary) == pytest.approx(reference(*as_coco(data)).stats, abs=1e-12)
    truth, options = WRITERS[truth_format](data, False, tmp_path / "truth")
    for name in list(WRITERS)[seed::3]:  # over the seeds, every truth meets all predictions
        predictions, more = WRITERS[name](data, True, tmp_path / name)
        result = detecteval.evaluate(truth, predictions, **options | more)
        assert result.to_dict()["classes"] == expected.to_dict()["classes"], name
        assert codes(result) == codes(expected), name


@pytest.mark.parametrize("with_file_name", [False, True])
@pytest.mark.parametrize("first_class", [0, 1])
def test_ultralytics_predictions_json(tmp_path, first_class, with_file_name):
    data = DataSet(0)
    records = [
        {"image_id": int(stem), "category_id": label + first_class, "bbox": box, "score": score}
        | ({"file_name": f"{stem}.png"} if with_file_name else {})
        for stem, label, box, score in data.found
    ]
    files = yolo_root(data, False, tmp_path)[0] / "data.yaml", write(tmp_path / "predictions.json", json.dumps(records))
    assert ("class_offset=-1" in str(detecteval.evaluate(*files).warnings)) == bool(first_class)
    summary = detecteval.evaluate(*files, class_offset=-first_class).summary
    assert summary_as_stats(summary) == pytest.approx(reference(*as_coco(data)).stats)


def test_ultralytics_run_folder_and_nested_images(tmp_path):
    write(tmp_path / "truth/cam1/a.txt", "0 0.5 0.5 0.2 0.2")
    write(tmp_path / "truth/cam2/a.txt", "0 0.2 0.2 0.2 0.2")
    write(tmp_path / "run/labels/cam1_a.txt", "0 0.5 0.5 0.2 0.2 0.9")
    write(tmp_path / "run/args.yaml", "task: detect")
    record = detecteval.evaluate(tmp_path / "truth", tmp_path / "run").to_dict()
    assert (record["data"]["images"], record["classes"]["0"]["at_threshold"]["recall"]) == (2, 0.5)


def test_splits(tmp_path):
    root = yolo_root(DataSet(0), False, tmp_path / "yolo")[0]
    assert detecteval.check(root, split="train").summary["objects"] == 1
    with pytest.raises(detecteval.InputError, match="'train'"):
        detecteval.check(root, split="test")
    root = WRITERS["voc"](DataSet(0), False, tmp_path / "voc")[0]
    write(root / "ImageSets/Main/test.txt", "001\nbackground\n")
    assert dict(detecteval.check(root, split="test").summary) == {"images": 2, "objects": 8, "warnings": 0}


def test_an_image_called_test_is_not_a_list_of_images(tmp_path):
    write(tmp_path / "test.txt", "0 0.5 0.5 0.2 0.2\n")
    write(tmp_path / "train.txt", "images/test.jpg\n")
    write(tmp_path / "classes.txt", "cat\n")
    assert detecteval.check(tmp_path).to_dict()["classes"]["cat"]["objects"] == 1


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (40, 20)), (3, (40, 20)), (6, (20, 40)), (8, (20, 40))])
def test_image_sizes_respect_exif_rotation(tmp_path, suffix, orientation, size):
    exif = Image.Exif()
    exif[274] = orientation
    Image.new("RGB", (40, 20)).save(tmp_path / f"a.{suffix}", exif=exif)
    assert image_size(str(tmp_path / f"a.{suffix}")) == size


def test_only_an_images_header_is_read(tmp_path):
    Image.new("1", (30_000, 20_000)).save(tmp_path / "slide.png")
    (tmp_path / "slide.png").write_bytes((tmp_path / "slide.png").read_bytes()[:100])
    assert image_size(str(tmp_path / "slide.png")) == (30_000, 20_000)


def test_shapes_other_than_upright_boxes(tmp_path):
    shapes = (
        '<box label="a" xtl="10" ytl="20" xbr="50" ybr="40" rotation="90"/>'
        '<polygon label="a" points="1,2;9,4;5,8"/><points label="a" points="1,1"/>'
    )
    path = write(tmp_path / "a.xml", f'<annotations><image name="x.jpg">{shapes}</image></annotations>')
    found = {"image": ["x"] * 2, "class": ["a"] * 2, "bbox": [[20, 10, 20, 40], [1, 2, 8, 6]], "score": [0.1, 0.9]}
    result = detecteval.evaluate(path, found, iou=0.999)
    assert (result.summary["AP"], "shapes-skipped" in codes(result)) == (1, True)


def test_keypoint_rows_are_not_taken_for_polygons(tmp_path):
    write(tmp_path / "labels/val/a.txt", "0 0.8 0.8 0.1 0.1 0.8 0.8 2 0.78 0.81 2\n")
    with pytest.raises(detecteval.InputError, match="kpt_shape"):
        detecteval.check(tmp_path)
    write(tmp_path / "data.yaml", "val: images/val\nnames: [cat]\nkpt_shape: [2, 3]")
    write(tmp_path / "found/a.txt", "0 0.8 0.8 0.1 0.1 0.8 0.8 0.9 0.78 0.81 0.9 0.7\n")
    assert detecteval.evaluate(tmp_path, tmp_path / "found").summary["AP"] == pytest.approx(1)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp949"])
def test_names_survive_any_console(tmp_path, encoding):
    write_labels(DataSet(0), False, tmp_path)
    write(tmp_path / "classes.txt", "\n".join(NAMES))
    command = [sys.executable, "-m", "detecteval", "check", tmp_path]
    table, document = (
        subprocess.run(
            command + flags, capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}, check=True
        ).stdout
        for flags in ([], ["--json", "-"])
    )
    assert list(json.loads(document)["classes"]) == NAMES
    assert all(name in table.decode() for name in NAMES)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("고양이\n강아지", "cp949"),
        ("café\nBär", "cp1252"),
        ("塑料\n玻璃\n纸张", "gb18030"),
        ("кошка\nсобака", "cp1251"),
    ],
)
def test_legacy_encodings(tmp_path, names, encoding):
    write(tmp_path / "a.txt", "0 0.5 0.5 0.2 0.2")
    write(tmp_path / "classes.txt", names, encoding)
    assert "encoding-guessed" in codes(detecteval.check(tmp_path))
    options = {"encoding": encoding} if encoding == "cp1251" else {}
    assert list(detecteval.check(tmp_path, **options).to_dict()["classes"]) == names.split("\n")

"""VOC's and ImageNet's lists of images, turned objects, and results in one file per class."""

import gzip
import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from scenes import codes
from two_boxes import SCORED, TRUTH, counts, perfect
from writers import write

import detecteval
from detecteval import InputError

BOX = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>60</ymax></bndbox>"
KIT_COLUMNS = "image,score,xmin,ymin,xmax,ymax"


def annotate(path, shape=BOX):
    return write(path, f"<annotation><object><name>cat</name>{shape}</object></annotation>")


def root_with(folder, stems, **lists):
    for stem in stems:
        annotate(folder / f"Annotations/{stem}.xml")
    for split, text in lists.items():
        write(folder / f"ImageSets/Main/{split}.txt", text)
    return folder


@pytest.mark.parametrize(
    "line", ["{}", "{}  1", '"{}" -1', "{}.jpg", "{}.xml", "JPEGImages/{}.jpg", "C:\\voc\\JPEGImages\\{}.jpg"]
)
def test_the_lines_of_a_list(line, tmp_path):
    listed = "\n".join(line.format(name) for name in ("IMG (2)", "scan 1", "b"))
    root = root_with(tmp_path, ["IMG (2)", "scan 1", "b", "IMG", "scan"], val=listed)
    assert counts(root, split="val") == (3, 3)


def test_an_empty_image_is_not_the_first_word_of_its_name(tmp_path):
    root = root_with(tmp_path, ["a", "IMG", "scan"], val="a\nIMG (2)\nscan 2\n")
    for name in "a", "IMG (2)", "scan 2", "IMG", "scan":
        write(root / f"JPEGImages/{name}.jpg", "")
    assert counts(root, split="val") == (3, 1)


def test_lines_that_name_no_file(tmp_path):
    root = root_with(tmp_path, ["a"], val="a\nb\n", test="c\n")
    write(root / "JPEGImages/a.jpg", "")
    assert "images-assumed-empty" in codes(detecteval.check(root, split="val"))
    with pytest.raises(InputError, match="none of its lines"):
        detecteval.check(root, split="test")


def test_imagenets_tree(tmp_path):
    for stem in "DET/val/v1", "CLS-LOC/val/v1", "CLS-LOC/val/v2", "DET/train/n01/t1":
        annotate(tmp_path / f"Annotations/{stem}.xml")
    write(tmp_path / "ImageSets/DET/val.txt", "v1 1\nv2 2\n")
    write(tmp_path / "ImageSets/DET/train.txt", "n01/t1 1\n")
    assert (counts(tmp_path, split="val"), counts(tmp_path, split="train")) == ((2, 1), (1, 1))


def test_a_root_inside_the_kits_folder(tmp_path):
    root_with(tmp_path / "VOC2007", "ab", Validation="a\n")
    assert counts(tmp_path, split="val") == (1, 1)


@pytest.mark.parametrize(
    ("lists", "advice"),
    [
        ({"train": "a", "val": "b\nc", "trainval": "a\nb\nc", "test": ""}, ["split='val'."]),
        ({"trainval": "a\nb", "test": "c"}, ["split='test'."]),
        ({"train": "a", "val": "b", "test": "c"}, ["`split`."]),
        ({"train": "x", "val": "y", "test": "a\nb\nc"}, []),
        ({"train": "a\nb\nc", "val": "a\nb\nc"}, []),
        ({"default": "a\nb\nc"}, []),
    ],
)
def test_pooled_lists(lists, advice, tmp_path):
    warnings = detecteval.check(root_with(tmp_path, "abc", **lists)).to_dict()["warnings"]
    assert [warning["message"].split()[-1] for warning in warnings if warning["code"] == "splits-pooled"] == advice


def rotated(width, height, angle):
    return f"<robndbox><cx>25</cx><cy>40</cy><w>{width}</w><h>{height}</h><angle>{angle}</angle></robndbox>"


def attribute(degrees):
    return f"{BOX}<attributes><attribute><name>rotation</name><value>{degrees}</value></attribute></attributes>"


@pytest.mark.parametrize(
    ("shape", "warned"),
    [
        (rotated(30, 40, 0), False),
        (rotated(40, 30, math.pi / 2), False),
        (rotated(4290 / 119, 2080 / 119, math.atan2(12, 5)), True),  # 5w + 12h = 13 * 30, 12w + 5h = 13 * 40
        (
            "<robndbox><x0>25</x0><y0>20</y0><x1>40</x1><y1>40</y1><x2>25</x2><y2>60</y2><x3>10</x3><y3>40</y3></robndbox>",
            True,
        ),
        (attribute(0.0), False),
        (attribute(15.0), True),
    ],
)
def test_turned_objects(shape, warned, tmp_path):
    result = perfect(annotate(tmp_path / "a.xml", shape), {key: values[:1] for key, values in SCORED.items()})
    assert ("turned-boxes" in codes(result)) == warned


def test_a_crowd_among_cvats_attributes(tmp_path):
    annotate(tmp_path / "a.xml")
    annotate(tmp_path / "b.xml", attribute("True").replace("rotation", "is_crowd"))
    perfect(tmp_path, {key: values[:1] for key, values in SCORED.items()})  # a crowd cannot be missed


def results(folder, prefix):
    write(folder / f"{prefix}cat.txt", "a 0.9 10 20 40 60\nb 0.2 1 1 5 5\n")
    write(folder / f"{prefix}dog.txt", "b 0.8 50 10 70 40\n")
    write(folder / f"{prefix}potted_plant.txt", "")
    return folder


@pytest.mark.parametrize("prefix", ["comp4_det_test_", "Main/comp4_1f-9c_det_val_", "det_test_", "Task2_"])
@pytest.mark.parametrize("columns", [None, KIT_COLUMNS])
def test_one_file_per_class(prefix, columns, tmp_path):
    assert "unknown-classes" not in codes(perfect(TRUTH, results(tmp_path, prefix), pred_columns=columns))


def test_files_that_are_named_by_their_class_alone(tmp_path):
    perfect(TRUTH, results(tmp_path, ""), pred_columns=KIT_COLUMNS)


def test_parts_of_one_class_stay_one_class(tmp_path):
    write(tmp_path / "north.txt", "a 0.9 10 20 40 60\n")
    write(tmp_path / "south.txt", "b 0.8 50 10 70 40\n")
    perfect({key: SCORED[key] for key in ("image", "bbox")}, tmp_path, pred_columns=KIT_COLUMNS)


def test_a_packed_file_of_a_class_and_a_stray_one(tmp_path):
    plain = results(tmp_path, "comp4_det_test_") / "comp4_det_test_dog.txt"
    plain.with_suffix(".txt.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    write(tmp_path / "comp1_cls_test_cat.txt", "a 0.9\n")
    assert "data-unused" in codes(perfect(TRUTH, tmp_path))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("comp4_det_val_cat.txt", "", "several runs"),
        ("comp4_det_test_dog.txt", "b 0.8 50 10 70 40\nb 0.8 50 x 70 40\n", r"dog\.txt, line 2"),
    ],
)
def test_faults_among_the_files_of_classes(name, text, message, tmp_path):
    write(results(tmp_path, "comp4_det_test_") / name, text)
    with pytest.raises(InputError, match=message):
        detecteval.evaluate(TRUTH, tmp_path)


def test_upright_boxes_in_files_of_task_1_are_refused(tmp_path):
    with pytest.raises(InputError, match="DOTA"):
        detecteval.evaluate(TRUTH, results(tmp_path, "Task1_"))


@pytest.mark.parametrize("names", [("left", "right"), ("det_test_left", "det_test_right"), ("Task1_a", "Task1_b")])
def test_parts_that_share_an_image_stay_one_class(names, tmp_path):
    for name, box in zip(names, ("10 20 40 60", "50 10 70 40"), strict=True):
        write(tmp_path / f"truth/{name}.txt", f"a {box}\n")
        write(tmp_path / f"found/{name}.txt", f"a 0.9 {box}\n")
    columns = {"truth_columns": "image,xmin,ymin,xmax,ymax", "pred_columns": KIT_COLUMNS}
    assert list(perfect(tmp_path / "truth", tmp_path / "found", **columns).to_dict()["classes"]) == ["object"]


def test_files_of_classes_need_share_no_image(tmp_path):
    write(tmp_path / "cat.txt", "a 0.9 10 20 40 60\n")
    write(tmp_path / "dog.txt", "b 0.8 50 10 70 40\n")
    perfect(TRUTH, tmp_path, pred_columns=KIT_COLUMNS)


def test_the_kits_images_may_be_numbers(tmp_path):
    write(tmp_path / "comp4_det_test_cat.txt", "1 0.9 10 20 40 60\n")
    write(tmp_path / "comp4_det_test_dog.txt", "2 0.8 50 10 70 40\n")
    perfect(TRUTH, tmp_path)


@pytest.mark.parametrize(("prefix", "flags"), [("comp4_det_test_", []), ("", ["--pred-columns", KIT_COLUMNS])])
@pytest.mark.parametrize("is_expanded", [True, False])
def test_files_of_classes_as_a_pattern(cli, prefix, flags, is_expanded, tmp_path):
    truth = write(tmp_path / "truth.json", json.dumps(TRUTH))
    folder = results(tmp_path / "results", prefix)
    write(folder / "comp4_det_val_cat.log", "")
    given = sorted(folder.glob(f"{prefix}*.txt")) if is_expanded else [folder / f"{prefix}*.txt"]
    assert cli("evaluate", truth, *given, *flags, "--json", "-").json["summary"]["AP"] == pytest.approx(1)
    assert cli("check", truth, *given, *flags, "--json", "-").json["summary"]["predictions"] == 3


def test_a_pattern_picks_one_run_of_a_folder(tmp_path):
    results(tmp_path, "comp4_det_test_")
    write(tmp_path / "comp3_det_test_cat.txt", "a 0.9 10 20 40 60\n")
    patterns = {run: tmp_path / f"{run}_*.txt" for run in ("comp3", "comp4")}
    with ThreadPoolExecutor(1) as pool:
        models = detecteval.compare(TRUTH, patterns, bootstrap=20, executor=pool).to_dict()["models"]
    assert [models[run]["summary"]["AP"] for run in patterns] == pytest.approx([1 / 2, 1])


@pytest.mark.parametrize("line", ["a.jpg", "a.jpg 1", "a.jpg.xml"])
@pytest.mark.parametrize("has_images", [True, False])
def test_annotations_that_keep_the_suffix_of_their_image(line, has_images, tmp_path):
    root = root_with(tmp_path, ["a.jpg", "b.jpg"], val=line)
    if has_images:
        write(root / "JPEGImages/a.jpg", "")
    assert counts(root, split="val") == (1, 1)


@pytest.mark.parametrize(
    ("listed", "objects", "warning"),
    [
        ("a day\nshot night", 2, None),
        ("a day\nb c night", 2, None),
        ("a\nshot night", 2, "data-unused"),
        ("a\nshot 99", 1, "images-assumed-empty"),
        ("b c\nshot (2)", 1, "images-assumed-empty"),
        ("shot 1\nshot 99", 1, "images-assumed-empty"),
        ("a 1\nshot 99 1", 1, "images-assumed-empty"),
    ],
)
def test_what_follows_a_name_is_judged_by_the_whole_list(listed, objects, warning, tmp_path):
    result = detecteval.check(root_with(tmp_path, ["a", "b c", "shot", "shot 1"], val=listed), split="val")
    assert (result.summary["images"], result.summary["objects"]) == (2, objects)
    assert codes(result) == ([warning] if warning else [])


def test_any_count_of_numbers_may_follow_where_no_name_has_spaces(tmp_path):
    assert counts(root_with(tmp_path, "abcd", val="a 1\nb 1 7\nc 2"), split="val") == (3, 3)

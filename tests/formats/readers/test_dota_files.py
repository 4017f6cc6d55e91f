"""DOTA's label files, data sets and results. All data is constructed."""

import gzip

import pytest
from PIL import Image
from scenes import codes
from turned_writers import TurnedScene, dota
from two_boxes import counts
from writers import write

import detecteval
from detecteval import InputError
from detecteval.formats.readers.registry import detect_format

RISING = "10 80 80 10 90 20 20 90"
FALLING = "20 10 90 80 80 90 10 20"  # it crosses the other, and has the same upright box
HEADER = "imagesource:GoogleEarth\ngsd:0.146\n"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(files):
        for name, text in files.items():
            write(tmp_path / name, text)
            if name.endswith(".png"):
                Image.new("1", (100, 100)).save(name)

    written({"truth/a.txt": f"{RISING} ship 0\n", "found/Task1_ship.txt": f"a 0.9 {RISING}\n"})
    return written


def ap(truth="truth", found="found", **options):
    return detecteval.evaluate(truth, found, iou_type="obb", **options).summary["AP"]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}{RISING} ship 0\r\n\r\n",
        f"{HEADER}{RISING} ship 0\n".replace("\n", "\r"),
        f"\ufeff{HEADER}{RISING} ship",
        f"'imagesource':GF\n'gsd':null\n{RISING} ship 0 \n",
        f"{RISING} ship 0".replace(" ", "\t"),
        f"{RISING} ship 0".replace(" ", ", "),
        f"x1 y1 x2 y2 x3 y3 x4 y4 category difficult\n# a note\n{RISING} ship 0",
        "10.0 8e1 80.00 10 90 20 20 90.0 ship 0.0",
    ],
)
def test_labels_as_they_are_saved(text, tree, either_kernel):
    tree({"truth/a.txt": text, "truth/README.txt": "Drawn in 2020."})
    assert ap() == ap("truth/a.txt", "found/Task1_ship.txt") == pytest.approx(1)


@pytest.mark.parametrize(("flag", "expected"), [("0", 6 / 11), ("", 6 / 11), ("1", 1), ("2", 1), ("tr", 1)])
def test_any_flag_but_0_is_difficult(flag, expected, tree, either_kernel):
    tree({"truth/b.txt": f"{RISING} ship {flag}"})
    assert ap(protocol="dota") == pytest.approx(expected)


def test_files_without_rows_are_empty_images(tree):
    tree({"truth/0.txt": "", "truth/1.txt": HEADER, "truth/test.txt": HEADER})
    assert counts("truth") == (4, 1)


def test_without_the_shape_they_are_upright_boxes_with_a_warning(tree):
    tree({"found/Task1_ship.txt": f"a 0.9 {FALLING}"})
    upright = detecteval.evaluate("truth", "found")
    assert upright.summary["AP"] == pytest.approx(1)
    assert "turned-boxes" in codes(upright)
    turned = detecteval.evaluate("truth", "found", iou_type="obb")
    assert turned.summary["AP"] == 0
    assert "turned-boxes" not in codes(turned)
    tree({"truth/a.txt": "0 0 9 0 9 9 0 9 ship 0"})
    assert "turned-boxes" not in codes(detecteval.check("truth"))


@pytest.mark.parametrize("labels", ["labelTxt", "labelTxt-v1.5/DOTA-v1.5_val", "annfiles", "labels", "valid/labelTxt"])
def test_a_root_has_its_images(labels, tree):
    images = "valid/images" if "valid" in labels else "images"
    tree({f"set/{labels}/a.txt": f"{RISING} ship 0", f"set/{images}/a.png": "", f"set/{images}/b.png": ""})
    tree({"set/data.yaml": "val: valid/images\nnames: [ship]", "rows/a.txt": "0 .1 .8 .8 .1 .9 .2 .2 .9 0.5"})
    assert counts("set") == (2, 1)
    assert ap("set", "rows", names=["ship"]) == pytest.approx(1)


@pytest.mark.parametrize("layout", ["{}/labelTxt", "labelTxt/{}", "{}"])
def test_splits(layout, tree):
    tree({f"set/{layout.format('val')}/a.txt": f"{RISING} ship 0"})
    tree({f"set/{layout.format('train')}/b.txt": f"{RISING} ship 0\n" * 2})
    assert (counts("set"), counts("set", split="train")) == ((1, 1), (1, 2))
    for truth in "set", "truth", "truth/a.txt":
        with pytest.raises(InputError, match="split"):
            counts(truth, split="test")


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (("labelTxt-v1.0", "labelTxt-v1.5"), "several folders of labels"),
        (("labelTxt-v1.5/val_obb", "labelTxt-v1.5/val_hbb"), "several files for the image a"),
    ],
)
def test_two_sets_of_labels_are_refused(folders, message, tree):
    tree({f"set/{folder}/a.txt": f"{RISING} ship 0" for folder in folders})
    with pytest.raises(InputError, match=message):
        counts("set")


def test_numbered_classes_need_the_header_the_folder_or_the_format(tree):
    row = f"{RISING} 0 0"
    tree({"headed/a.txt": HEADER + row, "set/labelTxt/a.txt": row, "bare/a.txt": row})
    for truth, options in ("headed", {}), ("set", {}), ("set/labelTxt", {}), ("bare", {"truth_format": "dota"}):
        assert ap(truth, names=["ship"], **options) == pytest.approx(1)
    with pytest.raises(InputError, match="dota"):
        ap("bare")


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "0 .1 .8 .8 .1 .9 .2 .2 .9"},
        {"a.txt": "0 .1 .8 .8 .1 .9 .2 .2 9e-1 0.5 17"},
        {"a.txt": "0 .1 .8 .8 .1 .9 .2 .2 x"},
        {"Task1_a.txt": "0 0.1 0.8 0.8 0.1 0.9 0.2 0.2 0.9 0.5"},
        {"Task2_ship.txt": "a 0.9 10 10 90 90"},
        {"comp4_det_test_ship.txt": "a 0.9 10 10 90 90"},
        {"labelTxt/a.txt": "0 .5 .5 .2 .2"},
        {"labels/train_original/a.txt": f"{RISING} ship 0", "labels/val/a.txt": "0 .5 .5 .2 .2"},
        {"labelTxt/a.txt": f"{RISING} ship 0", "labels/a.txt": "0 .5 .5 .2 .2"},
    ],
)
def test_other_text_is_not_taken_for_it(files, tmp_path):
    for name, text in files.items():
        write(tmp_path / name, text)
    assert detect_format(tmp_path) == "yolo"


def test_named_columns_are_read_as_named(tree):
    tree({"truth/a.txt": "10 10 90 10 90 90 10 90 ship 0"})
    result = detecteval.check("truth", truth_columns="xmin,ymin,_,_,xmax,ymax,_,_,class,difficult")
    assert result.summary["objects"] == 1


@pytest.mark.parametrize(
    "files",
    [
        {"Task1_car.txt": "", "Task1_ship.txt": f"a.png\t0.9\t{RISING}\r\n"},
        {"task1_ship.txt": f"a 0.9 {RISING}".replace(" ", ",")},
        {"ship.txt": f"a 0.9 {RISING}"},
        {"a.txt": f"ship 0.9 {RISING}"},
        {"a.txt": f"{RISING} ship 0.9"},
        {"a.txt": f"{RISING} ship 1.0"},
        {"a.txt": f"{RISING} ship 0 0.9\n{FALLING} ship 0.3 0"},
    ],
)
def test_results_as_they_are_saved(files, tree, either_kernel):
    tree({f"run/{name}": text for name, text in files.items()})
    assert ap(found="run") == ap(found="run/*.txt") == ap(found="run/*.txt", pred_format="dota") == pytest.approx(1)


def test_results_may_be_empty_packed_or_beside_others(tree, tmp_path):
    tree({"none/Task1_ship.txt": "", "found/Task2_ship.txt": "a 0.9 1 1 5 5"})
    assert ap(found="none") == ap(found="none/Task1_ship.txt") == 0
    assert "data-unused" in codes(detecteval.evaluate("truth", "found", iou_type="obb"))
    (tmp_path / "Task1_ship.txt.gz").write_bytes(gzip.compress(f"a 0.9 {RISING}".encode()))
    assert ap(found="Task1_ship.txt.gz") == pytest.approx(1)


def test_results_may_name_images_by_id(tree):
    tree({"found/Task1_ship.txt": "7 0.9 10 10 30 10 30 20 10 20"})
    truth = {
        "images": [{"id": 7, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": "ship"}],
        "annotations": [{"image_id": 7, "category_id": 1, "obb": [20, 15, 20, 10, 0]}],
    }
    assert ap(truth) == pytest.approx(1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"truth/b.txt": f"{HEADER}10 80 80 10 90 20 20 ship 0"}, r"b\.txt, line 3: 'ship' is not a finite number"),
        ({"truth/b.txt": f"{HEADER}{RISING}"}, "line 3: 8 fields"),
        ({"truth/b.txt": f"{RISING} ship 0 {RISING} ship 0"}, "20 fields"),
        ({"truth/b.txt": f"{HEADER}\n10 10 90 90 90 10 10 90 ship 0"}, r"b\.txt, line 4: .* crosses itself"),
        ({"truth/a.txt": f"{RISING} ship 0.87"}, "looks like a score"),
        ({"truth/a.txt": f"ship 0.9 {RISING}"}, "these are results"),
        ({"found/Task1_car.txt": f"a 0.9 {RISING}\na {RISING}"}, r"car\.txt, line 2: 9 fields"),
        ({"found/Task1_car.txt": f"a nan {RISING}"}, r"car\.txt, line 1"),
        ({"found/other/Task1_ship.txt": ""}, "several runs"),
    ],
)
def test_faults_are_named_with_their_place(files, message, tree, either_kernel):
    tree(files)
    with pytest.raises(InputError, match=message):
        ap()


def test_predictions_of_uncertain_meaning_are_refused(tree):
    tree({"run/boat.txt": f"a 0.9 {RISING}"})
    with pytest.raises(InputError, match="classes or for images"):
        ap(found="run")
    with pytest.raises(InputError, match="no score"):
        ap(found="truth")


def test_a_broken_row_can_be_skipped(tree):
    tree({"truth/b.txt": "1 2 3", "found/Task1_car.txt": f"a 0.9 1 2 3\na 0.1 {FALLING}"})
    assert ap(skip_invalid=True) == pytest.approx(1)


def test_compare_takes_folders_of_results(cli, tmp_path):
    truth = dota(TurnedScene(0), False, tmp_path / "truth")
    runs = [dota(TurnedScene(seed), True, tmp_path / f"runs/epoch{seed}") for seed in (0, 1)]
    expected = [ap(truth, run, protocol="dota") for run in runs]
    for given in runs, [tmp_path / "runs"], [run / "Task1_*.txt" for run in runs]:
        models = cli("compare", truth, *given, "--protocol", "dota", "--json", "-").json["models"]
        assert [model["summary"]["AP"] for model in models.values()] == expected
    files = sorted(runs[0].iterdir())
    assert cli("evaluate", truth, *files, "--protocol", "dota", "--json", "-").json["summary"]["AP"] == expected[0]

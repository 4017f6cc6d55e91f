"""The trees, lists and rows that Ultralytics, Darknet and their exporters write."""

import gzip
import math
from pathlib import Path

import pydicom
import pytest
from PIL import Image
from scenes import codes
from two_boxes import counts, perfect
from writers import write

import detecteval
from detecteval import InputError
from detecteval.formats.source.image_files import image_size

LEFT = "0 0.3 0.3 0.2 0.2"
RIGHT = "0 0.7 0.7 0.2 0.2"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tree(files):
    """None stands for an image."""
    for name, text in files.items():
        path = write(Path(name), f"{text}\n")
        if text is None:
            Image.new("L", (100, 100)).save(path)


def warnings_of(result, code):
    return [warning for warning in result.to_dict()["warnings"] if warning["code"] == code]


@pytest.mark.parametrize(
    ("settings", "stated", "root"),
    [
        ("cfg/sets/pets.yaml", "data/pets", "data/pets"),
        ("cfg/sets/pets.yaml", "data\\pets", "data/pets"),
        ("cfg/sets/pets.yaml", "pets", "datasets/pets"),
        ("project/pets.yaml", "pets", "project/datasets/pets"),
        ("project/pets.yaml", "/content/gone", "project"),
        ("project/pets.yaml", ".", "project"),
    ],
)
def test_where_path_leads(settings, stated, root):
    tree({settings: f"path: {stated}\nval: images/val", f"{root}/images/val/a.jpg": None})
    tree({f"{root}/labels/val/a.txt": LEFT, "found/a.txt": f"{LEFT} .9"})
    assert "data-unused" not in codes(perfect(settings, "found"))


def test_path_comes_before_the_files_own_folder_and_the_rival_is_named():
    tree({"cfg/pets.yaml": "path: pets\nval: images/val", "found/a.txt": f"{LEFT} .9"})
    tree({"datasets/pets/labels/val/a.txt": LEFT, "cfg/labels/val/a.txt": RIGHT})
    assert "data-unused" in codes(perfect("cfg/pets.yaml", "found"))


@pytest.mark.parametrize(
    ("images", "labels"),
    [("images/val", "labels/val"), ("VOC2007/JPEGImages", "VOC2007/labels"), ("obj", "obj"), ("images", "images")],
)
@pytest.mark.parametrize("truth", ["set/folder.yaml", "set/list.yaml", "set/each.yaml", "set/obj.data", "set/val.txt"])
def test_one_rule_leads_from_images_to_labels(truth, images, labels):
    tree({f"set/{images}/a.jpg": None, f"set/{images}/empty.jpg": None, f"set/{labels}/a.txt": LEFT})
    tree(
        {
            "set/labels/32_0.png": None,  # Darknet keeps its letters there
            "set/folder.yaml": f"val: {images}",
            "set/list.yaml": "val: val.txt",
            "set/each.yaml": f"val: [{images}/a.jpg, {images}/empty.jpg]",
            "set/obj.data": "valid = data/val.txt",
            "set/val.txt": f"./{images}/a.jpg\n./{images}/empty.jpg",
        }
    )
    assert counts(truth) == (2, 1)


@pytest.mark.parametrize("truth", ["data.yaml", "val"])
@pytest.mark.parametrize("found", ["{}_images_1", "{}/1", "{}/labels/1"])
def test_sites_that_share_file_names(truth, found):
    tree({"data.yaml": "val: val", "val/south/images/2.jpg": None})
    for site, row in ("north", LEFT), ("south", RIGHT):
        tree({f"val/{site}/images/1.jpg": None, f"val/{site}/labels/1.txt": row})
        tree({f"found/{found.format(site)}.txt": f"{row} .9"})
    perfect(truth, "found")
    assert counts(truth) == (3, 2)


@pytest.mark.parametrize("found", ["cam1_a cam2_b", "a b"])
def test_a_list_over_several_folders(found):
    tree({"data.yaml": "val: val.txt", "val.txt": "./images/cam1/a.jpg\n./images/cam2/b.jpg"})
    tree({"labels/cam1/a.txt": LEFT, "labels/cam2/b.txt": RIGHT})
    tree({f"found/{name}.txt": f"{row} .9" for name, row in zip(found.split(), (LEFT, RIGHT), strict=True)})
    perfect("data.yaml", "found")


def test_a_listed_folder_that_is_missing_is_named():
    tree({"val.txt": "images/cam1/a.jpg\nimages/cam2/b.jpg", "labels/cam1/a.txt": LEFT})
    assert "images/cam2" in warnings_of(detecteval.check("val.txt"), "images-assumed-empty")[0]["message"]


def test_lines_of_a_list_that_are_no_images():
    tree({"val.txt": "obj/a.jpg\nobj/a.txt\nobj/Thumbs.db", "obj/a.txt": LEFT})
    assert counts("val.txt") == (1, 1)
    assert "data-unused" in codes(detecteval.check("val.txt"))


def test_packed_labels_of_a_list():
    tree({"val.txt": "obj/a.jpg\nobj/b.jpg", "obj/a.txt": LEFT})
    Path("obj/b.txt.gz").write_bytes(gzip.compress(RIGHT.encode()))
    assert counts("val.txt") == (2, 2)


@pytest.mark.parametrize("listing", ["images", "trainval", "val2017", "autosplit_val", "file_list"])
def test_a_list_of_images_among_the_labels(listing):
    tree({f"set/{listing}.txt": "data/a.jpg", "set/data/a.jpg": None, "set/data/a.txt": LEFT})
    assert counts("set") == (1, 1)


def test_darknet_paths_start_from_its_own_folder():
    tree({"darknet/cfg/pets.data": "valid = data/val.txt\nnames = data/pets.names", "darknet/data/pets.names": "cat"})
    tree({"darknet/data/val.txt": "data/obj/a.jpg", "darknet/data/obj/a.txt": LEFT})
    assert detecteval.check("darknet/cfg/pets.data").to_dict()["classes"]["cat"]["objects"] == 1


def two_lists():
    tree({"set/train.txt": "data/t/a.jpg", "set/t/a.txt": f"{LEFT}\n{RIGHT}"})
    tree({"set/test.txt": "data/u/b.jpg", "set/u/b.txt": LEFT})


@pytest.mark.parametrize("second", ["test = data/test.txt", "valid = data/gone.txt"])
def test_darknet_never_falls_back_on_the_training_images(second):
    two_lists()
    tree({"set/obj.data": f"train = data/train.txt\n{second}"})
    with pytest.raises(InputError, match="split"):
        detecteval.check("set")
    assert counts("set", split="train") == (1, 2)


def test_lists_of_splits_without_settings():
    two_lists()
    assert "split='test'" in warnings_of(detecteval.check("set"), "splits-pooled")[0]["message"]
    assert counts("set", split="test") == (1, 1)


@pytest.mark.parametrize(
    ("shape", "settings"),
    [(LEFT, ""), ("0 .2 .2 .4 .2 .4 .4 .3 .4 .2 .4", ""), (f"{LEFT} .3 .3 .9 .31 .31 .8", "kpt_shape: [2, 3]")],
)
@pytest.mark.parametrize("track", [1, 27])
def test_a_tracks_id_is_not_the_score(shape, settings, track):
    tree({"data.yaml": f"val: images/val\n{settings}", "labels/val/a.txt": LEFT})
    tree({"found/a.txt": f"{shape} 0.25 {track}\n{RIGHT} 0.5"})
    assert detecteval.evaluate("data.yaml", "found").summary["AP"] == pytest.approx(0.5)  # the miss ranks first


def turned_row(degrees):
    """A rectangle of 200 by 60 pixels in an image of 640 by 480."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = (-100, -30), (100, -30), (100, 30), (-100, 30)
    return "0 " + " ".join(
        f"{0.5 + (x * cos - y * sin) / 640:.6f} {0.5 + (x * sin + y * cos) / 480:.6f}" for x, y in corners
    )


@pytest.mark.parametrize(
    ("rows", "warned"),
    [
        ([turned_row(30), turned_row(0), turned_row(115)], True),
        (["0 0.300000 0.196000 0.500000 -0.004000 0.700000 0.196000 0.500000 0.396000"], True),
        (["0 .300 .200 .500 .100 .610 .290 .395 .400"], True),  # drawn by hand, as DOTA's are
        ([turned_row(0), turned_row(90)], False),
        ([turned_row(30), "0 .1 .1 .4 .1 .3 .5"], False),
        (["0 .1 .2 .5 .1 .6 .5 .3 .4"], False),
        (["0 .1 .1 .4 .1 .6 .5 .3 .5"], False),
    ],
)
def test_turned_boxes_are_told_from_polygons(rows, warned):
    tree({"set/a.txt": "\n".join(rows), "set/a.png": None, "found/a.txt": "\n".join(f"{row} .9" for row in rows)})
    assert ("turned-boxes" in codes(perfect("set", "found"))) == warned
    assert "turned-boxes" not in codes(detecteval.evaluate("set", "found", iou_type="segm"))


def test_a_link_to_itself_is_no_crash():
    tree({"set/a.txt": LEFT})
    Path("set/loop").symlink_to("loop")
    assert counts("set") == (1, 1)
    Path("set/b.txt").symlink_to("b.txt")
    with pytest.raises(InputError, match=r"b\.txt"):
        detecteval.check("set")


@pytest.mark.parametrize("marked", [True, False])
def test_the_size_of_a_dicom_image(marked):
    header = pydicom.Dataset()
    header.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    header.SOPInstanceUID = "2.25.1"
    header.Rows = 300
    header.Columns = 400
    header.save_as("a.dcm", implicit_vr=True, enforce_file_format=marked)
    assert image_size("a.dcm") == (400, 300)
    whole = Path("a.dcm").read_bytes()
    for length in range(0, len(whole), 3):
        Path("a.dcm").write_bytes(whole[:length])
        assert all(map(math.isnan, image_size("a.dcm")))


def test_settings_without_any_split():
    tree({"data.yaml": "names: [cat]"})
    with pytest.raises(InputError, match="val: images/val"):
        detecteval.check("data.yaml")


@pytest.mark.parametrize("truth", ["set/val.txt", "set/list.yaml", "set/folder.yaml", "root"])
def test_each_image_finds_its_own_labels(truth):
    root = Path(truth).parts[0]
    tree({f"{root}/images/val/{name}.jpg": None for name in "abc"})
    tree({f"{root}/labels/val/a.txt": LEFT, f"{root}/images/val/b.txt": RIGHT})
    tree({f"{root}/images/val/a.txt": f"{LEFT}\n{RIGHT}", f"{root}/images/val/c.txt": "a photo of nothing"})
    tree({"set/list.yaml": "val: val.txt", "set/folder.yaml": "val: images/val"})
    tree({"set/val.txt": "images/val/a.jpg\nimages/val/b.jpg"})
    assert counts(truth)[1] == 2


@pytest.mark.parametrize("name", ["Task1_frame0", "Task2_cat", "det_test_image", "comp4_det_test_cat"])
@pytest.mark.parametrize("is_annotated", [True, False])
def test_an_image_may_be_named_like_a_file_of_one_class(name, is_annotated):
    tree({"truth/a.txt": LEFT, "found/a.txt": f"{LEFT} .5", f"found/{name}.txt": f"{RIGHT} .9"})
    if is_annotated:
        tree({f"truth/{name}.txt": RIGHT})
    assert detecteval.evaluate("truth", "found", names=["cat"]).summary["AP"] == pytest.approx(
        1 if is_annotated else 0.5
    )

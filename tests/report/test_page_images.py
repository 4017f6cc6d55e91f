"""The image files in the page and in `plot_image`. The images are constructed."""

import base64
import io
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import detecteval
from detecteval.report.pictures import open_picture

IMAGES = 12
EXIF_ORIENTATION = 274


@pytest.fixture
def result(tmp_path):
    """Image n is noise, with one object that is found and n false alarms."""
    folder = tmp_path / "my images #1"
    folder.mkdir()
    rng = np.random.default_rng(0)
    names = [f"scan {number}%.png" for number in range(IMAGES)]
    for name in names:
        Image.fromarray(rng.integers(0, 256, (300, 400, 3), np.uint8)).save(folder / name)
    truth = {"image": names, "class": ["can"] * IMAGES, "bbox": [[10, 20, 30, 40]] * IMAGES}
    predictions = [
        {"image_id": name, "category_id": "can", "bbox": [10 + 31 * place, 20, 30, 40], "score": 0.9}
        for number, name in enumerate(names)
        for place in range(number + 1)
    ]
    return detecteval.evaluate(truth, predictions, images=folder, bootstrap=20)


def copies_in(path):
    found = re.findall(r"data:image/jpeg;base64,([\w+/=]+)", path.read_text("utf-8"))
    return [Image.open(io.BytesIO(base64.b64decode(text))) for text in found]


def sources(page):
    page.tab.wait_for_selector(".card:last-child image[href]")
    while page.find(".card image:not([href])").count():
        page.wait_until_shown()
    return page.find(".card image").evaluate_all("all => all.map(image => image.getAttribute('href'))")


def test_the_worst_images_are_embedded_up_to_the_limit_and_the_rest_linked(result, tmp_path, monkeypatch, open_page):
    whole = result.report(tmp_path / "whole", figures="none")
    assert [copy.size for copy in copies_in(whole)] == [(400, 300)] * IMAGES
    limit = whole.stat().st_size - 300_000
    monkeypatch.setattr("detecteval.report.page.template.PAGE_BYTES", limit)
    path = result.report(tmp_path / "cut", figures="none")
    embedded = len(copies_in(path))
    assert path.stat().st_size <= limit
    assert 0 < embedded < IMAGES

    page = open_page(path, "images?show=all")
    linked = [f"../my%20images%20%231/scan%20{number}%25.png" for number in reversed(range(IMAGES - embedded))]
    assert sources(page)[embedded:] == linked
    assert f"Reduced copies of {embedded} of 12 images" in page.text("main")
    assert f"links to the files of {IMAGES - embedded} images" in page.text("main")


def test_linked_images_show_and_say_so_when_they_are_gone(result, tmp_path, open_page):
    path = result.report(tmp_path / "out", figures="none", report_images="link")
    assert copies_in(path) == []
    page = open_page(path, "images?show=all")
    assert len(set(sources(page))) == IMAGES
    assert page.find(".card svg").first.get_attribute("viewBox") == "0 0 400 300"

    (tmp_path / "my images #1/scan 11%.png").unlink()
    page.tab.reload()
    page.tab.wait_for_selector(".notice:not(:empty)")
    assert page.trouble == ["Failed to load resource: net::ERR_FILE_NOT_FOUND"]
    page.trouble.clear()


def test_images_that_must_not_travel_leave_only_boxes(result, tmp_path, open_page):
    path = result.report(tmp_path / "out", figures="none", report_images="none")
    page = open_page(path, "images")
    assert (copies_in(path), page.find("image[href]").count()) == ([], 0)
    assert page.tab.evaluate("import('page/data.js').then(({data}) => data.scene.images.link)") == [None] * IMAGES
    assert page.find(".card .false.box.ink").first.get_attribute("d").startswith("M41 20h30v40h-30Z")


@pytest.mark.parametrize(
    ("iou_type", "shape", "part", "path"),
    [
        ("segm", {"segmentation": [[2, 2, 8, 2, 8, 5, 2, 5]]}, "lines", "M2 2L2 5M8 2L8 5M2 2L8 2M2 5L8 5"),
        ("keypoints", {"keypoints": [3, 3, 2, 7, 4, 2], "num_keypoints": 2}, "points", "M3 3L3 3M7 4L7 4"),
    ],
)
def test_masks_and_keypoints_are_drawn(iou_type, shape, part, path, tmp_path, open_page):
    record = {"image_id": 1, "category_id": 1, "bbox": [2, 2, 6, 3], "area": 18, **shape}
    truth = {"images": [{"id": 1, "width": 10, "height": 9}], "categories": [{"id": 1}], "annotations": [record]}
    options = {"sigmas": [0.1, 0.1]} if iou_type == "keypoints" else {}
    result = detecteval.evaluate(truth, [record | {"score": 0.9}], iou_type=iou_type, **options)
    page = open_page(result.report(tmp_path, figures="none"), "image?name=1")
    assert [page.find(f".viewer .{look}.{part}.ink").get_attribute("d") for look in ("found", "hit")] == [path] * 2
    assert result.plot_image(1, ax=Figure().subplots()).get_xlim() == (0, 10)


def test_plot_image_draws_each_box_by_its_outcome(result):
    ax = result.plot_image("scan 2%", ax=Figure().subplots())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Found object", "Hit", "False alarm"]
    assert (ax.get_xlim(), ax.get_ylim(), ax.images[0].get_array().shape) == ((0, 400), (300, 0), (300, 400, 3))
    false_alarms = ax.lines[-1].get_xdata()
    assert set(false_alarms[~np.isnan(false_alarms)]) == {41, 71, 72, 102}
    with pytest.raises(detecteval.InputError, match=r"No image.*scan 0%"):
        result.plot_image("scan 99")
    with pytest.raises(detecteval.InputError, match="one model's boxes"):
        detecteval.counts(tp=1, fp=1, fn=1, tn=1).plot_image("a")


def test_a_turned_photograph_is_set_upright_and_reduced(tmp_path):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = 6
    Image.new("RGB", (1600, 800)).save(tmp_path / "a.jpg", exif=exif)
    picture = open_picture(str(tmp_path / "a.jpg"), 100)
    assert (picture.size, picture.pixels.size) == ((800, 1600), (50, 100))


def test_scans_of_sixteen_bits_use_the_whole_range(tmp_path):
    import pydicom

    values = np.array([[1000, 1200], [1400, 2000]], np.uint16)
    Image.fromarray(values).save(tmp_path / "a.png")
    scan = pydicom.Dataset()
    scan.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    scan.set_pixel_data(values, "MONOCHROME1", 16)
    scan.save_as(tmp_path / "a.dcm", enforce_file_format=True)
    (tmp_path / "a.jpg").write_bytes(b"damaged")

    def greys(name):
        return np.asarray(open_picture(str(tmp_path / name), 100).pixels)[..., 0].tolist()

    assert greys("a.png") == [[0, 51], [102, 255]]
    assert greys("a.dcm") == [[255, 204], [153, 0]]
    assert open_picture(str(tmp_path / "a.jpg"), 100) is None

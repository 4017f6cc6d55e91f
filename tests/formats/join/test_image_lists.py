"""`images` as a list of names. All data is constructed."""

import pandas as pd
import pytest
from writers import write

import detecteval
from detecteval import InputError

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

BOX = {"x": [10], "y": [10], "w": [20], "h": [20]}


def evaluated(images, true="007", found="008", title="image", **options):
    predictions = {title: [found], "score": [0.9]} | BOX
    return detecteval.evaluate({title: [true]} | BOX, predictions, images=images, **options).to_dict()


@pytest.mark.parametrize("title", ["image", "image_id", "seriesuid"])
@pytest.mark.parametrize(
    "text",
    [
        "007\n008\n009\n",
        "\ufeff007\r\n\r\n008 \r\n009\r\n008",
        "seriesuid\n007\n008\n009\n",
        "Examination\n007\n008\n009\n",
        '"file_name"\n"007"\n"008"\n"009"\n',
        "Scans of 2024\n\nseriesuid\n007\n008\n009\n",
        "Test set\nExported on 1 May\n009\n007\n008\n",
        "sep=;\nimage\n007\n008\n009\n",
        "007,\n008,\n009,\n,\n",
        "scans/007.png\nscans/008.png\nscans/009.png\n",
        "007.mhd\n008.nii.gz\n009.mhd\n",
        ",image,site\n0,007,a\n1,008,a\n2,009,b\n",
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, title):
    path = tmp_path / "list.csv"
    path.write_bytes(text.encode())
    result = evaluated(path, title=title)
    assert result["data"] == {"images": 3, "objects": 1, "predictions": 1}
    assert "images-assumed-empty" not in [warning["code"] for warning in result["warnings"]]


def test_a_list_in_python_or_in_a_sheet(tmp_path):
    pd.DataFrame({"image_id": [7, 8, 9]}).to_excel(tmp_path / "list.xlsx", index=False)
    for images in ([7, 8, 9], range(7, 10), pd.Series([7, 8, 9]), tmp_path / "list.xlsx"):
        result = evaluated(images, true=7, found=7, title="image_id")
        assert result["data"]["images"] == 3
        assert result["warnings"] == []
        assert evaluated(images, true=7, found=8, title="image_id")["summary"]["AP"] == 0


def test_nothing_on_an_unlisted_image_is_passed_over(tmp_path):
    with pytest.raises(InputError, match="the image 007 is not in"):
        evaluated(["008"])
    with pytest.raises(InputError, match="the image 008 is not in"):
        evaluated(["007"])
    with pytest.raises(InputError, match="lists no image"):
        evaluated(write(tmp_path / "list.txt", "\n"))


def test_a_truth_that_lists_its_images_is_held_against_the_list():
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}],
    }
    found = [truth["annotations"][0] | {"score": 0.9}]
    for images, expected in (([1, 2], []), (["a", "b.jpg", "c.jpg"], ["images-not-evaluated"])):
        warnings = detecteval.evaluate(truth, found, images=images).to_dict()["warnings"]
        assert [warning["code"] for warning in warnings] == expected
    with pytest.raises(InputError, match=r"lacks 1 image.*only_images"):
        detecteval.evaluate(truth, found, images=["a.jpg"])


def test_the_warning_of_images_assumed_empty_offers_a_list():
    found = pd.DataFrame({"image": ["a", "b"], "score": 0.9} | {name: values * 2 for name, values in BOX.items()})
    warnings = detecteval.evaluate({"image": ["a"]} | BOX, found).to_dict()["warnings"]
    (message,) = [own["message"] for own in warnings if own["code"] == "images-assumed-empty"]
    assert "a folder or list" in message

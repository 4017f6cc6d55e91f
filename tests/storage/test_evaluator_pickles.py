"""An Evaluator pickles through the saved form, and goes on as it was."""

import pickle
import pickletools

import pytest
from batches import as_batches, feed
from scenes import random_scene, with_masks

import detecteval

TRUTH, PREDICTIONS = random_scene(1, images=8)
MASKS = with_masks(TRUTH, PREDICTIONS)
NAMES = {category["id"]: category["name"] for category in TRUTH["categories"]}
IMAGES = [image["id"] for image in TRUTH["images"]]
FIRST, SECOND, *_ = NAMES.values()
TREE = {"LabelName": "root", "Subcategory": [{"LabelName": "any", "Subcategory": [{"LabelName": FIRST}]}]}
LABELS = {"image_id": IMAGES, "class": [SECOND] * 8, "confidence": [0, 1] * 4}
OPTIONS = {
    "plain": {},
    "boxes kept": {"keep_boxes": True, "names": NAMES, "box_format": "xyxy", "threads": 1, "strata": "area"},
    "groups": {"groups": {image: image % 3 for image in IMAGES}, "at": "f1", "unit": "object", "bootstrap": 20},
    "merged": {"names": NAMES, "merge_classes": {FIRST: SECOND}, "errors": True, "truth_box_format": "xyxy"},
    "regions": {"ignore": TRUTH | {"annotations": TRUTH["annotations"][:9]}, "keep_boxes": True},
    "turned regions": {"ignore": {"image_id": IMAGES[:1], "obb": [[50, 50, 90, 60, 0.5]]}, "iou_type": "obb"},
    "masks": {"iou_type": "segm", "ignore": MASKS[0] | {"annotations": MASKS[0]["annotations"][:9]}},
    "open images": {"protocol": "openimages", "names": NAMES, "hierarchy": TREE, "image_labels": LABELS},
}


@pytest.mark.parametrize("name", OPTIONS)
def test_it_goes_on_and_merges(name):
    batches = as_batches(*(MASKS if name == "masks" else (TRUTH, PREDICTIONS)))
    first, last, whole = (detecteval.Evaluator(**OPTIONS[name]) for _ in range(3))
    pickled = pickle.dumps(feed(first, batches[:3], size=2), protocol=2)
    again = feed(pickle.loads(pickled), batches[3:6]).merge(feed(last, batches[6:]))
    assert again.compute().to_dict() == feed(whole, batches).compute().to_dict()
    assert vars(first).keys() <= vars(again).keys()
    named = {value for code, value, _ in pickletools.genops(pickled) if code.name == "GLOBAL" and "detecteval" in value}
    assert named == {"detecteval.api.evaluator Evaluator"}


def test_text_labels_survive():
    target = {"boxes": [[0, 0, 9, 9]], "labels": ["glass"], "file_name": "a.jpg"}
    evaluator = detecteval.Evaluator()
    evaluator.update([target | {"scores": [0.9]}], [target])
    assert pickle.loads(pickle.dumps(evaluator)).compute().to_dict() == evaluator.compute().to_dict()

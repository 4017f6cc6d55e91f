"""Lists with one dict per image, text labels and kept boxes, on constructed scenes."""

import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detecteval import Evaluator, InputError, check, compare, evaluate, load
from tests.batches import as_batches, feed
from tests.scenes import random_scene

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

BOX, FAR = [10, 10, 50, 50], [60, 60, 90, 90]


def target(*labels, **more):
    return {"boxes": [BOX, FAR][: len(labels)], "labels": list(labels), **more}


def found(*labels, **more):
    return target(*labels, scores=[0.9, 0.8][: len(labels)], **more)


def aps(result):
    return {
        name: None if own["AP"] is None else round(own["AP"], 9) for name, own in result.to_dict()["classes"].items()
    }


def rows_of(result):
    """The outcomes in any order, and without the numbers of their rows."""
    outcomes = result.outcomes
    return sorted(map(str, outcomes[["kind", "image", "class", "score", "outcome", "error", *"xywh"]].values.tolist()))


def by_evaluator(targets, predictions, **options):
    return feed(Evaluator(**options), list(zip(predictions, targets, strict=True)), size=1).compute()


def reference_ap(truth, predictions):
    coco = COCO()
    coco.dataset = json.loads(json.dumps(truth))
    coco.createIndex()
    run = COCOeval(coco, coco.loadRes(json.loads(json.dumps(predictions))), "bbox")
    run.evaluate(), run.accumulate(), run.summarize()
    return run.stats[0]


both_ways = pytest.mark.parametrize("run", [evaluate, by_evaluator])


@pytest.mark.parametrize("with_ids", [True, False])
def test_lists_on_either_side_give_pycocotools_numbers(with_ids):
    truth, records = random_scene(3)
    truth["images"].sort(key=lambda image: image["id"])
    predictions, targets = map(list, zip(*as_batches(truth, records, with_ids=with_ids), strict=True))
    expected = pytest.approx(reference_ap(truth, records), abs=1e-12)
    of_lists = evaluate(targets, predictions)
    assert of_lists.summary["AP"] == expected
    assert evaluate(truth, predictions).summary["AP"] == expected
    if with_ids:
        assert evaluate(targets[::-1], records).summary["AP"] == expected
    of_batches = by_evaluator(targets, predictions, keep_boxes=True)
    assert of_lists.to_dict()["classes"] == of_batches.to_dict()["classes"]
    assert check(targets, predictions).to_dict()["truth"]["images"] == len(targets)
    models = compare(targets, {"lists": predictions, "kept": of_batches}, bootstrap=100).to_dict()["models"]
    assert models["kept"]["versus_baseline"]["difference"] == 0


@both_ways
def test_labels_may_be_text(run):
    targets = [target("glass", "7"), target(), target("can")]
    predictions = [found("glass", "can"), found("bag"), found("can")]
    assert aps(run(targets, predictions, protocol="voc12")) == {"7": 0, "bag": None, "can": 1, "glass": 1}
    assert list(aps(run(targets, predictions))) == ["7", "bag", "can", "glass"]


@both_ways
def test_text_meets_numbers_through_names(run):
    assert aps(run([target(1, 0)], [found("glass", "bag")], names=["can", "glass"])) == {"can": 0, "glass": 1}
    assert aps(run([target("glass", "can")], [found(1)], names=["can", "glass"])) == {"can": 0, "glass": 1}
    with pytest.raises(InputError, match=r"text \('glass'\) and others are numbers"):
        run([target(1), target()], [found(), found("glass")])
    with pytest.raises(InputError, match="labels 'bag' have no name"):
        run([target("bag")], [found(1)], names=["can", "glass"])


def test_evaluators_that_learn_classes_merge_in_any_order():
    parts = [Evaluator() for _ in range(3)]
    for number, (part, name) in enumerate(zip(parts, ("glass", "can", "bag"), strict=True)):
        part.update([found(name, "can")], [target(name, "glass", image_id=number)])
    orders = itertools.permutations(pickle.loads(pickle.dumps(parts)))
    documents = [Evaluator().merge(*order).compute().to_dict() for order in orders]
    assert list(documents[0]["classes"]) == ["bag", "can", "glass"]
    assert all(document == documents[0] for document in documents)


@both_ways
def test_each_side_has_its_format(run):
    sized = {"boxes": [[10, 10, 40, 40]]}
    assert aps(run([target(0) | sized], [found(0) | sized], box_format="xywh")) == {"0": 1}
    assert aps(run([target(0) | sized], [found(0)], truth_box_format="xywh")) == {"0": 1}
    assert aps(run([target(0)], [found(0) | sized], box_format="xywh", truth_box_format="xyxy")) == {"0": 1}


def test_images_join_by_id_then_name_then_position():
    table = {"image": ["b.jpg", "a.jpg"], "class": ["can", "glass"], "xyxy": [BOX, BOX]}
    named = [found("glass", path="/data/a.jpg"), found("can", file_name="b.jpg")]
    perfect = {"can": 1, "glass": 1}
    assert aps(evaluate(table, named)) == perfect
    targets = [target("can", file_name="b.jpg"), target("glass", file_name="a.jpg")]
    assert aps(evaluate(targets, named)) == aps(evaluate(targets, table | {"score": [1, 1]})) == perfect
    by_id = [found("glass", image_id=2), found("can", image_id=1)]
    assert aps(evaluate([target("can", image_id=1), target("glass", image_id=2)], by_id)) == perfect
    by_position = evaluate(table, [found("can"), found("glass")])
    assert aps(by_position) == perfect
    assert "image-order-assumed" in [warning["code"] for warning in by_position.to_dict()["warnings"]]
    with pytest.raises(InputError, match="cannot be paired by position"):
        evaluate(table, [found("can")])
    with pytest.raises(InputError, match="cannot be paired by position"):
        evaluate([target(0), target(0)], [{"image_id": 1, "category_id": 0, "bbox": BOX, "score": 1}])


def test_names_are_not_outranked_by_numbers_that_only_one_side_has():
    targets = [target("can", file_name="b.jpg"), target("glass", file_name="a.jpg")]
    predictions = [found("glass", file_name="a.jpg", image_id=0), found("can", file_name="b.jpg", image_id=1)]
    assert aps(evaluate(targets, predictions)) == {"can": 1, "glass": 1}
    with pytest.raises(InputError, match="Give both in the same order"):
        Evaluator().update(predictions, targets)
    nameless = {"image_id": [5, 6], "class": ["glass", "can"], "xyxy": [BOX, BOX]}
    assert aps(evaluate(nameless, [found("glass", path="x.jpg"), found("can", path="y.jpg")])) == {"can": 1, "glass": 1}


def shaped(iou_type, box):
    left, top, right, bottom = box
    mask = np.zeros((100, 100), bool)
    mask[top:bottom, left:right] = True
    return {
        "bbox": {"boxes": [box]},
        "segm": {"masks": [mask]},
        "keypoints": {"keypoints": [[[left, top, 2], [right, bottom, 2]] * 8 + [[left, bottom, 2]]]},
        "obb": {"obb": [[left + 15, top + 15, 30, 10, 0.3]]},
        "point": {"points": [[left, top]]},
        "box3d": {"boxes": [[left, top, 0, right, bottom, 9]]},
    }[iou_type]


@pytest.mark.parametrize("iou_type", ["bbox", "segm", "keypoints", "obb", "point", "box3d"])
def test_kept_shapes_are_matched_anew_to_the_same_numbers(iou_type, tmp_path):
    options = {"iou_type": iou_type} | ({"within": 3} if iou_type == "point" else {})
    empty = {key: [] for key in shaped(iou_type, BOX)} | {"labels": [], "scores": []}
    targets = [shaped(iou_type, box) | {"labels": ["a"], "image_id": 9 - at} for at, box in enumerate([BOX, FAR, BOX])]
    predictions = [shaped(iou_type, BOX) | {"labels": ["a"], "scores": [score]} for score in (0.5, 0.9)] + [empty]
    evaluator = Evaluator(keep_boxes=True, **options)
    evaluator.update(predictions[2:], targets[2:])
    evaluator.update(predictions[:1], targets[:1])
    evaluator.update(predictions[:2], targets[:2])  # one of them repeated
    evaluator.compute().save(tmp_path / "kept.detecteval")
    # A false alarm, then a hit: precision 1/2 up to a recall of 1/3, which is 34 of COCO's 101 points.
    for given in (predictions, tmp_path / "kept.detecteval"):
        assert evaluate(targets, given, **options).summary["AP"] == pytest.approx(17 / 101)
    assert rows_of(load(tmp_path / "kept.detecteval")) == rows_of(evaluate(targets, predictions, **options))


def test_the_page_shows_the_file_that_a_target_names(tmp_path):
    Image.new("RGB", (120, 100)).save(tmp_path / "street.png")
    result = by_evaluator([target("can", path=tmp_path / "street.png")], [found("glass")], keep_boxes=True)
    assert set(result.outcomes["image"]) == {"street.png"}
    result.report(tmp_path / "report")
    assert "street.png" in (tmp_path / "report" / "index.html").read_text()


def test_shards_keep_their_boxes_and_regions_on_request(tmp_path):
    truth, records = random_scene(5)
    for part in range(2):
        (tmp_path / f"part{part}.json").write_text(json.dumps([r for r in records if r["image_id"] % 2 == part]))
    regions = {"image_id": [image["id"] for image in truth["images"]], "xyxy": [FAR] * len(truth["images"])}
    kept = evaluate(truth, tmp_path, keep_boxes=True, ignore=regions)
    whole = evaluate(truth, records, ignore=regions)
    assert rows_of(kept) == rows_of(whole)
    assert evaluate(truth, kept).summary["AP"] == pytest.approx(reference_ap(truth, records), abs=1e-12)
    true_rows, _ = kept._curves.matched.scene
    assert sorted(true_rows.regions.image) == list(range(len(truth["images"])))


@pytest.mark.parametrize(
    ("key", "names"),
    [
        *((key, "abc") for key in ("name", "Name", "image", "img_path", "file_path")),
        *((key, [1, 2, 3]) for key in ("id", "file_name")),
        *((key, np.arange(3)) for key in ("img_id", "file_name")),
        ("image_path", [Path("a.jpg"), Path("b.jpg"), Path("c.jpg")]),
    ],
)
def test_any_name_of_an_image_comes_before_its_position(key, names):
    labels = dict(zip(names, [("cat",), (), ("dog",)], strict=True))
    truth = [target(*own) | {key: name} for name, own in labels.items()]
    named = [found(*own) | {key: name} for name, own in reversed(labels.items())]
    unnamed = [found(*own) for own in labels.values()]
    assert aps(evaluate(truth, named)) == aps(evaluate(truth, unnamed)) == {"cat": 1, "dog": 1}


@pytest.mark.parametrize("key", ["image_path", "img_path", "id"])
def test_images_with_masks_of_pixels_join_by_name_too(key):
    masks = np.eye(2, dtype=bool).repeat(4, axis=1).reshape(2, 1, 2, 4)  # the upper row, and the lower
    truth = [{key: name, "masks": own, "labels": ["cat"]} for name, own in zip("ab", masks, strict=True)]
    predictions = [image | {"scores": [0.9]} for image in reversed(truth)]
    assert evaluate(truth, predictions, iou_type="segm").summary["AP"] == pytest.approx(1)


@pytest.mark.parametrize(
    "naming",
    [
        lambda number: {"img_id": [number]},
        lambda number: {"img_id": np.array([number])},
        lambda number: {"img_id": [number, number]},
        lambda number: {"file_name": [f"{number}.jpg"]},
        lambda number: {"img_path": (Path(f"{number}.jpg"),)},
        lambda number: {"image": {"id": number}},
        lambda number: {"image": {"file_name": f"{number}.jpg", "width": 100}},
        lambda number: {"image": {"bytes": b"", "path": f"{number}.jpg"}},
    ],
)
def test_a_wrapped_or_nested_name_comes_before_the_position(naming):
    truth = [target("cat", **naming(7)), target("dog", **naming(8))]
    predictions = [found("dog", **naming(8)), found("cat", **naming(7))]
    assert aps(evaluate(truth, predictions)) == {"cat": 1, "dog": 1}
    with pytest.raises(InputError, match="9"):
        evaluate(truth, [found("dog", **naming(9)), predictions[1]])


def test_a_picture_does_not_name_its_image():
    truth = [target(label) | {"image": Image.new("L", (9, 9))} for label in ("cat", "dog")]
    predictions = [found(label) | {"image": Image.new("L", (9, 9))} for label in ("cat", "dog")]
    assert aps(evaluate(truth, predictions)) == {"cat": 1, "dog": 1}


def test_an_unread_key_that_shows_another_order_is_refused():
    truth = [target("cat", file_name="a.jpg"), target("dog", file_name="b.jpg")]
    predictions = [found("cat", url="store/a.jpg"), found("dog", url="store/b.jpg")]
    assert aps(evaluate(truth, predictions)) == {"cat": 1, "dog": 1}
    with pytest.raises(InputError, match=r"'url' names the images in another order.*file_name"):
        evaluate(truth, predictions[::-1])

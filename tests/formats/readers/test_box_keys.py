"""The same keys mean the same in a record of JSON, in a dictionary in a cell, and as a table's columns."""

import json

import pandas as pd
import pytest
from scenes import codes
from two_boxes import FOUND, TRUTH, perfect
from writers import write

import detecteval
from detecteval import InputError

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

ONE_CAT = TRUTH | {"annotations": TRUTH["annotations"][:1]}  # at x 10 to 40, y 20 to 60
CAT = [10, 20, 30, 40]
CAT_CORNERS = [10, 20, 40, 60]
ELSEWHERE = [60, 70, 15, 25]
CENTRED = {"x": 25, "y": 40, "width": 30, "height": 40}


def keyed(keys, numbers):
    return dict(zip(keys.split(), numbers, strict=True))


@pytest.fixture(params=["record", "cell", "columns"])
def holding(request, tmp_path):
    """Writes objects of a.jpg in one of the three forms."""

    def written(*objects):
        rows = [{"image": "a.jpg"} | fields for fields in objects]
        if request.param == "record":
            return write(tmp_path / "boxes.json", json.dumps(rows))
        if request.param == "cell":
            rows = [{"image": "a.jpg", "objects": list(objects)}]
        return write(tmp_path / "boxes.csv", pd.DataFrame(rows).to_csv(index=False))

    return written


@pytest.mark.parametrize(
    "box",
    [
        keyed("x y width height", CAT),
        keyed("x y w h detection_id", [*CAT, 7]),
        CENTRED | {"detection_id": "d"},
        {"coordinates": CENTRED},
        {"bndbox": keyed("xmin ymin xmax ymax", CAT_CORNERS)},
        {"relative_coordinates": keyed("center_x center_y width height", [0.25, 0.4, 0.3, 0.4])},
        keyed("x0 y0 x1 y1", CAT_CORNERS),
        keyed("x y x1 y1", CAT_CORNERS),
        keyed("x0 y0 x1 y1 x2 y2 x3 y3", [25, 20, 40, 40, 25, 60, 10, 40]),
        keyed("x1 y1 x2 y2 x3 y3 x4 y4", [25, 20, 40, 40, 25, 60, 10, 40]),
        keyed("x1 y1 x2 y2 x3 y3 x4 y4 x5 y5", [25, 20, 40, 40, 25, 50, 20, 60, 10, 40]),
        {"poly": [25, 20, 40, 40, 25, 60, 10, 40]},
        {"bbox_cxcywh": [25, 40, 30, 40]},
        {"bbox": CAT_CORNERS, "bbox_mode": 0},
        {"bbox": CAT_CORNERS, "bbox_mode": "BoxMode.XYXY_ABS"},
        {"bbox": CAT, "bbox_mode": 1},
        {"boxes": CAT, "bbox_mode": 1},
        keyed("xmin ymin xmax ymax bbox_mode", [*CAT_CORNERS, 1]),
    ],
    ids=" ".join,
)
def test_keys_give_one_box_in_every_form(box, holding):
    perfect(ONE_CAT, holding({"class": "cat", "confidence": 0.9} | box))


def both_sides(mark):
    """Pairs of an unmarked field that is wrong and a marked one that is right, beside the rest of a cat."""
    corners = keyed("xmin ymin xmax ymax", [60, 70, 75, 95])
    return [
        {"label": "dog", f"{mark}_class": "cat", "bbox": CAT},
        {"name": "dog", f"{mark}_label": "cat", "bbox": CAT},
        {"name": "dog", f"{mark}_name": "cat", "bbox": CAT},
        {"class": "dog", f"label_{mark}": "cat", "bbox": CAT},
        {"label": "cat", "bbox": ELSEWHERE, f"{mark}_box": CAT},
        {"label": "cat", "bbox": ELSEWHERE} | keyed(f"{mark}_x {mark}_y {mark}_w {mark}_h", CAT),
        {"label": "cat", f"{mark}_bbox": CAT} | corners,
        {"label": "cat", f"{mark}_bbox": CAT} | keyed("x y width height", ELSEWHERE),
        {"label": "cat"} | corners | {f"{mark}_{key}": n for key, n in zip(corners, CAT_CORNERS, strict=True)},
        {"label": "cat"} | corners | keyed(f"{mark}_x0 {mark}_y0 {mark}_x1 {mark}_y1", CAT_CORNERS),
    ]


@pytest.mark.parametrize("fields", both_sides("pred"), ids=" ".join)
def test_predicted_fields_come_first_among_predictions(fields, holding):
    both = holding(fields | {"score": 0.9})
    perfect(ONE_CAT, both)
    assert detecteval.evaluate(both, both).summary["AP"] == 0


@pytest.mark.parametrize("fields", both_sides("gt") + both_sides("true")[:1], ids=" ".join)
def test_true_fields_come_first_in_the_truth(fields, holding):
    both = holding(fields | {"score": 0.9})
    perfect(both, {"image": ["a.jpg"], "class": ["cat"], "bbox": [CAT], "score": [0.9]})
    assert detecteval.evaluate(both, both).summary["AP"] == 0


def test_a_predicted_score_comes_first(holding):
    hit = {"label": "cat", "bbox": CAT, "score": 0.9, "pred_conf": 0.1}
    miss = {"label": "cat", "bbox": ELSEWHERE, "score": 0.1, "pred_conf": 0.9}
    assert detecteval.evaluate(ONE_CAT, holding(hit, miss)).summary["AP"] == pytest.approx(1 / 2)


def test_a_count_of_boxes_is_no_box():
    row = {"image": "a.jpg", "class": "cat", "gt_boxes": 1, "pred_boxes": 1} | keyed("x y w h", CAT)
    perfect(pd.DataFrame([row]), pd.DataFrame([row | {"score": 0.9}]))


def test_a_predicted_column_comes_before_a_key_of_its_box():
    box = keyed("x y w h label", [*CAT, "dog"])
    perfect(ONE_CAT, {"image": ["a.jpg"], "bbox": [box], "pred_class": ["cat"], "score": [0.9]})


@pytest.fixture(params=["record", "cell", "columns"])
def holding_lists(request):
    def held(lists):
        if request.param == "record":
            return [{"name": "a.jpg"} | lists]
        return pd.DataFrame([{"image": "a.jpg"} | ({"objects": lists} if request.param == "cell" else lists)])

    return held


def test_predicted_lists_come_first(holding_lists):
    true = {"labels": ["dog", "dog"], "boxes": [ELSEWHERE] * 2}
    found = {"pred_classes": ["cat"], "pred_bboxes": [CAT_CORNERS], "scores": [0.9]}
    perfect(ONE_CAT, holding_lists(true | found), box_format="xyxy")


def test_each_side_takes_its_own_column_of_objects():
    found = [{"label": "cat", "bbox": CAT, "score": 0.9}]
    both = pd.DataFrame([{"image": "a.jpg", "annotations": [found[0] | {"bbox": ELSEWHERE}], "predictions": found}])
    perfect(ONE_CAT, both)
    assert detecteval.evaluate(both, both).summary["AP"] == 0


@pytest.mark.parametrize("other", [{"pred_box": ELSEWHERE}, {"pred_class": 2}])
def test_coco_keeps_its_own_keys_and_names_their_rivals(other, tmp_path):
    found = [record | other for record in FOUND]
    for predictions in found, write(tmp_path / "p.json", json.dumps(found)):
        assert "data-unused" in codes(perfect(TRUTH, predictions))


def voc_ap(truth):
    """1 if the second of two cats need not be found, and otherwise a half."""
    found = {"image": ["a.jpg"], "class": ["cat"], "bbox": [CAT], "score": [0.9]}
    result = detecteval.evaluate(truth, found, protocol="voc12")
    assert "data-unused" not in codes(result)
    return result.summary["AP"]


@pytest.mark.parametrize("flag", ["difficult", "is_difficult", "is_crowd", "gt_difficult"])
def test_flags(flag, holding):
    cats = [{"label": "cat", "bbox": CAT, flag: 0}, {"label": "cat", "bbox": ELSEWHERE, flag: 1}]
    assert voc_ap(holding(*cats)) == 1


@pytest.mark.parametrize(("flags", "expected"), [([0, 1], 1), ([0, 0], 1 / 2)])
@pytest.mark.parametrize("name", ["difficulties", "difficult", "iscrowd", "crowds"])
def test_lists_of_flags(name, flags, expected, holding_lists):
    assert voc_ap(holding_lists({"labels": ["cat"] * 2, "boxes_xywh": [CAT, ELSEWHERE], name: flags})) == expected


def test_a_list_of_flags_must_be_as_long_as_the_boxes():
    with pytest.raises(InputError, match="difficulties has 2"):
        detecteval.check([{"image": "a", "labels": ["cat"], "boxes": [CAT_CORNERS], "difficulties": [0, 1]}])


@pytest.mark.parametrize("attributes", [{"difficult": True}, {"is_crowd": "true"}, {"iscrowd": 1}])
def test_flags_among_attributes(attributes, tmp_path):
    cats = [{"label": "cat", "bbox": CAT}, {"label": "cat", "bbox": ELSEWHERE, "attributes": attributes}]
    rows = [{"image": "a.jpg", "objects": cats}]
    assert voc_ap(rows) == voc_ap(pd.DataFrame(rows)) == 1

    # pycocotools does not read them, so in COCO they are only named.
    first, second = TRUTH["annotations"]
    coco = TRUTH | {"annotations": [first | {"iscrowd": 1}, second | {"attributes": attributes}]}
    for truth in coco, write(tmp_path / "t.json", json.dumps(coco)):
        assert "data-unused" in codes(detecteval.evaluate(truth, FOUND))


def test_modes_may_differ_between_boxes(holding):
    objects = [{"bbox": CAT_CORNERS, "bbox_mode": 0}, {"bbox": ELSEWHERE, "bbox_mode": 1}]
    found = {"image": ["a.jpg"] * 2, "class": ["cat"] * 2, "bbox": [CAT, ELSEWHERE], "score": [0.9, 0.8]}
    perfect(holding(*(box | {"label": "cat"} for box in objects)), found)


def test_a_mode_around_the_objects():
    perfect(ONE_CAT, [{"image": "a.jpg", "bbox_mode": 1, "labels": ["cat"], "scores": [0.9], "boxes": [CAT]}])


def test_modes_in_coco(tmp_path):
    records = [FOUND[0] | {"bbox": CAT_CORNERS, "bbox_mode": 0}, FOUND[1] | {"bbox": [50, 10, 70, 40], "bbox_mode": 0}]
    for predictions in records, write(tmp_path / "p.json", json.dumps(records)):
        perfect(TRUTH, predictions)
        perfect(TRUTH, predictions, box_format="xyxy")
    perfect(write(tmp_path / "t.json", json.dumps(TRUTH | {"annotations": records})), FOUND)


@pytest.mark.parametrize(("mode", "name"), [(2, "XYXY_REL"), (3, "XYWH_REL"), (4, "XYWHA_ABS"), (9, "'?9'?")])
def test_other_modes_are_refused_by_name(mode, name, holding):
    box = {"bbox": [*CAT, 45] if mode == 4 else CAT, "bbox_mode": mode, "score": 0.9}
    for predictions in holding(box | {"label": "cat"}), [FOUND[0] | box]:
        with pytest.raises(InputError, match=f"bbox_mode is {name}, which is not supported"):
            detecteval.evaluate(TRUTH, predictions)

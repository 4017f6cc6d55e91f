"""One constructed shape in each way that JSON has for it."""

import json
import math

import numpy as np
import pytest
from scenes import codes

import detecteval
from detecteval import InputError

ANGLE = math.atan2(3, 4)
TURNED = [100, 200, 100, 10, ANGLE]
CORNERS = [63, 166, 143, 226, 137, 234, 57, 174]
PAIRS = [CORNERS[start : start + 2] for start in range(0, 8, 2)]
CORNER_KEYS = dict(zip(["x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"], CORNERS, strict=True))
UNTURNED = [50, 195, 100, 10]
AROUND = [57, 166, 86, 68]
SOLID = [10, 20, 30, 14, 26, 38]
USUAL = {"obb": {"obb": TURNED}, "box3d": {"box3d": SOLID}, "point": {"point": [12, 23, 34]}}
FORMS = [
    ("obb", {"obb": TURNED}),
    ("obb", {"obb": CORNERS, "bbox": AROUND}),
    ("obb", {"obb": {"cx": 100, "cy": 200, "w": 100, "h": 10, "angle_rad": ANGLE}}),
    ("obb", {"rbox": TURNED}),
    ("obb", {"rbox": [1, 1, 1, 1, 1], "poly": CORNERS}),
    ("obb", {"poly": PAIRS, "bbox": AROUND}),
    ("obb", {"points": [{"x": x, "y": y} for x, y in PAIRS]}),
    ("obb", {"box": CORNER_KEYS}),
    ("obb", CORNER_KEYS),
    ("obb", {"bbox": CORNERS}),
    ("obb", {"bbox": [100, 200, 100, 10, -math.degrees(ANGLE)], "bbox_mode": 4}),
    ("obb", {"bbox": UNTURNED, "segmentation": [], "attributes": {"rotation": math.degrees(ANGLE)}}),
    ("obb", {"bbox": UNTURNED, "angle_deg": math.degrees(ANGLE)}),
    ("obb", {"bbox": AROUND, "segmentation": [CORNERS]}),
    ("obb", {"bbox": AROUND, "segmentation": [CORNERS + CORNERS[:2]]}),
    ("box3d", {"box3d": SOLID, "bbox": [0, 0, 1, 1]}),
    ("box3d", {"bbox": [10, 20, 4, 6], "zmin": 30, "zmax": 38}),
    ("box3d", {"bbox": [10, 20, 4, 6], "z": 30, "d": 8}),
    ("box3d", {"cx": 12, "cy": 23, "cz": 34, "w": 4, "h": 6, "d": 8}),
    ("box3d", {"box": dict(zip(["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"], SOLID, strict=True))}),
    ("box3d", {"box3d": dict(zip(["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"], SOLID, strict=True))}),
    ("point", {"point": [12, 23], "z": 34}),
    ("point", {"point": {"x": 12, "y": 23, "z": 34}}),
    ("point", {"x": 12, "y": 23, "z": 34}),
    ("point", {"coordX": 12, "coordY": 23, "coordZ": 34}),
    ("point", {"centroid": [12, 23, 34]}),
    ("point", {"bbox": [10, 20, 4, 6], "zmin": 30, "zmax": 38}),
    ("point", {"box3d": SOLID}),
]


def truth_of(*shapes):
    return {
        "images": [{"id": 1, "file_name": "a.png", "width": 300, "height": 300}],
        "categories": [{"id": 1, "name": "thing"}],
        "annotations": [{"image_id": 1, "category_id": 1} | shape for shape in shapes],
    }


def results_of(*shapes):
    return [{"image_id": 1, "category_id": 1, "score": 0.9} | shape for shape in shapes]


def per_image(shape):
    return [{"image": "a.png", "objects": [{"label": "thing", "confidence": 0.9} | shape]}]


@pytest.fixture
def evaluate(tmp_path):
    def run(truth, predictions, iou_type, **options):
        files = [tmp_path / "truth.json", tmp_path / "found.json"]
        for file, content in zip(files, (truth, predictions), strict=True):
            file.write_text(json.dumps(content))
        if iou_type == "point":
            options.setdefault("within", 0.01)
        return detecteval.evaluate(*files, iou_type=iou_type, **options)

    return run


def ap_of(result):
    return round(result.to_dict()["summary"]["AP"], 9)


@pytest.mark.parametrize(("iou_type", "shape"), FORMS, ids=str)
def test_each_form_is_the_same_shape(evaluate, iou_type, shape):
    usual = USUAL[iou_type]
    for sides in [
        (truth_of(shape), results_of(usual)),
        (truth_of(usual), results_of(shape)),
        (truth_of(usual), per_image(shape)),
        (per_image(shape), per_image(usual)),
    ]:
        result = evaluate(*sides, iou_type)
        assert ap_of(result) == 1
        assert not {"turned-boxes", "solid-boxes"} & set(codes(result))


@pytest.mark.parametrize(
    ("iou_type", "columns"),
    [
        ("obb", {"boxes": [TURNED]}),
        ("obb", {"obb": [PAIRS]}),
        ("box3d", {"boxes": [SOLID]}),
        ("point", {"points": [[12, 23, 34]]}),
        ("point", {"x": [12], "y": [23], "z": [34]}),
    ],
)
def test_lists_side_by_side(evaluate, iou_type, columns):
    found = [{"image": "a.png", "labels": ["thing"], "scores": [0.9]} | columns]
    assert ap_of(evaluate(truth_of(USUAL[iou_type]), found, iou_type)) == 1


def test_a_folder_has_a_file_for_each_image(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"label": "thing", "score": 0.9, "obb": TURNED}]))
    assert ap_of(detecteval.evaluate(truth_of({"obb": TURNED}), tmp_path, iou_type="obb")) == 1
    assert ap_of(detecteval.evaluate(tmp_path, per_image({"obb": TURNED}), iou_type="obb")) == 1


def test_a_polygon_may_be_an_array():
    found = results_of({"bbox": AROUND, "segmentation": np.array([CORNERS])})
    assert ap_of(detecteval.evaluate(truth_of({"obb": TURNED}), found, iou_type="obb")) == 1


def test_a_solid_box_that_is_not_used_is_warned_of(evaluate):
    both = {"bbox": [10, 20, 4, 6], "box3d": SOLID}
    assert "solid-boxes" in codes(evaluate(truth_of(both), results_of(both), "bbox"))


def test_a_shape_marked_as_this_sides_comes_first(evaluate):
    found = results_of({"obb": [9, 9, 9, 9, 0], "pred_obb": TURNED})
    assert ap_of(evaluate(truth_of({"obb": TURNED}), found, "obb")) == 1


def test_one_turned_record_among_many_plain_ones_is_seen(evaluate):
    plain = results_of({"bbox": [0, 0, 5, 5], "score": 0.1}) * 4000
    found = [*plain[:1234], *results_of({"bbox": AROUND, "obb": TURNED}), *plain[1234:]]
    assert ap_of(evaluate(truth_of({"obb": TURNED}), found, "obb")) == 1


def test_a_mask_that_has_four_corners_by_chance_leaves_its_box(evaluate):
    other = {"bbox": [0, 0, 9, 9], "segmentation": [[0, 0, 9, 0, 9, 9, 4, 5, 0, 9]]}
    truth = truth_of({"bbox": AROUND, "segmentation": [CORNERS]}, other)
    assert ap_of(evaluate(truth, results_of({"bbox": AROUND}, {"bbox": [0, 0, 9, 9]}), "obb")) == 1


def test_the_box_format_is_that_of_the_plain_boxes(evaluate):
    found = results_of({"bbox": [10, 20, 30, 50]}, {"obb": TURNED})
    truth = truth_of({"bbox": [10, 20, 20, 30]}, {"obb": TURNED})
    result = evaluate(truth, found, "obb", box_format="xyxy")
    assert ap_of(result) == 1
    assert "negative-boxes" not in codes(result)


def test_corners_may_be_fractions(evaluate):
    found = results_of({"poly": [number / 300 for number in CORNERS]})
    assert ap_of(evaluate(truth_of({"obb": TURNED}), found, "obb", box_format="xyxyn")) == 1


@pytest.mark.parametrize(
    "true",
    [
        {"point": [12, 23], "radius": 5},
        {"bbox": [10, 20, 4, 6], "radius": 5},
        {"bbox": [10, 20, 4, 6], "attributes": {"diameter": 10}},
        {"x": 12, "y": 23, "diameter": "10"},
    ],
)
@pytest.mark.parametrize(("x", "expected"), [(16.9, 1), (17, 0)])
def test_a_radius_decides_the_hit(evaluate, true, x, expected):
    found = results_of({"bbox": [x - 1, 22, 2, 2]})
    assert ap_of(evaluate(truth_of(true), found, "point", within="radius")) == expected


@pytest.mark.parametrize(
    ("iou_type", "shape", "cause"),
    [
        ("obb", {"bbox": TURNED}, "tools differ"),
        ("obb", {"bbox": UNTURNED, "angle": 0.6}, "in what unit"),
        ("obb", {"bbox": UNTURNED, "attributes": {"rotation": "left"}}, "finite number"),
        ("obb", {"rbox": [100, 200, 100, 10, 37]}, "degrees"),
        ("obb", {"poly": [*CORNERS, 1, 2]}, "four corners"),
        ("obb", {"obb": [0, 0, 9, 0, 0, 9, 9, 9]}, "crosses itself"),
        ("obb", {"obb": "turned", "bbox": AROUND}, "list of numbers"),
        ("obb", {"obb": {"x": 1, "y": 2, "w": 3, "h": 4, "angle_deg": 5}, "bbox": AROUND}, "needs the keys"),
        ("box3d", {"bbox": SOLID}, "tools differ"),
        ("box3d", {"bbox": AROUND}, "zmin and zmax"),
        ("point", {"x": 1, "y": 2, "z": "deep"}, "finite number"),
        ("point", {"x": 1, "y": 2, "zmax": 3}, "one end"),
        ("point", {"x_mm": 1, "y_mm": 2, "z_px": 3}, "different units"),
    ],
    ids=str,
)
def test_what_is_unclear_is_refused(evaluate, iou_type, shape, cause):
    for found in (results_of(shape), per_image(shape)):
        with pytest.raises(InputError, match=rf"found\.json.*\[0\].*{cause}"):
            evaluate(truth_of(USUAL[iou_type]), found, iou_type)


def test_a_record_without_any_shape_is_refused(evaluate):
    for shape in ({"obb": None}, {}):
        with pytest.raises(InputError, match=r"record \[1\].*neither obb nor bbox"):
            evaluate(truth_of({"obb": TURNED}), results_of({"obb": TURNED}, shape), "obb")


def test_a_negative_side_of_a_prediction_is_warned_of(evaluate):
    result = evaluate(truth_of({"obb": TURNED}), results_of({"obb": [100, 200, -100, 10, ANGLE]}), "obb")
    assert ap_of(result) == 0
    assert "negative-boxes" in codes(result)


@pytest.mark.parametrize("iou_type", USUAL)
def test_without_the_option_a_shape_is_no_box(evaluate, iou_type):
    truth = truth_of({"bbox": AROUND})
    corners = {"xmin": 57, "ymin": 166, "xmax": 143, "ymax": 234}
    assert ap_of(evaluate(truth, results_of(USUAL[iou_type] | corners), "bbox")) == 1
    with pytest.raises(InputError, match=f"bbox is missing.*iou_type='{iou_type}'"):
        evaluate(truth, results_of(USUAL[iou_type]), "bbox")

"""What COCO, CVAT and LabelMe files say beside the box: angles, flags, masks and repeated files."""

import json

import pytest
from two_boxes import FOUND, TRUTH, perfect
from writers import write

import detecteval

CAT = {"image": ["a"], "class": ["cat"], "bbox": [[10, 20, 30, 40]], "score": [0.9]}


def codes(*sides, **options):
    return {warning["code"] for warning in detecteval.check(*sides, **options).to_dict()["warnings"]}


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ({"attributes": {"rotation": 30.0}}, {"turned-boxes"}),
        ({"Angle": -0.01}, {"turned-boxes"}),
        ({"z_min": 3}, {"solid-boxes"}),
        ({"tile_x": 512}, {"data-unused"}),
        ({"shift_amount": [0, 512]}, {"data-unused"}),
        ({"attributes": {"rotation": 0.0, "occluded": True}}, set()),
        ({"angle": "front", "tile_x": 0, "track_id": 4}, set()),
    ],
)
@pytest.mark.parametrize("in_file", [False, True])
def test_unused_keys_are_named_on_either_side(extra, expected, in_file, tmp_path):
    records = [FOUND[0], FOUND[1] | extra]
    truth = TRUTH | {"annotations": records}
    if in_file:
        truth = write(tmp_path / "t.json", json.dumps(truth, indent=1))
        records = write(tmp_path / "p.jsonl", "\n".join(map(json.dumps, records)))
    usual = codes(TRUTH, FOUND)
    assert codes(truth, FOUND) - usual == expected
    assert codes(TRUTH, records) - usual == expected


@pytest.mark.parametrize("usual", [{}, {"rotation": 0.0}])
def test_one_angle_in_a_large_export_is_found(usual, tmp_path):
    records = [FOUND[0] | {"bbox": [row, 0, 1, 1], "attributes": usual} for row in range(9000)]
    records[4321]["attributes"] = {"rotation": 5.0}
    assert "turned-boxes" in codes(write(tmp_path / "t.json", json.dumps(TRUTH | {"annotations": records})))


def test_the_rotation_of_an_image_is_not_that_of_a_box(tmp_path):
    truth = TRUTH | {"images": [image | {"rotation": 90} for image in TRUTH["images"]]}
    assert not codes(write(tmp_path / "t.json", json.dumps(truth)))


def test_the_offset_of_a_record_of_boxes_is_named():
    tile = {"image_id": 1, "tile_x": 64, "boxes": [[10, 20, 40, 60]], "labels": [1], "scores": [0.9]}
    assert "data-unused" in codes(TRUTH, [tile])


def test_a_crowd_under_another_key_is_named():
    assert "data-unused" in codes(TRUTH | {"annotations": [FOUND[0], FOUND[1] | {"is_crowd": True}]})


@pytest.mark.parametrize(("other", "is_repeated"), [({}, True), ({"width": 50}, False), ({"video_id": 2}, False)])
def test_one_file_under_two_ids(other, is_repeated):
    truth = TRUTH | {"images": [*TRUTH["images"], TRUTH["images"][0] | {"id": 3} | other]}
    assert ("image-files-repeated" in codes(truth)) == is_repeated


@pytest.mark.parametrize(("total", "is_anothers_id"), [(3, True), (9, False)])
def test_an_id_that_repeats_the_stem_disagrees_only_if_another_image_has_it(total, is_anothers_id):
    truth = TRUTH | {"images": [image | {"file_name": f"00{total - image['id']}.jpg"} for image in TRUTH["images"]]}
    found = [
        record | {"image_id": total - record["image_id"], "file_name": f"00{total - record['image_id']}.jpg"}
        for record in FOUND
    ]
    perfect(truth, found)
    assert ("image-name-and-id-disagree" in codes(truth, found)) == is_anothers_id


def cvat(tmp_path, shape):
    found = '<box label="cat" xtl="10" ytl="20" xbr="40" ybr="60"/>'
    return write(tmp_path / "t.xml", f'<annotations><image name="a.jpg">{found}{shape}</image></annotations>')


def labelme(tmp_path, *shapes):
    return write(tmp_path / "a.json", json.dumps({"shapes": [{"label": "cat", **shape} for shape in shapes]}))


@pytest.mark.parametrize("name", ["iscrowd", "is_crowd", "Is Crowd", "crowd"])
def test_a_crowd_under_each_of_its_names(name, tmp_path):
    crowd = f'<box label="cat" xtl="50" ytl="50" xbr="90" ybr="90"><attribute name="{name}">true</attribute></box>'
    perfect(cvat(tmp_path, crowd), CAT)
    crowd = {"points": [[50, 50], [90, 90]], "flags": {name: True}}
    perfect(labelme(tmp_path, {"points": [[10, 20], [40, 60]]}, crowd), CAT)


def test_an_attribute_that_is_no_flag_is_passed_over(tmp_path):
    other = '<box label="cat" xtl="50" ytl="50" xbr="90" ybr="90"><attribute name="crowd">dense</attribute></box>'
    assert detecteval.check(cvat(tmp_path, other)).summary["objects"] == 2


@pytest.mark.parametrize(("degrees", "is_turned"), [(0, False), (90, False), (30, True), (-30, True)])
def test_a_rotated_cvat_box_is_mentioned(degrees, is_turned, tmp_path):
    box = f'<box label="cat" xtl="50" ytl="50" xbr="90" ybr="70" rotation="{degrees}"/>'
    assert ("turned-boxes" in codes(cvat(tmp_path, box))) == is_turned


@pytest.mark.parametrize(
    ("points", "is_turned"), [([[0, 0], [9, 0], [9, 5], [0, 5]], False), ([[5, 0], [9, 4], [5, 8], [1, 4]], True)]
)
def test_a_rotated_labelme_box_is_mentioned(points, is_turned, tmp_path):
    assert ("turned-boxes" in codes(labelme(tmp_path, {"shape_type": "rotation", "points": points}))) == is_turned


def test_a_labelme_mask_includes_its_last_pixel(tmp_path):
    perfect(labelme(tmp_path, {"shape_type": "mask", "points": [[10.6, 20.6], [39.6, 59.6]]}), CAT, iou=0.99)


def test_labelme_masks_and_polygons_of_one_group_are_one_object(tmp_path):
    mask = {"shape_type": "mask", "group_id": 0, "points": [[30, 50], [39, 59]]}
    polygon = {"shape_type": "polygon", "group_id": 0, "points": [[10, 20], [15, 20], [15, 25]]}
    perfect(labelme(tmp_path, mask, polygon), CAT)

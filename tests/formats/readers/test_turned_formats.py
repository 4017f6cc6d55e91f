"""Oriented boxes and points in YOLO's rows and in the formats that are trees. All data is constructed."""

import json

import pytest
from scenes import codes
from turned_writers import TURNED_WRITERS, TurnedScene, coco, cvat_shape
from writers import write

import detecteval
from detecteval import InputError

RISING = [50, 50, 80, 8, -0.7853981633974483]
FALLING = [50, 50, 80, 8, 0.7853981633974483]
IMAGE = {"id": 1, "file_name": "a.png", "width": 100, "height": 100}


def one_object(box, **more):
    record = {"id": 1, "image_id": 1, "category_id": 0, "obb": box, **more}
    return {"images": [IMAGE], "categories": [{"id": 0, "name": "bar"}], "annotations": [record]}


def cvat(folder, shapes):
    return write(folder / "annotations.xml", f'<annotations><image name="a.png">{shapes}</image></annotations>')


def labelme(folder, *shapes):
    listed = [{"label": "bar", "shape_type": kind, "points": points, "group_id": 1} for kind, points in shapes]
    return write(folder / "a.json", json.dumps({"shapes": listed}))


def ap(truth, predictions, **options):
    return detecteval.evaluate(truth, predictions, **options).summary["AP"]


@pytest.mark.parametrize("protocol", ["coco", "dota", "ultralytics-8.4"])
@pytest.mark.parametrize("truth_format", TURNED_WRITERS)
def test_every_format_gives_the_same_result(truth_format, protocol, tmp_path, either_kernel):
    scene = TurnedScene(len(protocol))
    options = {"iou_type": "obb", "protocol": protocol}
    expected = detecteval.evaluate(coco(scene, False, None), coco(scene, True, None), **options)
    assert 0.1 < expected.summary["AP"] < 0.9
    truth = TURNED_WRITERS[truth_format](scene, False, tmp_path / "truth")
    for name, writer in TURNED_WRITERS.items():
        if truth_format == "dota_labels" and name.startswith("ultralytics"):
            scene.write_images(tmp_path / "pictures")
            options["images"] = tmp_path / "pictures"
        result = detecteval.evaluate(truth, writer(scene, True, tmp_path / name), **options)
        assert dict(result.summary) == pytest.approx(dict(expected.summary), abs=1e-9), name
        assert result.to_dict()["data"]["images"] == len(scene.sizes)
        assert codes(result) == codes(expected), name


@pytest.mark.parametrize("polygon", [False, True])
def test_crossing_bars_miss_each_other(polygon, tmp_path):
    truth = cvat(tmp_path, cvat_shape(FALLING, [], 'label="bar"', polygon))
    assert ap(truth, one_object(FALLING, score=1), iou_type="obb") == pytest.approx(1)
    assert ap(truth, one_object(RISING, score=1), iou_type="obb") == 0


def test_a_turned_ellipse_is_the_rectangle_around_it(tmp_path):
    truth = cvat(tmp_path, '<ellipse label="bar" cx="50" cy="50" rx="40" ry="4" rotation="45"/>')
    assert ap(truth, one_object(FALLING, score=1), iou_type="obb") == pytest.approx(1)


def test_a_polygon_may_repeat_its_first_corner(tmp_path):
    truth = labelme(tmp_path, ("polygon", [[0, 0], [20, 0], [20, 10], [0, 10], [0, 0]]))
    assert ap(truth, one_object([10, 5, 20, 10, 0], score=1), iou_type="obb") == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "0 .1 .1 .5 .1 .6 .3 .5 .5 .1 .5", "line 1: the polygon has 5 points"),
        ("a.txt", "0 .1 .1 .5 .1 .6 .3", "the polygon has 3 points"),
        ("a.txt", "0 .5 .5 .2 .1 0.78", "may be an angle"),
        ("a.txt", "0 .1 .1 .5 .1 .5 .5 .1 .5\n0 .5 .5 -.2 .1", "line 2: .* negative width"),
        ("a.txt", "0 .1 .1 .5 .5 .5 .1 .1 .5", "crosses itself"),
        ("a.xml", '<polygon label="bar" points="0,0;9,0;9,9"/>', "shape 1: the outline has 3 corners"),
        ("a.xml", '<mask label="bar" left="1" top="1" width="5" height="5"/>', "it is a mask"),
        ("a.xml", '<polygon label="bar" group_id="1" points="0,0;9,0;9,9;0,9"/>' * 2, "its group has 2 parts"),
        ("a.xml", '<box label="bar" xtl="1" ytl="1" xbr="5" ybr="5" rotation="x"/>', "shape 1"),
        ("a.json", ("polygon", [[0, 0], [9, 0], [9, 9]]), r"shapes\[0\]: the outline has 3 corners"),
        ("a.json", ("rotation", [[0, 0], [9, 9]]), "the outline has 2 corners"),
        ("a.json", ("mask", [[0, 0], [9, 9]]), "it is a mask"),
        ("voc.xml", "<xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax><angle>30</angle>", "<angle> has no"),
    ],
)
def test_what_is_no_oriented_box_is_refused(name, text, message, tmp_path):
    if name == "a.xml":
        truth = cvat(tmp_path, text)
    elif name == "a.json":
        truth = labelme(tmp_path, text)
    else:
        voc = f"<annotation><object><name>bar</name><bndbox>{text}</bndbox></object></annotation>"
        truth = write(tmp_path / name, voc if name == "voc.xml" else text)
    with pytest.raises(InputError, match=message):
        detecteval.evaluate(truth, [], iou_type="obb")


@pytest.mark.parametrize(("end", "options"), [(" 0.9", {}), (" 0.9 7", {}), ("", {"unscored": True})])
def test_corners_may_lie_far_outside_or_on_the_border(end, options, tmp_path, either_kernel):
    row = "0 0.2 -0.4 1.8 0.1 0.9 0.9 0.1 1"
    truth, found = write(tmp_path / "truth/a.txt", row), write(tmp_path / "found/a.txt", row + end)
    result = detecteval.evaluate(truth, found, iou_type="obb", **options)
    assert result.to_dict()["classes"]["0"]["at_threshold"]["recall"] == 1


def test_corners_in_pixels_are_read_only_once_that_is_stated(tmp_path, either_kernel):
    truth = write(tmp_path / "a.txt", "0 10 10 30 10 30 20 10 20")
    found = one_object([20, 15, 20, 10, 0], score=1)
    with pytest.raises(InputError, match=r"corners are pixels.*dota.*class,corners"):
        ap(truth, found, iou_type="obb")
    assert ap(truth, found, iou_type="obb", truth_columns="class,corners", names=["bar"]) == pytest.approx(1)


def test_oriented_rows_without_a_score_are_refused(tmp_path):
    labels = write(tmp_path / "a.txt", "0 .1 .1 .5 .1 .5 .5 .1 1")
    with pytest.raises(InputError, match="score is missing"):
        detecteval.evaluate(labels, labels, iou_type="obb")


def test_without_sizes_fractions_give_the_exact_iou_but_no_sizes_and_no_gaussians(tmp_path):
    scene = TurnedScene(0)
    sides = [TURNED_WRITERS["ultralytics"](scene, scored, tmp_path / str(scored)) for scored in (False, True)]
    bare = [side.parent / "labels/val" for side in sides]
    result = detecteval.evaluate(*bare, iou_type="obb")
    assert result.summary["AP"] == pytest.approx(ap(*sides, iou_type="obb"))
    assert result.summary["APm"] is None
    assert "image-sizes-unknown" in codes(result)
    with pytest.raises(InputError, match=r"needs pixels.*images"):
        detecteval.evaluate(*bare, iou_type="obb", protocol="ultralytics-8.4")


def video(folder, shapes, meta="<size>3</size><start_frame>10</start_frame><frame_filter>step=2</frame_filter>"):
    size = "<original_size><width>100</width><height>100</height></original_size>"
    text = f'<annotations><meta><job>{meta}</job>{size}</meta><track id="0" label="bar">{shapes}</track></annotations>'
    return write(folder / "annotations.xml", text)


def test_a_track_gives_an_object_in_each_frame_where_it_is_not_outside(tmp_path):
    states = [(FALLING, 10, 0), (RISING, 12, 0), (RISING, 14, 1)]
    truth = video(tmp_path, "".join(cvat_shape(box, [], f'frame="{n}" outside="{out}"') for box, n, out in states))
    found = [
        {"image_id": f"frame_{frame:06d}", "category_id": 0, "obb": box, "score": 1 - frame / 100}
        for box, frame, _ in states
    ]
    record = detecteval.evaluate(truth, found, iou_type="obb", names=["bar"], threshold=0).to_dict()
    assert record["data"]["images"] == 3
    at_threshold = record["classes"]["bar"]["at_threshold"]
    assert (at_threshold["recall"], at_threshold["precision"]) == pytest.approx((1, 2 / 3))


@pytest.mark.parametrize(
    ("frames", "meta", "message"),
    [
        ((0, 2), "<size>3</size>", "track 0: has no shape in frame 1"),
        ((5,), "<size>3</size>", "frame '5', which the video lacks"),
        ((0,), "", "which frames"),
        ((0,), "<size>99999999999</size>", "frames can be read"),
    ],
)
def test_tracks_that_would_need_a_guess_are_refused(frames, meta, message, tmp_path):
    shapes = "".join(cvat_shape(RISING, [], f'frame="{frame}"') for frame in frames)
    with pytest.raises(InputError, match=message):
        detecteval.check(video(tmp_path, shapes, meta))


def recall_of_points(truth, points, within):
    found = [{"image": "a.png", "class": "bar", "x": x, "y": y, "score": 0.9} for x, y in points]
    columns = {key: [row[key] for row in found] for key in found[0]}
    result = detecteval.evaluate(truth, columns, iou_type="point", within=within)
    assert not {"shapes-skipped", "turned-boxes"} & set(codes(result))
    return result.to_dict()["classes"]["bar"]["at_threshold"]["recall"]


def test_points_and_the_centres_of_boxes(tmp_path):
    shapes = '<points label="bar" group_id="1" points="10,10;30,10"/>' + cvat_shape(RISING, [], 'label="bar"')
    drawn = ("point", [[10, 10]]), ("point", [[30, 10]]), ("rectangle", [[40, 45], [60, 55]])
    for truth in cvat(tmp_path, shapes), labelme(tmp_path, *drawn):
        assert recall_of_points(truth, [(13, 14), (30, 10), (50, 50)], 5) == 1
        assert recall_of_points(truth, [(13, 14.1), (30, 10), (50, 50)], 5) == pytest.approx(2 / 3)
        assert "shapes-skipped" in codes(detecteval.check(truth))


def test_a_circle_has_its_radius(tmp_path):
    circle = '<ellipse label="bar" cx="10" cy="10" rx="5" ry="5"/>'
    for truth in cvat(tmp_path, circle), labelme(tmp_path, ("circle", [[10, 10], [13, 14]])):
        assert recall_of_points(truth, [(14.9, 10)], "radius") == 1
        assert recall_of_points(truth, [(15, 10)], "radius") == 0
    with pytest.raises(InputError, match="radius is missing"):
        recall_of_points(cvat(tmp_path, circle.replace('ry="5"', 'ry="9"')), [(10, 10)], "radius")


def test_a_broken_point_is_refused(tmp_path):
    for truth in cvat(tmp_path, '<points label="bar" points="1,x"/>'), labelme(tmp_path, ("point", [])):
        with pytest.raises(InputError, match="shape"):
            recall_of_points(truth, [(1, 1)], 5)

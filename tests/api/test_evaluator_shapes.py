"""Batches of points, solid boxes and oriented boxes."""

import numpy as np
import pytest
from shape_scenes import IMAGES, SOLID, batch, scene, table

import detecteval
from detecteval import Evaluator, InputError

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

PLAIN = ["xmin", "ymin", "xmax", "ymax"]
TURNED = ["cx", "cy", "w", "h", "angle_rad"]
CENTRE = ["cx", "cy", "cz"]
OBB = {"iou_type": "obb"}
BOX3D = {"iou_type": "box3d"}
NEAR = {"iou_type": "point", "within": 3}
INSIDE = {"iou_type": "point", "within": "radius"}
FORMS = [
    (OBB, TURNED, {"boxes": TURNED}, {}),
    (OBB, TURNED, {"obb": TURNED, "boxes": PLAIN}, {}),
    (OBB, PLAIN, {"boxes": PLAIN}, {}),
    (OBB, PLAIN, {"boxes": TURNED[:4]}, {"box_format": "cxcywh"}),
    (OBB, PLAIN, {"boxes": ["xmin", "ymin", "xmax", "ymin", "xmax", "ymax", "xmin", "ymax"]}, {}),
    (BOX3D, SOLID, {"boxes": SOLID}, {}),
    (BOX3D, SOLID, {"boxes": [*SOLID[:3], "w", "h", "d"]}, {"box_format": "xywh"}),
    (BOX3D, SOLID, {"boxes": [*CENTRE, "w", "h", "d"]}, {"box_format": "cxcywh"}),
    (NEAR, CENTRE[:2], {"points": CENTRE[:2]}, {}),
    (NEAR, CENTRE[:2], {"boxes": PLAIN}, {}),
    (NEAR, CENTRE, {"boxes": SOLID}, {}),
    (INSIDE, [*CENTRE, "radius"], {"points": CENTRE, "radii": "radius"}, {}),
    (INSIDE, [*CENTRE[:2], "radius"], {"boxes": PLAIN, "radius": "radius"}, {}),
]


def padded(item):
    """To 40 rows, with the label -1 and zeros."""
    return item | {
        key: np.concatenate([values, np.full((40 - len(values), *values.shape[1:]), -(key == "labels"))])
        for key, values in item.items()
        if key != "image_id"
    }


def as_lists(item):
    return {key: np.asarray(values).tolist() for key, values in item.items()}


def computed(predictions, targets, **options):
    evaluator = Evaluator(**options)
    for start in range(0, len(targets), 3):
        evaluator.update(predictions[start : start + 3], targets[start : start + 3])
    return evaluator.compute().to_dict()


@pytest.mark.parametrize("form", [dict, padded, as_lists])
@pytest.mark.parametrize(("options", "columns", "keys", "layout"), FORMS)
def test_batches_give_what_tables_give(options, columns, keys, layout, form):
    truth, found = scene(1)
    expected = detecteval.evaluate(table(truth, columns), table(found, columns), images=range(IMAGES), **options)
    result = computed(*(list(map(form, batch(side, **keys))) for side in (found, truth)), **options, **layout)
    assert 0.05 < expected.summary["AP"] < 1
    assert result["summary"] == pytest.approx(expected.to_dict()["summary"], abs=1e-12)
    assert result["data"] == expected.to_dict()["data"]
    assert result["warnings"] == []


def test_the_images_of_one_batch_may_give_their_boxes_in_different_forms():
    forms = [[[0, 0, 40, 20]], [[20, 10, 20, 40, np.pi / 2]], [[[0, 0], [40, 0], [40, 20], [0, 20]]]]
    targets = [{"boxes": boxes, "labels": [0]} for boxes in forms]
    predictions = [target | {"scores": [0.9]} for target in targets[1:] + targets[:1]]
    assert computed(predictions, targets, **OBB)["summary"]["AP"] == pytest.approx(1)


def test_a_diameter_is_two_radii():
    predictions = [{"points": [[3, 4]], "labels": [0], "scores": [0.9]}]
    for diameter, expected in ((10, 0), (10.1, 1)):
        targets = [{"points": [[0, 0]], "labels": [0], "diameter": [diameter]}]
        assert computed(predictions, targets, **INSIDE)["summary"]["AP"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "one", "other"),
    [
        (OBB, {"boxes": [[9, 9, 8, 2, 0.5]]}, {"boxes": [[9, 9, 8, 2, -0.5]]}),
        (BOX3D, {"boxes": [[0, 0, 0, 9, 9, 9]]}, {"boxes": [[0, 0, 1, 9, 9, 9]]}),
        (NEAR, {"points": [[1, 2, 3]]}, {"points": [[1, 2, 4]]}),
        (INSIDE, {"points": [[1, 2]], "radii": [3]}, {"points": [[1, 2]], "radii": [4]}),
    ],
)
def test_a_repeat_is_told_from_an_image_that_differs_beyond_its_upright_box(options, one, other):
    image = {"labels": [0], "scores": [0.9], "image_id": 7}
    assert computed([image | one] * 4, [image | one] * 4, **options)["data"]["images"] == 1
    with pytest.raises(InputError, match="came twice, with different targets"):
        computed([image | one] * 2, [image | one, image | other], **options)


@pytest.mark.parametrize(
    ("options", "shapes", "words"),
    [
        (BOX3D, {"boxes": [[0, 0, 9, 9]]}, "must hold 6 numbers"),
        (BOX3D | {"box_format": "yxyx"}, {"boxes": [[0, 0, 0, 9, 9, 9]]}, "xyxy, xywh or cxcywh"),
        (OBB, {"boxes": [[0, 0, 9, 9, 0]] * 2}, "for each of its 1 label"),
        (OBB | {"box_format": "xywh"}, {"boxes": [[0, 0, 9, 9, 0]]}, "box_format='xywh'.? cannot apply"),
        (NEAR | {"truth_box_format": "yxyx"}, {"points": [[1, 2]]}, "truth_box_format='yxyx'.? cannot apply"),
        (NEAR | {"pred_frame": "scale:0.5"}, {"points": [[1, 2]]}, "pred_frame"),
        (NEAR, {}, "has no 'points'"),
        (INSIDE, {"points": [[1, 2]]}, "the radius is missing"),
    ],
)
def test_refusals(options, shapes, words):
    images = [{"labels": [0], "scores": [0.9]} | shapes]
    with pytest.raises(InputError, match=words):
        computed(images, images, **options)

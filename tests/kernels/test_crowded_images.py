"""One image with very many objects: the same pairs as from comparing all, for work that grows as the boxes do."""

import tracemalloc

import numpy as np
import pytest
from pycocotools import mask
from scenes import tiny_scene

import detecteval
from detecteval.kernels import loops, using_threads
from detecteval.kernels.twins import box_tree
from detecteval.kernels.twins import overlaps as twin

ANY_LABEL = -1
LAYOUTS = ["scattered", "grid", "column", "giants", "outlier", "points"]


def crowd_of(layout, count, rng):
    """xywh boxes. Those of the grid touch and tie exactly."""
    side = 25 * count**0.5
    box = np.hstack([rng.uniform(0, side, (count, 2)), rng.uniform(8, 24, (count, 2))])
    if layout == "grid":
        box = 8 * (box / 8).round()
    elif layout == "column":
        box[:, :2] *= (0.01, count**0.5)
    elif layout == "giants":
        box[:: count // 10, 2:] = side
    elif layout == "outlier":
        box[0, :2] = 1e12
    elif layout == "points":
        box = box.round()
        box[::2, 2:] = 0
    return box


def search_one_image(box, object_box, least_iou):
    zeros = np.zeros(len(box), np.int32)
    objects = len(object_box)
    truth = np.array([0, objects]), np.zeros(objects, np.int32), object_box, np.zeros(objects, bool)
    return loops.overlaps(zeros, zeros, np.arange(len(box), dtype=np.int32), box, *truth, 0.0, least_iou)


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("pixel", "least_iou"), [(0.0, 0.5), (1.0, 0.1), (0.0, 1e-300), (1.0, 1e-300)])
def test_pairs_are_those_of_pycocotools(layout, pixel, least_iou):
    rng = np.random.default_rng(LAYOUTS.index(layout))
    # A sparse image, and then a crowded one with two crowded classes and a sparse one.
    object_image = np.repeat([0, 1], [20, 1630]).astype(np.int32)
    object_label = np.repeat([0, 0, 1, 2], [20, 800, 30, 800]).astype(np.int32)
    object_box = (4 * crowd_of(layout, 1650, rng)).round() / 4  # so that adding a pixel is exact
    crowd = rng.random(1650) < 0.05
    aim = rng.integers(1650, size=2200)
    box = np.abs(object_box[aim] + rng.choice([-8, -1, 0, 0, 0, 0.25, 8], (2200, 4)))
    image = object_image[aim]
    label = np.where(rng.random(2200) < 0.4, ANY_LABEL, object_label[aim]).astype(np.int32)
    source = rng.permutation(2200)[50:].astype(np.int32)

    grown = np.array([0, 0, pixel, pixel])
    iou = mask.iou(box[source] + grown, object_box + grown, crowd)
    may_meet = (label[source, None] == object_label) | (label[source, None] == ANY_LABEL)
    wanted = may_meet & (image[source, None] == object_image) & (iou >= least_iou)
    truth = np.array([0, 20, 1650]), object_label, object_box, crowd
    for threads in (1, 3):
        with using_threads(threads):
            found = loops.overlaps(image, label, source, box, *truth, pixel, least_iou)
        for actual, expected in zip(found, [*np.nonzero(wanted), iou[wanted]], strict=True):
            np.testing.assert_array_equal(actual, expected)


@pytest.mark.usefixtures("native")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_twins_agree_on_unrounded_and_broken_boxes(layout, monkeypatch):
    rng = np.random.default_rng(1)
    object_box = crowd_of(layout, 3000, rng)
    box = object_box + rng.normal(0, 3, object_box.shape)
    box[:4][np.diag_indices(4)] = np.nan
    compiled = search_one_image(box, object_box, 0.1)
    monkeypatch.setenv("DETECTEVAL_KERNELS", "numpy")
    for actual, expected in zip(search_one_image(box, object_box, 0.1), compiled, strict=True):
        assert actual.dtype == expected.dtype
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.usefixtures("either_kernel")
def test_an_iou_of_zero_pairs_all_with_all():
    box = crowd_of("scattered", 800, np.random.default_rng(0))
    row, _, _ = search_one_image(box[:600], box, 0.0)
    assert row.size == 600 * 800


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_work_per_prediction_is_small(layout, monkeypatch):
    work = []

    def counting(function):
        def counted(*arguments):
            result = function(*arguments)
            work.append(result.size)
            return result

        return counted

    monkeypatch.setenv("DETECTEVAL_KERNELS", "numpy")
    monkeypatch.setattr(twin, "_iou", counting(twin._iou))
    monkeypatch.setattr(box_tree.BoxTree, "_may_share", counting(box_tree.BoxTree._may_share))
    box = crowd_of(layout, 10_000, np.random.default_rng(0))
    search_one_image(box, box, 0.1)
    assert sum(work) < 200 * len(box)


@pytest.mark.usefixtures("either_kernel")
def test_a_heap_of_equal_boxes_is_refused_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(twin, "PAIRS_ALWAYS_ALLOWED", 0)
    box = np.tile([0.0, 0, 9, 9], (5000, 1))
    tracemalloc.start()
    try:
        with pytest.raises(detecteval.InputError, match="pairs of a prediction and an object overlap"):
            search_one_image(box, box, 0.5)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100e6


@pytest.mark.usefixtures("either_kernel")
def test_predictions_beyond_the_cap_do_not_count_towards_the_limit_on_pairs():
    # One image has 20,000 predictions on a heap of 1,000 objects, of which 100 are rows. The other has no objects.
    image = np.repeat([0, 1], [20_000, 140_000]).astype(np.int32)
    source = np.arange(19_900, image.size, dtype=np.int32)
    box = np.tile([0.0, 0, 9, 9], (image.size, 1))
    truth = np.array([0, 1000, 1000]), np.zeros(1000, np.int32), box[:1000], np.zeros(1000, bool)
    row, found, _ = loops.overlaps(image, np.zeros_like(image), source, box, *truth, 0.0, 0.5)
    np.testing.assert_array_equal([row, found], np.divmod(np.arange(100 * 1000), 1000))


@pytest.mark.usefixtures("either_kernel")
def test_every_kind_of_box_in_a_crowded_image_is_judged():
    # Of each four cells on a grid, one is hit, one is called debris, one has a loose box and one is missed.
    corners = [(20 * (cell % 100), 20 * (cell // 100)) for cell in range(4000)]
    objects = [(1, "cell", (x, y, 10, 10)) for x, y in corners]
    predictions = [(1, "cell", (x, y, 10, 10), 0.9) for x, y in corners[0::4]]
    predictions += [(1, "debris", (x, y, 10, 10), 0.8) for x, y in corners[1::4]]
    predictions += [(1, "cell", (x, y, 10, 3), 0.7) for x, y in corners[2::4]]
    result = detecteval.evaluate(*tiny_scene(objects, predictions), protocol="voc12", errors=True)
    assert result.summary["AP"] == pytest.approx(1 / 4)
    counts = result.to_dict()["errors"]["counts"]
    assert {kind: count for kind, count in counts.items() if count} == dict.fromkeys(
        ["classification", "localization", "missed"], 1000
    )

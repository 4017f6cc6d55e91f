import numpy as np
import pytest
from fused_rounding import pycocotools_fuses
from pycocotools import mask

from detecteval.data.arrays import spans_of, starts_of
from detecteval.kernels import loops, using_threads
from detecteval.kernels.pieces import in_pieces

pytestmark = [pytest.mark.usefixtures("native"), pytest.mark.parametrize("seed", range(12))]


def assert_twins_agree(kernel, *arguments):
    expected = kernel.twin(*arguments)
    for threads in (1, 3):
        with using_threads(threads):
            for actual, wanted in zip(kernel(*arguments), expected, strict=True):
                assert actual.dtype == wanted.dtype
                np.testing.assert_array_equal(actual, wanted)


def codes(rng, high, size):
    return rng.integers(0, high, size, dtype=np.int32)


def test_rank(seed):
    rng = np.random.default_rng(seed)
    size = [0, 1, 90, 3000, 45_000, 500][seed % 6]
    special = rng.choice([0.0, -0.0, 1e-310, -1e300, 0.5, np.nextafter(0.5, 1)], size)
    score = [rng.normal(size=size), rng.random(size).round(1), special, 1 + 1e-12 * rng.random(size)][seed % 4]
    assert_twins_agree(loops.rank, codes(rng, 40, size), codes(rng, 3, size), score, 40, 4)


def test_overlaps(seed):
    rng = np.random.default_rng(seed)
    rows, objects = [(0, 5), (5, 0), (300, 80), (20_000, 200)][seed % 4]
    object_image, object_label = np.divmod(np.sort(codes(rng, 30, objects)), 3)
    box = rng.uniform(-2, 40, (rows, 4)).round(seed % 3)
    object_box = np.abs(rng.uniform(-2, 40, (objects, 4)).round(seed % 3))
    image = codes(rng, 10, rows)
    label = codes(rng, 4, rows) - 1  # -1 meets every label
    source = rng.permutation(rows)[seed % 2 :].astype(np.int32)
    crowd = rng.random(objects) < 0.2
    pixel = float(seed % 2)
    least_iou = [0.0, 0.3, 0.5][seed % 3]
    truth = starts_of(object_image, 10), object_label, object_box, crowd
    assert_twins_agree(loops.overlaps, image, label, source, box, *truth, pixel, least_iou)


def test_assign(seed):
    rng = np.random.default_rng(seed)
    rows, objects = [(1, 1), (40, 12), (1500, 900)][seed % 3]
    draws = 2 * rows if seed else 0
    pairs = np.unique(rng.integers(0, rows * objects, draws)).astype(np.int32)
    row, candidate = np.divmod(pairs, objects)
    excused = rng.integers(0, 16, rows, dtype=np.uint8)
    ignored = rng.integers(0, 16, objects, dtype=np.uint8)
    iou = rng.random(pairs.size).round(1)
    reusable = rng.random(objects) < 0.2
    thresholds = np.array([0.2, 0.5, 0.9])
    ranges = 4
    second_choice = seed % 2 == 0
    assert_twins_agree(loops.assign, row, candidate, iou, excused, ignored, reusable, thresholds, ranges, second_choice)


def random_outcomes(rng, rows):
    label = np.sort(codes(rng, 4, rows))
    paired = np.flatnonzero(rng.random(rows) < 0.4).astype(np.int32)
    within_cap = rng.random(rows) < 0.9
    outcome = rng.integers(0, 3, (paired.size, 3), dtype=np.uint8)
    return starts_of(label, 5), within_cap, within_cap & (rng.random(rows) < 0.8), paired, outcome


def test_accumulate(seed):
    rng = np.random.default_rng(seed)
    outcomes = random_outcomes(rng, [0, 10, 300, 8000][seed % 4])
    starts, _, _, paired, _ = outcomes
    objects = np.diff(np.searchsorted(paired, starts)) + rng.integers(0, 3, 5)
    recalls = np.linspace(0, 1, [0, 11, 101][seed % 3])
    assert_twins_agree(loops.accumulate, *outcomes, objects, recalls, [0.0, 2.0**-52][seed % 2])


def test_resample(seed):
    rng = np.random.default_rng(seed)
    rows = [0, 10, 300, 2000][seed % 4]
    outcomes = random_outcomes(rng, rows)
    starts, _, _, paired, _ = outcomes
    image = codes(rng, 20, rows)
    # Every paired row has an object of its own in its image, as every hit must.
    objects = np.searchsorted(paired, starts), image[paired]
    weights = rng.poisson(1, (20, [1, 32, 70][seed % 3])).astype(np.uint8)
    rules = [  # steps, slack, strict and epsilon
        (0, 0.0, False, 0.0),
        (10, 1e-14, False, 0.0),
        (100, 0.0, False, 2.0**-52),
        (100, 0.0, True, 0.0),
    ]
    assert_twins_agree(loops.resample, *outcomes, image, *objects, weights, *rules[seed // 3])


def test_resample_sweep(seed):
    rng = np.random.default_rng(seed)
    rows, resamples = [(0, 3), (40, 1), (700, 300), (700, 70)][seed % 4]
    starts = starts_of(codes(rng, 200, rows), 200)
    weights = rng.poisson(1, (20, resamples)).astype(np.uint8)
    budgets = rng.uniform(0, rows, (3 * (seed >= 4), resamples)).round(seed % 2)
    cases = rng.random(rows) < 0.2, codes(rng, 20, rows)
    assert_twins_agree(loops.resample_sweep, starts, [1, 150, 200][seed % 3], *cases, weights, budgets, seed >= 8)


def pooled(texts):
    return np.frombuffer(b"".join(texts), np.uint8), spans_of(np.array([len(text) for text in texts]))


def test_measure_masks(seed):
    rng = np.random.default_rng(seed)
    masks = [
        mask.encode(np.asfortranarray(rng.random((30, 20)) < share, np.uint8)) for share in (0, 0.002, 0.01, 0.5, 1) * 8
    ]
    texts = [bytearray(one["counts"]) for one in masks]
    for text in texts[10:]:
        junk = rng.integers(40, 120, rng.integers(3), np.uint8).tobytes()
        begin = rng.integers(len(text))
        end = rng.integers(len(text) + 1) if seed % 3 == 0 else begin  # the junk replaces a stretch, or is put in
        text[begin:end] = junk
    arguments = *pooled(texts), np.tile([30, 20], (40, 1))
    assert_twins_agree(loops.measure_masks, *arguments)
    area, box = loops.measure_masks(*arguments)
    assert area[:10].tolist() == mask.area(masks[:10]).tolist()
    assert box[:10].tolist() == mask.toBbox(masks[:10]).tolist()
    assert (area < 0).any()


@pytest.mark.parametrize("kernel", [loops.mask_iou, loops.mask_iou.twin])
def test_mask_iou_is_that_of_the_pixels(seed, kernel):
    rng = np.random.default_rng(seed)
    pixels = rng.random((24, 9, 11)) < rng.choice([0, 0.03, 0.5, 0.97, 1], (24, 1, 1))
    pool, span = pooled([mask.encode(np.asfortranarray(one, np.uint8))["counts"] for one in pixels])
    predicted, true = rng.integers(24, size=(2, 1500))
    crowd = rng.random(1500) < 0.3
    shared = (pixels[predicted] & pixels[true]).sum(axis=(1, 2))
    whole = (pixels[predicted] | pixels[true] & ~crowd[:, None, None]).sum(axis=(1, 2))
    iou = kernel(pool, span[predicted], pool, span[true], np.tile([9, 11], (1500, 1)), crowd)
    assert iou.tolist() == (shared / np.maximum(whole, 1)).tolist()


def test_work_in_pieces_equals_work_in_one(seed):
    rng = np.random.default_rng(seed)
    column = codes(rng, 50, [0, 7, 900_001][seed % 3])
    with using_threads(seed % 4 + 1):
        assert np.array_equal(np.concatenate(in_pieces(lambda rows: column[rows] + 1, column.size)), column + 1)
        with pytest.raises(ZeroDivisionError):
            in_pieces(lambda rows: 1 / (rows.stop < column.size), column.size)


def test_codes_are_looked_up_and_counted(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 200, 50).astype([np.int32, np.uint8][seed % 2])
    column = codes(rng, 50, [0, 7, 900_001][seed % 3])
    with using_threads(seed % 4 + 1):
        values = loops.look_up(table, column)
        assert values.dtype == table.dtype
        assert np.array_equal(values, table[column])
        assert np.array_equal(loops.count_codes(column, 50), np.bincount(column, minlength=50))
        with pytest.raises(IndexError):
            loops.look_up(table, np.append(column, np.int32(50)))


def test_keypoints(seed):
    rng = np.random.default_rng(seed)
    rows, points = [(1, 1), (40, 17), (20_000, 3)][seed % 3]
    found = rng.normal(50, 40, (rows, points, 3))
    true = rng.normal(50, 40, (30, points, 3))
    true[..., 2] = rng.integers(0, 3, (30, points)) * (rng.random((30, 1)) < 0.7)
    for keypoints in found, true:
        assert_twins_agree(loops.keypoint_boxes, keypoints, bool(seed % 2))
    sides = found, true, rng.uniform(0, 30, (30, 4)), rng.uniform(1, 900, 30)
    assert_twins_agree(loops.keypoint_errors, *sides, rng.random(points), codes(rng, rows, 200), codes(rng, 30, 200))


@pytest.mark.skipif(pycocotools_fuses(), reason="this build of pycocotools rounds otherwise; see test_polygons.py")
def test_polygons_get_the_pixels_that_pycocotools_gives_them(seed):
    """Whole and half pixels make ties. Outlines cross themselves, repeat their points and leave the image."""
    rng = np.random.default_rng(seed)
    masks = 600
    fractions = seed % 4 == 3
    row_span = spans_of(rng.integers(0, 4, masks))
    polygon_span = spans_of(2 * rng.integers(3, 9, row_span.max()))
    reach = 1 if fractions else [4, 30, 400][seed % 3]
    numbers = rng.uniform(-0.3 * reach, 1.3 * reach, polygon_span.max()).round([0, 1, 9, 2][seed % 4])
    size = rng.integers(1, 3 + [4, 30, 400][seed % 3], (masks, 2))
    assert_twins_agree(loops.draw_polygons, numbers, polygon_span, rng.permutation(row_span), size, fractions)

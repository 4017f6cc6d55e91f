"""Mistakes are made on constructed scenes by plain arithmetic. Each must be named, and its fix must undo it."""

import json
import pickle

import numpy as np
import pytest
from scenes import codes, reference, with_masks

import detecteval
from detecteval import Evaluator, InputError

IDS = [1, 2, 4, 5, 7, 8]
NAMES = ["tin", "bag", "cup", "net", "jar", "lid"]
SIZES = [(640, 480), (500, 375), (480, 720), (1000, 600)]


def scene(seed, *, images=60, spread=0.03, ids=IDS):
    """A fair detector: it finds nine objects in ten, and has weak false alarms."""
    rng = np.random.default_rng(seed)
    truth = {"images": [], "categories": [{"id": i, "name": n} for i, n in zip(ids, NAMES, strict=True)]}
    objects, found = [], []
    for image in range(1, images + 1):
        size = np.array(SIZES[rng.integers(len(SIZES))])
        truth["images"].append({"id": image, "width": int(size[0]), "height": int(size[1])})
        for number in range(rng.integers(2, 5) + 1):
            sides = rng.uniform(0.1, 0.3, 2) * size
            box = np.concatenate([rng.uniform(0.02, 0.68, 2) * size, sides])
            row = {"image_id": image, "category_id": int(rng.choice(ids)), "bbox": box.tolist()}
            if number == 0:
                found.append(row | {"score": rng.uniform(0.01, 0.3)})
                continue
            objects.append(row | {"id": len(objects) + 1, "area": float(sides.prod()), "iscrowd": 0})
            if rng.random() < 0.9:
                moved = box + np.tile(sides, 2) * rng.normal(0, spread, 4)
                found.append(row | {"bbox": np.abs(moved).tolist(), "score": rng.uniform(0.4, 1)})
    return truth | {"annotations": objects}, found


def size_of(truth, row):
    image = truth["images"][row["image_id"] - 1]
    return image["width"], image["height"]


def with_boxes(truth, rows, change):
    return [row | {"bbox": list(change(*row["bbox"], *size_of(truth, row)))} for row in rows]


def with_classes(rows, new):
    return [row | {"category_id": new.get(row["category_id"], row["category_id"])} for row in rows]


def letterbox(side):
    def change(x, y, w, h, width, height):
        gain = side / max(width, height)
        return x * gain + (side - width * gain) / 2, y * gain + (side - height * gain) / 2, w * gain, h * gain

    return change


def in_whole_pixels(canvas_width, canvas_height, stride=None):
    def change(x, y, w, h, width, height):
        gain = min(canvas_width / width, canvas_height / height)
        spare = [canvas_width - round(width * gain), canvas_height - round(height * gain)]
        left, top = ((pixels % stride if stride else pixels) // 2 for pixels in spare)
        return x * gain + left, y * gain + top, w * gain, h * gain

    return change


def scaled(gains):
    return lambda x, y, w, h, width, height: (np.array([x, y, w, h]) * np.resize(gains(width, height), 4)).tolist()


def corners(x, y, w, h, *_):
    return x, y, x + w, y + h


def y_first(x, y, w, h, width, height, unit=1):
    return [unit * value for value in (y / height, x / width, (y + h) / height, (x + w) / width)]


BOXES = {
    "--pred-frame letterbox:416": letterbox(416),
    "--pred-frame rect:640": in_whole_pixels(640, 640, stride=32),
    "--pred-frame yolo:640x384": in_whole_pixels(640, 384),
    "--pred-frame resize:512": scaled(lambda w, h: [512 / w, 512 / h]),
    "--pred-frame resize:640x384": scaled(lambda w, h: [640 / w, 384 / h]),
    "--pred-frame long-side:1024": scaled(lambda w, h: [1024 / max(w, h)]),
    "--pred-frame short-side:800": scaled(lambda w, h: [800 / min(w, h)]),
    "--pred-frame scale:0.9": scaled(lambda w, h: [0.9]),
    "--box-format xyxy": corners,
    "--box-format cxcywh": lambda x, y, w, h, *_: (x + w / 2, y + h / 2, w, h),
    "--box-format xywhn": scaled(lambda w, h: [1 / w, 1 / h]),
    "--box-format yxyxn": y_first,
    "--box-format xyxy --pred-frame letterbox:640": lambda *box: corners(*letterbox(640)(*box)),
    "--box-format xywhn --pred-frame letterbox:640": lambda *box: [value / 640 for value in letterbox(640)(*box)],
    "--box-format yxyx --pred-frame resize:1000": lambda *box: y_first(*box, unit=1000),
}
CLASSES = {
    "--class-positions": {number: place for place, number in enumerate(IDS)},
    "--class-positions --class-offset -1": {number: place + 1 for place, number in enumerate(IDS)},
    "--class-offset -1": {number: number + 1 for number in IDS},
    "--rename 2=jar,7=bag": {2: 7, 7: 2},
    "--rename 1=net,4=tin,5=cup": {1: 4, 4: 5, 5: 1},
}


def in_rising_order(fix):
    return " ".join(",".join(sorted(word.split(","))) for word in fix)


@pytest.fixture
def evaluated(cli, tmp_path):
    def run(truth, found, *arguments):
        for name, side in (("truth.json", truth), ("found.json", found)):
            (tmp_path / name).write_text(json.dumps(side))
        return json.loads(
            cli("evaluate", tmp_path / "truth.json", tmp_path / "found.json", *arguments, "--json", "-").out
        )

    return run


@pytest.mark.parametrize(("seed", "advice"), list(enumerate([*BOXES, *CLASSES])))
def test_the_fix_undoes_the_mistake(evaluated, seed, advice):
    truth, found = scene(seed)
    wrong = with_boxes(truth, found, BOXES[advice]) if advice in BOXES else with_classes(found, CLASSES[advice])
    literal = evaluated(truth, wrong)
    assert literal["summary"]["AP"] == pytest.approx(reference(truth, wrong).stats[0], abs=1e-12)
    fix = literal["warnings"][0]["fix"]
    assert in_rising_order(fix) == advice
    assert " ".join(fix) in literal["warnings"][0]["message"]
    mended = evaluated(truth, wrong, *fix)
    assert mended["summary"]["AP"] == pytest.approx(reference(truth, found).stats[0], abs=1e-9)
    assert mended["warnings"] == []


def test_mistakes_in_boxes_and_in_classes_are_found_together():
    truth, found = scene(0)
    wrong = with_classes(with_boxes(truth, found, letterbox(640)), CLASSES["--class-positions"])
    first, second, *_ = detecteval.check(truth, wrong).warnings
    assert "pred_frame='letterbox:640'" in first["message"]
    assert second["fix"] == ["--class-positions"]


def test_the_truth_may_be_the_side_at_fault(evaluated):
    truth, found = scene(1)
    wrong = truth | {"annotations": with_boxes(truth, truth["annotations"], corners)}
    (warning,) = evaluated(wrong, found)["warnings"]
    assert warning["fix"] == ["--truth-box-format", "xyxy"]
    mended = evaluated(wrong, found, *warning["fix"])
    assert mended["summary"]["AP"] == pytest.approx(reference(truth, found).stats[0], abs=1e-9)


def test_a_renaming_that_was_given_is_part_of_the_advice(evaluated):
    truth, found = scene(2)
    wrong = with_classes(found, {2: 7, 7: 99})
    given = ["--rename", "99=bag"]
    fix = evaluated(truth, wrong, *given)["warnings"][0]["fix"]
    mended = evaluated(truth, wrong, *given, *fix)
    assert mended["summary"]["AP"] == pytest.approx(reference(truth, found).stats[0], abs=1e-9)


def test_classes_in_alphabetical_order():
    truth, found = scene(3, ids=range(6))
    wrong = with_classes(found, {number: sorted(NAMES).index(name) for number, name in enumerate(NAMES)})
    assert "alphabetical" in detecteval.check(truth, wrong).warnings[0]["message"]


def on_portraits(change):
    return lambda *box: change(*box) if box[5] > box[4] else box[:4]


def somewhere_else(x, y, w, h, width, height):
    return (x + width / 3) % (0.7 * width), (y + height / 3) % (0.7 * height), w, h


def upside_down(x, y, w, h, width, height):
    return width - x - w, height - y - h, w, h


def mistake_in_boxes(change, applies=lambda row: True):
    return lambda truth, found: (truth, [with_boxes(truth, [row], change)[0] if applies(row) else row for row in found])


def echoed(truth, found):
    echoes = with_boxes(truth, found, lambda x, y, w, h, *_: (x + w / 50, y, w, h))
    return truth, found + [row | {"score": 0.95 * row["score"]} for row in echoes]


UNMENDABLE = {
    "images-turned: portrait": mistake_in_boxes(on_portraits(lambda x, y, w, h, width, _: (y, width - x - w, h, w))),
    "images-turned: top to bottom": mistake_in_boxes(lambda x, y, w, h, _, height: (x, height - y - h, w, h)),
    "images-shifted: previous": lambda truth, found: (
        truth,
        [row | {"image_id": row["image_id"] + 1} for row in found if row["image_id"] < 60],
    ),
    "images-unlabelled: 15 images": lambda truth, found: (
        truth | {"annotations": [row for row in truth["annotations"] if row["image_id"] <= 45]},
        found,
    ),
    "part-unmatched: portrait": mistake_in_boxes(on_portraits(somewhere_else)),
    "part-unmatched: from '21' to '35'": mistake_in_boxes(somewhere_else, lambda row: 20 < row["image_id"] <= 35),
    "part-unmatched: 'cup'": mistake_in_boxes(somewhere_else, lambda row: row["category_id"] == 4),
    "images-turned: on images such as": mistake_in_boxes(upside_down, lambda row: row["image_id"] % 4 == 0),
    "images-shifted: off by 2": lambda truth, found: (
        truth,
        [row | {"image_id": row["image_id"] - 2} for row in found if row["image_id"] > 2],
    ),
    "axes-swapped: the width first": mistake_in_boxes(lambda x, y, w, h, *_: (x, y, h, w)),
    "axes-swapped: Multiply x by the width": mistake_in_boxes(scaled(lambda w, h: [h / w, w / h])),
    "boxes-displaced: take that offset": mistake_in_boxes(lambda x, y, w, h, *_: (x - 30, y, w, h)),
    "boxes-resized: The true boxes": lambda truth, found: (
        truth | {"annotations": with_boxes(truth, truth["annotations"], letterbox(416))},
        found,
    ),
    "part-unmatched: numbered like": lambda truth, found: (
        truth,
        [
            with_classes([row], dict(zip(IDS, IDS[::-1], strict=True)))[0] if row["image_id"] > 45 else row
            for row in found
        ],
    ),
    "nothing-overlaps: chance": mistake_in_boxes(somewhere_else),
    "boxes-in-one-corner: tiles": mistake_in_boxes(lambda x, y, w, h, *_: (x % 100, y % 80, min(w, 150), min(h, 120))),
    "predictions-repeated: NMS": echoed,
    "classes-unpredicted: `only_classes`": lambda truth, found: (truth, [r for r in found if r["category_id"] < 3]),
}


@pytest.mark.parametrize("kind", UNMENDABLE)
def test_what_no_option_mends_is_named(kind):
    code, words = kind.split(": ")
    warnings = {warning["code"]: warning for warning in detecteval.check(*UNMENDABLE[kind](*scene(4))).warnings}
    assert warnings.keys() - {"images-without-predictions"} == {code}
    assert words in warnings[code]["message"]
    assert "fix" not in warnings[code]


def test_the_short_side_may_have_a_cap(evaluated):
    truth, found = scene(0)
    wrong = with_boxes(truth, found, scaled(lambda w, h: [min(800 / min(w, h), 1100 / max(w, h))]))
    mended = evaluated(truth, wrong, "--pred-frame", "short-side:800x1100")
    assert mended["summary"]["AP"] == pytest.approx(reference(truth, found).stats[0], abs=1e-9)


def test_a_frame_that_is_only_near_is_said_to_be_so():
    truth, found = scene(1)
    in_rectangle = with_boxes(truth, found, in_whole_pixels(640, 640, stride=32))
    padded_more = with_boxes(truth, in_rectangle, lambda x, y, w, h, *_: (x + 16, y + 16, w, h))
    warning, *_ = detecteval.check(truth, padded_more).warnings
    assert warning["code"] == "boxes-resized"
    assert "may differ" in warning["message"] or "may be another" in warning["message"]


def test_without_sizes_the_warning_asks_for_them():
    truth, found = scene(2)
    wrong = with_boxes(truth, found, letterbox(640))
    truth["images"] = [{"id": image["id"]} for image in truth["images"]]
    (warning,) = detecteval.check(truth, wrong).warnings
    assert "size of every image" in warning["message"]
    assert "fix" not in warning


def test_a_parked_object_is_one_witness():
    """Its box is a tenth too far out in every frame, as under a scale."""
    truth, _ = scene(3, images=100)
    truth["images"] = [image | {"width": 640, "height": 480} for image in truth["images"]]
    parked = {"category_id": 1, "bbox": [100, 100, 80, 60], "area": 4800, "iscrowd": 0}
    truth["annotations"] = [parked | {"id": number, "image_id": number} for number in range(1, 101)]
    found = [row | {"bbox": [110, 110, 88, 66], "score": 0.9} for row in truth["annotations"]]
    assert not any("fix" in warning for warning in detecteval.check(truth, found).warnings)


def test_masks_that_miss_are_named_though_their_boxes_fit():
    truth, found = scene(4, images=20)
    to_square = scaled(lambda w, h: [256 / w, 256 / h])
    found = with_boxes(truth, found, to_square)
    truth["annotations"] = with_boxes(truth, truth["annotations"], to_square)
    truth["images"] = [image | {"width": 256, "height": 256} for image in truth["images"]]
    _, moved = with_masks(truth, with_boxes(truth, found, somewhere_else))
    truth, right = with_masks(truth, found)
    wrong = [row | {"bbox": own["bbox"]} for row, own in zip(moved, found, strict=True)]
    assert "nothing-overlaps" in codes(detecteval.check(truth, wrong, iou_type="segm"))
    assert codes(detecteval.check(truth, right, iou_type="segm")) == []


@pytest.mark.parametrize("seed", range(12))
def test_weak_detectors_are_quiet(seed):
    rng = np.random.default_rng(seed)
    truth, found = scene(seed, images=[5, 20, 200][seed % 3], spread=rng.uniform(0.02, 0.25))
    found = [row | {"category_id": int(rng.choice(IDS))} if rng.random() < 0.3 else row for row in found]
    assert codes(detecteval.check(truth, found)) == []


def test_a_detector_of_one_class_is_quiet_on_that_class():
    truth, found = scene(5)
    found = [row for row in found if row["category_id"] == 1]
    assert codes(detecteval.check(truth, found, only_classes=iter(["tin"]))) == []


def test_every_real_checkpoint_is_quiet(public_data):
    for run in sorted((public_data / "bccd/runs").iterdir()):
        assert not any("fix" in warning for warning in detecteval.check(public_data / "bccd/data.yaml", run).warnings)


def in_shards(folder, found, changed=lambda number, rows: rows):
    for number in range(3):
        rows = [row for row in found if row["image_id"] % 3 == number]
        (folder / f"part{number}.json").write_text(json.dumps(changed(number, rows)))
    return folder


def test_shards_give_one_warning_for_all(tmp_path):
    truth, found = scene(6)
    shards = in_shards(tmp_path, with_boxes(truth, found, letterbox(512)))
    (warning,) = detecteval.evaluate(truth, shards).warnings
    assert warning["fix"] == ["--pred-frame", "letterbox:512"]
    mended = detecteval.evaluate(truth, shards, pred_frame="letterbox:512")
    assert mended.summary["AP"] == pytest.approx(reference(truth, found).stats[0], abs=1e-9)


def test_one_shard_that_fails_is_named(tmp_path):
    truth, found = scene(7)
    shards = in_shards(tmp_path, found, lambda n, rows: with_boxes(truth, rows, somewhere_else) if n == 1 else rows)
    (warning,) = detecteval.evaluate(truth, shards).warnings
    assert "part1.json" in warning["message"]


def test_compare_offers_a_fix_only_if_every_model_needs_it():
    truth, found = scene(8)
    wrong = with_boxes(truth, found, corners)
    for other, fix in ((wrong, ["--box-format", "xyxy"]), (found, None)):
        warning = detecteval.compare(truth, {"a": other, "b": wrong}, bootstrap=20).warnings[0]
        assert (warning["code"], warning.get("fix")) == ("box-format", fix)


@pytest.mark.parametrize("frame", ["letterbox", "letterbox:0", "scale:1x2", "crop:640", "resize:nan", 640])
def test_a_frame_that_is_none_is_refused(frame):
    with pytest.raises(InputError, match="letterbox:640"):
        detecteval.evaluate(*scene(0, images=2), pred_frame=frame)


def test_a_frame_needs_the_sizes_of_the_images():
    truth, found = scene(0, images=2)
    truth["images"] = [{"id": image["id"]} for image in truth["images"]]
    with pytest.raises(InputError, match="size of 2 images is unknown"):
        detecteval.evaluate(truth, found, pred_frame="letterbox:640")


# Evaluator


def batches_of(truth, found):
    def columns(rows, image):
        own = [row for row in rows if row["image_id"] == image["id"]]
        return own, {"boxes": [row["bbox"] for row in own], "labels": [row["category_id"] for row in own]}

    for image in truth["images"]:
        _, target = columns(truth["annotations"], image)
        rows, prediction = columns(found, image)
        target |= {"image_id": image["id"], "orig_size": [image["height"], image["width"]]}
        yield [prediction | {"scores": [row["score"] for row in rows]}], [target]


def streamed(batches, **options):
    evaluator = Evaluator(**{"box_format": "xywh", "names": dict(zip(IDS, NAMES, strict=True))} | options)
    for batch in batches:
        evaluator.update(*batch)
    return evaluator


@pytest.mark.parametrize(
    ("advice", "options"),
    [
        ("--pred-frame letterbox:416", {"pred_frame": "letterbox:416"}),
        ("--box-format yxyxn", {"box_format": "yxyxn", "truth_box_format": "xywh"}),
        ("--class-positions", {"class_positions": True}),
    ],
)
def test_an_evaluator_names_the_keywords_that_mend(advice, options):
    truth, found = scene(9)
    wrong = with_boxes(truth, found, BOXES[advice]) if advice in BOXES else with_classes(found, CLASSES[advice])
    message = streamed(batches_of(truth, wrong)).compute().warnings[0]["message"]
    assert message.endswith(f"Give {', '.join(f'{name}={value!r}' for name, value in options.items())}.")
    mended = streamed(batches_of(truth, wrong), **options).compute()
    assert mended.summary["AP"] == pytest.approx(reference(truth, found).stats[0], abs=1e-9)
    assert codes(mended) == []


def test_an_evaluator_sees_corners_that_both_sides_give_as_sizes():
    truth, found = scene(11)
    found = with_boxes(truth, found, corners)
    truth["annotations"] = with_boxes(truth, truth["annotations"], corners)
    assert "boxes-outside-image" in codes(streamed(batches_of(truth, found)).compute())


def test_an_evaluators_sample_is_bounded_and_does_not_depend_on_the_order():
    truth, found = scene(10, images=400)
    batches = list(batches_of(truth, with_classes(found, {2: 7, 7: 2})))
    whole = streamed(batches)
    merged = pickle.loads(pickle.dumps(streamed(batches[:150:-1]))).merge(streamed(batches[150::-1]))
    assert codes(whole.compute())[0] == "classes-mismatched"
    assert merged.compute().warnings == whole.compute().warnings
    assert len(merged._kept) == len(whole._kept) < len(batches)


@pytest.mark.parametrize(
    ("label", "box", "is_padding"),
    [(-1, [0, 0, 0, 0], True), (-100, [-1, -1, -1, -1], True), (-1, [0, 0, 5, 5], False), (0, [0, 0, 0, 0], False)],
)
def test_padding_is_passed_over_and_what_may_be_padding_is_named(label, box, is_padding):
    evaluator = Evaluator(protocol="voc12")
    target = {"boxes": [[20, 20, 60, 60], box], "labels": [0, label]}
    evaluator.update([{"boxes": [[20, 20, 60, 60], [0] * 4], "labels": [0, -1], "scores": [0.1, 0]}], [target])
    result = evaluator.compute()
    assert result.summary["AP"] == (1 if is_padding else 0.5)
    assert ("padding-counted" in codes(result)) != is_padding

"""What AP lacks is split into parts that add up, and the blame is true."""

import pytest
from scenes import random_scene, reference, tiny_scene

import detecteval
from detecteval.api.result_base import view_of


def at(x, width=40):
    return (x, 0, width, 40)


def explained(objects, predictions, **options):
    return detecteval.evaluate(*tiny_scene(objects, predictions), errors=True, **options)


def split_of(result, name):
    split = result.to_dict()["classes"][name]["errors"]["ap_split"]
    return {part: loss for part, loss in split.items() if abs(loss) > 1e-12}


def test_the_split_in_exact_arithmetic():
    objects = [(1, "a", at(100 * place)) for place in range(6)]
    predictions = [
        (1, "a", at(700), 0.95),  # on nothing
        (1, "a", at(0), 0.9),
        (1, "a", at(100), 0.85),  # the peak of 2/3, which serves the hit before it too
        (1, "a", at(1), 0.8),  # a duplicate
        (1, "a", at(200), 0.4),  # a precision of 3/5, under the threshold
        (1, "a", at(300, 12), 0.3),  # loose
        (1, "b", at(400), 0.2),
    ]
    result = explained(objects, predictions, protocol="voc12")
    assert split_of(result, "a") == pytest.approx(
        {"background": (2 / 3 + 1 / 5) / 6, "duplicate": 1 / 5 / 6}
        | dict.fromkeys(["localization", "classification", "missed"], 1 / 6)
    )
    assert result._view().about("a") == (
        "has AP 0.322, on only 6 objects, and loses most to loose boxes (0.167), then to objects with no box (0.167). "
        "At confidence 0.5 the detector finds 2 of 6 objects (33%), and 2 of its 4 boxes are false. Of the 4 missed, "
        "1 is found under the threshold, 1 given no box, 1 seen only as another class and 1 boxed too loosely."
    )


def test_a_box_that_passes_half_of_the_thresholds_loses_half_to_tightness():
    result = explained([(1, "a", at(0, 100))], [(1, "a", at(0, 72), 0.9)])
    assert split_of(result, "a") == pytest.approx({"tightness": 0.5})
    assert result._view().verdict().endswith("The mAP is 0.500, and loses most to loose boxes (0.500).")


def test_objects_that_were_never_seen_get_the_blame():
    objects = [(image, "a", at(0)) for image in range(28)]
    predictions = [(image, "b", at(0), 0.9) for image in range(3)]
    result = explained(objects, predictions, protocol="voc12")
    assert result.errors.loc["a", "classification"] > result.errors.loc["a", "missed"]  # as TIDE has it
    assert split_of(result, "a") == pytest.approx({"missed": 25 / 28, "classification": 3 / 28})
    assert "loses most to objects with no box (0.893)." in result._view().about("a")


@pytest.mark.parametrize("seed", range(4))
def test_the_parts_add_up_to_what_pycocotools_finds_lacking(seed):
    scene = random_scene(seed, images=20)
    split = detecteval.evaluate(*scene, errors=True).to_dict()["errors"]["ap_split"]
    ap, ap50 = reference(*scene).stats[:2]
    assert (sum(split.values()), split["tightness"]) == pytest.approx((1 - ap, ap50 - ap))


@pytest.mark.parametrize(("protocol", "perfect"), [("voc07", 1), ("voc12", 1), ("ultralytics-8.3", 0.995)])
@pytest.mark.parametrize("seed", range(3))
def test_the_parts_add_up_in_every_class(seed, protocol, perfect):
    document = detecteval.evaluate(*random_scene(seed, images=20), errors=True, protocol=protocol).to_dict()
    for record in document["classes"].values():
        if record["objects"]:
            assert sum(record["errors"]["ap_split"].values()) == pytest.approx(perfect - record["AP"])
            assert sum(record["errors"]["never_found"].values()) == record["at_threshold"]["never_found"]


@pytest.mark.parametrize("seed", range(6))
def test_a_repaired_class_equals_evaluating_the_repaired_predictions(seed):
    """Many scores tie, so each repaired box must take its exact place in its true class."""
    objects = [(image, "ab"[image % 2], at(0)) for image in range(30)]
    scores = [(image * 7 + seed) % 4 / 4 + 0.1 for image in range(30)]
    false = [(image, "ab"[image % 2], at(300), scores[image - 1]) for image in range(0, 30, 3)]
    right = [(*own, score) for own, score in zip(objects, scores, strict=True)]
    confused = [(image, "a" if image % 5 < 2 else name, *rest) for image, name, *rest in right]
    errors = explained(objects, confused + false).errors.loc["(all)"]
    complete = [(*own, {"id": number, "area": 1600, "iscrowd": 0}) for number, own in enumerate(objects, 1)]
    assert errors.AP + errors.classification == pytest.approx(reference(*tiny_scene(complete, right + false)).stats[1])


def test_without_scores_only_the_misses_are_explained():
    view = explained([(1, "a", at(0)), (1, "a", at(100))], [(1, "a", at(0), 0.1)], unscored=True)._view()
    assert view.verdict() == "The detector finds 1 of 2 objects (50%), and 0 of its 1 box is false."
    assert view.about("a").endswith("The missed object is given no box.")
    assert [table.rows for table in view.why("a")] == [[["given no box", "1", "100%"]]]


def test_a_released_result_claims_only_what_its_keys_show():
    document = explained([(1, "a", at(0, 100))], [(1, "a", at(0, 72), 0.4)]).to_dict()
    record = document["classes"]["a"]
    for errors in (document["errors"], record["errors"]):
        del errors["ap_split"], errors["never_found"]
    del document["at_threshold"], record["at_threshold"]["under_threshold"], record["at_threshold"]["never_found"]
    view = view_of(document)
    assert view.verdict() == "The mAP is 0.500, and loses most to loose boxes (at least 0.500)."
    assert view.about("a").endswith("finds 0 of 1 object (0%), since it gives no box.")
    assert view.why("a") == view.why(None) == []

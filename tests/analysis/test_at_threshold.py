"""The numbers at the threshold, against a tally of pycocotools' matches."""

from collections import Counter

import numpy as np
import pytest
from scenes import codes, random_scene, reference, tiny_scene

import detecteval

BOX = (0, 0, 10, 10)
FAR = (50, 50, 10, 10)


def judged(truth, predictions):
    """By pycocotools at IoU 0.5: boxes as (image, class, score, is a hit), objects with their finders' scores."""
    names = {category["id"]: category["name"] for category in truth["categories"]}
    evaluation = reference(truth, predictions)
    boxes, objects = [], {}
    for record in evaluation.evalImgs:
        if record is None or record["aRng"] != evaluation.params.areaRng[0]:
            continue
        score_of = dict(zip(record["dtIds"], record["dtScores"], strict=True))
        for score, match, ignored in zip(
            record["dtScores"], record["dtMatches"][0], record["dtIgnore"][0], strict=True
        ):
            if not ignored:
                boxes.append((record["image_id"], names[record["category_id"]], score, match > 0))
        for identifier, match, ignored in zip(record["gtIds"], record["gtMatches"][0], record["gtIgnore"], strict=True):
            if not ignored:
                objects[identifier] = (record["image_id"], names[record["category_id"]], score_of.get(match, -np.inf))
    return boxes, objects


def tally(boxes, objects, images, threshold):
    calls = [box for box in boxes if box[2] >= threshold]
    surplus = Counter(box[0] for box in calls)
    surplus.subtract(image for image, _, _ in objects)
    tp = sum(box[3] for box in calls)
    return {
        "tp": tp,
        "fp": len(calls) - tp,
        "fn": len(objects) - tp,
        "never_found": sum(score == -np.inf for _, _, score in objects),
        "under_threshold": sum(-np.inf < score < threshold for _, _, score in objects),
        "count_error": sum(map(abs, surplus.values())) / len(images),
        "count_bias": sum(surplus.values()) / len(images),
    }


def grouped(truth):
    return {image["id"]: f"p{index // 3}" for index, image in enumerate(truth["images"])}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("unit", ["image", "group"])
def test_counts_equal_a_tally(seed, unit, either_kernel):
    truth, predictions = random_scene(seed, images=12)
    boxes, objects = judged(truth, predictions)
    groups = grouped(truth)
    document = detecteval.evaluate(truth, predictions, threshold=0.4, groups=groups, unit=unit).to_dict()
    unit_of = groups if unit == "group" else {image: image for image in groups}
    ids = {category["name"]: category["id"] for category in truth["categories"]}

    for name, record in [(None, document), *document["classes"].items()]:
        own_boxes = [box for box in boxes if name in (None, box[1])]
        own_objects = [item for item in objects.values() if name in (None, item[1])]
        expected = tally(own_boxes, own_objects, groups, 0.4)
        assert {key: record["at_threshold"][key] for key in expected} == pytest.approx(expected)

        rates = {"per_image": expected["fp"] / 12, "per_group": expected["fp"] / 4}
        if name is not None:
            positives = {unit_of[image] for image, _, _ in own_objects}
            holding = {unit_of[item["image_id"]] for item in truth["annotations"] if item["category_id"] == ids[name]}
            false_on = [unit_of[image] for image, _, score, hit in own_boxes if score >= 0.4 and not hit]
            for key, units in (("per_positive", positives), ("per_negative", set(unit_of.values()) - holding)):
                rates[key] = sum(own in units for own in false_on) / len(units) if units else None
        assert record["at_threshold"]["false_alarms"] == pytest.approx(rates)


@pytest.mark.parametrize("seed", range(9))
def test_rules_pick_the_best_of_all_thresholds(seed):
    truth, predictions = random_scene(seed, images=12)
    boxes, objects = judged(truth, predictions)
    groups = grouped(truth)
    table = {score: tally(boxes, objects.values(), groups, score) for _, _, score, _ in boxes}

    def chosen(**options):
        result = detecteval.evaluate(truth, predictions, shared_threshold=True, groups=groups, **options)
        pooled = result.to_dict()["at_threshold"]["threshold"]
        assert set(result.thresholds.values()) == {pooled}
        return pooled

    def f1(counts):
        return 2 * counts["tp"] / (2 * counts["tp"] + counts["fp"] + counts["fn"])

    assert chosen(at="f1") == max(table, key=lambda score: (f1(table[score]), score))
    for per, places in (("image", 12), ("group", 4)):
        allowed = [score for score, counts in table.items() if counts["fp"] <= 2 * places]
        best = max(allowed, key=lambda score: (table[score]["tp"], score), default=None)
        assert chosen(at="false-alarms=2", froc_per=per) == best

    curve = detecteval.evaluate(truth, predictions).confidence_table()
    assert curve["threshold"].tolist() == sorted(table, reverse=True)
    assert curve["box_f1"].tolist() == pytest.approx([f1(table[score]) for score in curve["threshold"]])


def test_a_shared_threshold_on_units_pools_the_classes_that_occur():
    objects = [(1, "a", BOX), (2, "a", BOX), (3, "b", BOX), (4, "b", BOX)]
    found = [(1, "a", BOX, 0.9), (2, "a", BOX, 0.2), (3, "b", BOX, 0.8), (4, "b", BOX, 0.7)]
    found += [(3, "a", FAR, 0.3), (1, "b", FAR, 0.4)]
    truth, predictions = tiny_scene(objects, found)
    truth["categories"] += [{"id": number, "name": f"absent{number}"} for number in range(3, 9)]
    # At 0.7, J is 3/4 - 0; at 0.2, it is 1 - 2/4, but would be 1 - 2/28 with the absent classes.
    result = detecteval.evaluate(truth, predictions, at="youden", shared_threshold=True)
    assert set(result.thresholds.values()) == {0.7}


def test_a_shared_threshold_is_recognised_on_the_data_that_chose_it(waste):
    chosen = detecteval.evaluate(*waste, at="f1", shared_threshold=True)
    assert "threshold-chosen-here" in codes(detecteval.evaluate(*waste, thresholds_from=chosen))


def test_a_class_without_a_threshold_misses_its_objects():
    scene = tiny_scene([(1, "a", BOX), (1, "b", FAR)], [(1, "a", BOX, 0.9), (1, "b", FAR, 0.8)])
    result = detecteval.evaluate(*scene, thresholds_from={"a": 0.5})
    pooled = result.to_dict()["at_threshold"]
    assert (pooled["threshold"], pooled["tp"], pooled["fn"], pooled["recall"]) == (None, 1, 1, 0.5)
    assert "1 class without a threshold ('b')" in " ".join(str(result).split())


def test_a_rate_that_no_threshold_keeps_is_unreachable():
    scene = tiny_scene([(1, "a", BOX), (2, "a", BOX)], [(1, "a", FAR, 0.9), (1, "a", BOX, 0.8)])
    record = detecteval.evaluate(*scene, at="false-alarms=0").to_dict()["classes"]["a"]["one_vs_rest"]
    assert (record["threshold"], record["unreachable"]) == (None, {"rule": "false-alarms=0.0", "best": 0.5})


def test_a_rate_is_met_whatever_its_rounding():
    found = [(image, "a", FAR, 0.9) for image in range(29)] + [(0, "a", BOX, 0.5)]
    scene = tiny_scene([(0, "a", BOX)], found, images=range(100))
    document = detecteval.evaluate(*scene, at="false-alarms=0.29", froc_rates="0.28,0.29").to_dict()
    assert document["at_threshold"]["threshold"] == 0.5
    assert document["froc"]["sensitivity_at"] == {"0.28": 0, "0.29": 1}


@pytest.mark.parametrize("seed", [0, 3, 6, 7])
def test_froc_equals_numpys_interpolation(seed):
    truth, predictions = random_scene(seed, images=12)
    boxes, objects = judged(truth, predictions)
    counts = [tally(boxes, objects.values(), range(12), score) for score in sorted({box[2] for box in boxes})[::-1]]
    rates = np.array([0, *(count["fp"] / 4 for count in counts)])
    found = np.array([0, *(count["tp"] / len(objects) for count in counts)])
    wanted = [0, 0.3, 1, 2.6, 5, 100]
    expected = {"linear": np.interp(wanted, rates, found), "step": [found[rates <= rate].max() for rate in wanted]}
    for how, values in expected.items():
        options = {"groups": grouped(truth), "froc_per": "group", "froc_rates": wanted, "froc_interpolation": how}
        froc = detecteval.evaluate(truth, predictions, **options).to_dict()["froc"]
        assert froc["sensitivity_at"] == pytest.approx(dict(zip(map("{:g}".format, wanted), values, strict=True)))
        assert froc["mean"] == pytest.approx(np.mean(values))


@pytest.mark.parametrize("seed", range(8))
def test_strata_sum_to_the_whole_and_equal_a_tally(seed):
    truth, predictions = random_scene(seed, images=12)
    for annotation in truth["annotations"]:
        if annotation["id"] % 4:
            annotation["attributes"] = {"grade": annotation["id"] % 3}
    _, objects = judged(truth, predictions)
    document = detecteval.evaluate(truth, predictions, strata=["area:1024,4096", "grade"]).to_dict()

    def values(annotation):
        size = "<1024" if annotation["area"] < 1024 else "1024-4096" if annotation["area"] < 4096 else ">=4096"
        return {"area": size, "grade": str(annotation.get("attributes", {}).get("grade", "(not given)"))}

    counted = [annotation for annotation in truth["annotations"] if annotation["id"] in objects]
    for attribute, strata in document["strata"].items():
        assert sum(stratum["objects"] for stratum in strata.values()) == document["data"]["objects"]
        assert sum(stratum["found"] for stratum in strata.values()) == document["at_threshold"]["tp"]
        for value, stratum in strata.items():
            own = [objects[annotation["id"]] for annotation in counted if values(annotation)[attribute] == value]
            for name, record in [(None, stratum), *stratum["classes"].items()]:
                scores = [score for _, label, score in own if name in (None, label)]
                assert (record["objects"], record["found"]) == (len(scores), sum(score >= 0.5 for score in scores))


def test_macro_averages_do_not_depend_on_absent_classes():
    truth, predictions = random_scene(1, images=12)
    longer = truth | {"categories": [*truth["categories"], {"id": 99, "name": "absent"}]}
    averages = [detecteval.evaluate(side, predictions).to_dict()["one_vs_rest"] for side in (truth, longer)]
    assert averages[0] == averages[1]


def test_every_sense_of_missed_has_its_own_name(waste):
    result = detecteval.evaluate(*waste, errors=True)
    pooled = result.to_dict()["at_threshold"]
    misses = result.outcomes["miss"].value_counts().to_dict()
    assert misses == {"under threshold": pooled["under_threshold"], "never found": pooled["never_found"]}
    assert sum(misses.values()) == pooled["fn"] == result.worst_images["missed"].sum()
    assert "\nunseen " in str(result)


def test_columns_say_what_they_count(waste):
    result = detecteval.evaluate(*waste)
    table = result.per_class
    assert table["box_recall"].tolist() == (table["box_tp"] / table["objects"]).tolist()
    assert table["unit_f1"].tolist() == (2 * table["tp"] / (2 * table["tp"] + table["fp"] + table["fn"])).tolist()
    assert result.to_flat()["box_precision"] == table["box_tp"].sum() / (table["box_tp"] + table["box_fp"]).sum()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shared_threshold": True}, "Give at='f1'"),
        ({"froc_per": "group"}, "needs the groups"),
        ({"froc_rates": "1,-1"}, "from 0 to"),
        ({"froc_rates": 1e308}, "from 0 to"),
        ({"at": "false-alarms=-1"}, "from 0 up"),
        ({"strata": "area:1,x"}, "its edges"),
        ({"strata": ["area", "Area:5"]}, "twice"),
        ({"strata": "size"}, "have only 'area', "),
        ({"unscored": True, "at": "f1"}, "needs scores"),
        ({"unscored": True, "froc_rates": 1}, "needs scores"),
        ({"unscored": True, "max_dets": 5}, "needs scores"),
    ],
)
def test_what_cannot_apply_is_refused(options, words, waste):
    with pytest.raises(detecteval.InputError, match=words):
        detecteval.evaluate(*waste, **options)


def test_a_classifier_has_no_false_alarms_per_image():
    with pytest.raises(detecteval.InputError, match="specificity=X"):
        detecteval.classify([0, 1], [0.1, 0.9], at="false-alarms=1")

"""`merge_classes`, against pycocotools on relabelled files."""

import json

import numpy as np
import pandas as pd
import pytest
from scenes import codes, federated, random_scene, reference, summary_as_stats, tiny_scene

import detecteval

BOX = (0, 0, 10, 10)
FAR = (50, 50, 10, 10)


def relabelled(truth, predictions, merged):
    name_of = {category["id"]: merged.get(category["name"], category["name"]) for category in truth["categories"]}
    id_of = {name: number for number, name in enumerate(sorted(set(name_of.values())), 1)}

    def moved(rows):
        return [row | {"category_id": id_of[name_of[row["category_id"]]]} for row in rows]

    categories = [{"id": number, "name": name} for name, number in id_of.items()]
    return truth | {"annotations": moved(truth["annotations"]), "categories": categories}, moved(predictions)


def batches(truth, predictions):
    for image in truth["images"]:
        objects, boxes = (
            [row for row in side if row["image_id"] == image["id"]] for side in (truth["annotations"], predictions)
        )
        target = {key: [row[key] for row in objects] for key in ("area", "iscrowd")} | {"image_id": image["id"]}
        sides = [
            {"boxes": [row["bbox"] for row in side], "labels": [row["category_id"] for row in side]}
            for side in (boxes, objects)
        ]
        yield [sides[0] | {"scores": [row["score"] for row in boxes]}], [sides[1] | target]


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("how", ["table", "supercategory", "all"])
def test_merging_equals_evaluating_relabelled_files(seed, how, either_kernel, tmp_path):
    truth, predictions = random_scene(seed, classes=6)
    rng = np.random.default_rng(seed)
    names = {category["id"]: category["name"] for category in truth["categories"]}
    merged = {name: str(rng.choice(["plastic", "glass"])) for name in list(names.values())[1:]}
    if how == "all":
        merged = dict.fromkeys(names.values(), "object")
    for category in truth["categories"]:
        category["supercategory"] = merged.get(category["name"], "none")
    option = merged if how == "table" else how

    sides = relabelled(truth, predictions, merged)
    result = detecteval.evaluate(truth, predictions, merge_classes=option)
    assert summary_as_stats(result.summary) == pytest.approx(reference(*sides).stats.tolist(), abs=1e-12)
    expected = detecteval.evaluate(*sides).to_dict()["classes"]
    assert result.to_dict()["classes"] == expected

    for parity in (0, 1):
        shard = [row for row in predictions if row["image_id"] % 2 == parity]
        (tmp_path / f"part{parity}.json").write_text(json.dumps(shard))
    assert detecteval.evaluate(truth, tmp_path, merge_classes=option).to_dict()["classes"] == expected

    evaluator = detecteval.Evaluator(names=names, box_format="xywh", merge_classes=how if how == "all" else merged)
    for batch in batches(truth, predictions):
        evaluator.update(*batch)
    assert evaluator.compute().to_dict()["classes"] == expected


SCENE = tiny_scene(
    [(1, "cup", BOX), (1, "jar", FAR), (2, "bag", BOX)], [(1, "bag", BOX, 0.9), (2, "cup", BOX, 0.8)], images=[1, 2, 3]
)


@pytest.mark.parametrize(
    "text",
    [
        "class,merged\ncup,plastic\nbag,plastic\n",
        "cup,plastic\nbag,plastic\n",
        "Waste classes\n\nMerged;Class\nplastic;Cup\n\nplastic;bag\n;jar\n",
        "fine\tcoarse\ncup\tplastic\nbag\tplastic\nbottle\tplastic\njar\tjar\n",
        "id,name,parent\n7,cup,plastic\n8,bag,plastic\n",
        "2,plastic\n1.0,plastic\n",
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    (tmp_path / "classes.csv").write_text(text)
    result = detecteval.evaluate(*SCENE, merge_classes=tmp_path / "classes.csv")
    assert (result.per_class["box_tp"].to_dict(), codes(result)) == ({"plastic": 2, "jar": 0}, [])


@pytest.mark.parametrize(
    "given",
    [
        {"plastic": ["cup", "bag"]},
        {"class": ["cup", "bag"], "merged": ["plastic"] * 2},
        pd.DataFrame({"class": ["cup", "bag"], "merged": "plastic"}),
    ],
)
def test_mappings_and_frames(given):
    assert detecteval.evaluate(*SCENE, merge_classes=given).per_class["box_tp"].to_dict() == {"plastic": 2, "jar": 0}


@pytest.mark.parametrize("name", ["plastic", "bottle"])
def test_a_class_that_only_the_model_has_is_kept(name):
    truth, _ = tiny_scene([(image, "cup" if image % 4 else "bag", BOX) for image in range(80)], [])
    predictions = [{"image_id": i, "category_name": name, "bbox": BOX, "score": i / 80} for i in range(80)]
    for option in ({"plastic": ["cup", "bag", "bottle"]}, "all"):
        result = detecteval.evaluate(truth, predictions, merge_classes=option)
        assert (result.summary["AP"], set(codes(result)) - {"one-label"}) == (pytest.approx(1), set())


def test_only_classes_takes_either_kind_of_name():
    merged = {"plastic": ["cup", "bag"]}
    objects = [
        detecteval.evaluate(*SCENE, merge_classes=merged, only_classes=name).per_class["objects"].to_dict()
        for name in ("plastic", "cup,jar")
    ]
    assert objects == [{"plastic": 2}, {"plastic": 1, "jar": 1}]


def test_a_misspelt_class_is_named():
    (warning,) = detecteval.check(*SCENE, merge_classes={"plastic": ["cup", "bga"]}).warnings
    assert (warning["code"], "'bga'" in warning["message"]) == ("merge-unused", True)


def test_merged_classes_that_look_alike_are_named():
    assert codes(detecteval.check(*SCENE, merge_classes={"cup": "plastic", "bag": "Plastic"})) == ["class-names-alike"]


def test_labels_are_merged_without_names():
    evaluator = detecteval.Evaluator(merge_classes={1: 0, 5: "other"})
    boxes = [[0, 0, 9, 9], [20, 20, 30, 30], [40, 40, 50, 50]]
    evaluator.update(
        [{"boxes": boxes, "labels": [0, 5, 7], "scores": [0.9] * 3}], [{"boxes": boxes, "labels": [1, 5, 7]}]
    )
    assert evaluator.compute().per_class["box_tp"].to_dict() == {"0": 1, "other": 1, "7": 1}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"merge_classes": "supercategory"}, "no class has a supercategory"),
        ({"merge_classes": {"cat": "pet"}}, "lists no class of the truth"),
        ({"merge_classes": {"plastic": ["cup"], "paper": ["cup"]}}, "both 'plastic' and 'paper'"),
        ({"merge_classes": "all", "protocol": "lvis"}, "not for merged ones"),
    ],
)
def test_refusals(options, words):
    truth, predictions = SCENE
    with pytest.raises(detecteval.InputError, match=words):
        detecteval.evaluate(federated(truth), predictions, **options)


@pytest.mark.parametrize("merged", [{1: 2}, {"bag": "CUP"}, {"bag": 2}])
def test_the_class_that_is_joined_may_go_by_its_id_or_in_another_case(merged):
    assert detecteval.evaluate(*SCENE, merge_classes=merged).per_class["box_tp"].to_dict() == {"cup": 2, "jar": 0}


def test_new_numbers_for_all_classes_are_not_taken_for_their_ids():
    result = detecteval.evaluate(*SCENE, merge_classes={1: 1, 2: 1, 3: 2})
    assert result.per_class["objects"].to_dict() == {"1": 2, "2": 1}


def test_an_evaluator_keeps_a_listed_label_that_has_no_name():
    evaluator = detecteval.Evaluator(names=["cup", "bag"], merge_classes={"cup": "plastic", 5: "plastic"})
    evaluator.update([{"boxes": [BOX], "labels": [5], "scores": [0.9]}], [{"boxes": [BOX], "labels": [0]}])
    assert evaluator.compute().per_class.loc["plastic", "box_tp"] == 1

"""Open Images' rules, on constructed boxes."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scenes import codes

import detecteval
from detecteval import InputError

CORNERS = ["XMin", "YMin", "XMax", "YMax"]
ANCESTORS = {
    "animal": [],
    "pet": [],
    "bird": ["animal"],
    "cat": ["animal", "pet"],
    "lion": ["cat", "animal"],
    "paw": [],
}
# The cat stands in two places, with the lion under only one.
CAT_AS_ANIMAL = {"LabelName": "cat", "Subcategory": [{"LabelName": "lion"}], "Part": [{"LabelName": "paw"}]}
TREE = {
    "LabelName": "root",
    "Subcategory": [
        {"LabelName": "animal", "Subcategory": [{"LabelName": "bird"}, CAT_AS_ANIMAL]},
        {"LabelName": "pet", "Subcategory": [{"LabelName": "cat"}]},
    ],
}
NAMES = list(ANCESTORS)


def scene(seed, images=10):
    rng = np.random.default_rng(seed)

    def rows(count):
        low = rng.integers(0, 3, (count, 2))
        corners = pd.DataFrame(np.hstack([low, low + rng.integers(2, 6, (count, 2))]) / 8, columns=CORNERS)
        return corners.assign(
            ImageID=[f"i{n}" for n in rng.integers(0, images, count)], LabelName=rng.choice(NAMES, count)
        )

    boxes = rows(40).assign(IsGroupOf=(rng.random(40) < 0.25).astype(int))
    labels = rows(25)[["ImageID", "LabelName"]].assign(Confidence=rng.integers(0, 2, 25))
    found = rows(300).assign(Score=rng.random(300))
    found.loc[:5, "XMax"] = found["XMin"]
    return boxes, labels, found


def area(box):
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def shared(one, other):
    return area([*np.maximum(one[:2], other[:2]), *np.minimum(one[2:], other[2:])])


def is_or_is_under(rows, upper):
    return rows[[upper in (own, *ANCESTORS[own]) for own in rows.LabelName]]


def ap_by_the_rules(name, boxes, labels, found, threshold):
    objects = is_or_is_under(boxes, name)
    negative = labels[(labels.Confidence == 0) & labels.LabelName.isin([name, *ANCESTORS[name]])]
    judged = {*objects.ImageID, *is_or_is_under(labels[labels.Confidence == 1], name).ImageID, *negative.ImageID}
    taken, hits = set(), []
    for _, row in found[(found.LabelName == name) & found.ImageID.isin(judged)].sort_values("Score")[::-1].iterrows():
        box = row[CORNERS].to_numpy(float)
        if not area(box):
            continue
        ious, shares = {}, {}
        for index, true in objects[objects.ImageID == row.ImageID].iterrows():
            other = true[CORNERS].to_numpy(float)
            if true.IsGroupOf:
                shares[index] = shared(box, other) / area(box)
            else:
                ious[index] = shared(box, other) / (area(box) + area(other) - shared(box, other))
        single, group = max(ious, key=ious.get, default=None), max(shares, key=shares.get, default=None)
        if ious.get(single, 0) >= threshold and single not in taken:
            taken.add(single)
            hits.append(True)
        elif shares.get(group, 0) < threshold:
            hits.append(False)
        elif group not in taken:
            taken.add(group)
            hits.append(True)
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return np.maximum.accumulate(precision[::-1])[::-1][hits].sum() / len(objects)


def aps_by_the_rules(boxes, labels, found, thresholds=(0.5,)):
    return {name: np.mean([ap_by_the_rules(name, boxes, labels, found, t) for t in thresholds]) for name in NAMES}


@pytest.mark.usefixtures("either_kernel")
@pytest.mark.parametrize(("seed", "iou"), [(0, [0.5]), (1, [0.5]), (2, [0.5]), (3, [0.5, 0.7])])
def test_the_rules(seed, iou):
    boxes, labels, found = scene(seed)
    result = detecteval.evaluate(boxes, found, protocol="openimages", hierarchy=TREE, image_labels=labels, iou=iou)
    assert result.per_class["AP"].to_dict() == pytest.approx(aps_by_the_rules(boxes, labels, found, iou))


def test_an_evaluator_follows_the_rules():
    boxes, labels, found = scene(4)
    found = found[found.LabelName != "pet"]
    names = [name for name in NAMES if name != "pet"]  # an ancestor that the model does not know
    boxes = boxes[boxes.LabelName != "pet"]
    evaluator = detecteval.Evaluator(protocol="openimages", hierarchy=TREE, image_labels=labels, names=names)

    def item(rows, image):
        own = rows[rows.ImageID == image]
        extra = {"scores": own.Score} if "Score" in own else {"iscrowd": own.IsGroupOf, "image_id": image}
        return {"boxes": own[CORNERS].to_numpy() * 800, "labels": list(map(names.index, own.LabelName)), **extra}

    for image in sorted({*boxes.ImageID, *labels.ImageID}):
        evaluator.update([item(found, image)], [item(boxes, image)])
    result = pickle.loads(pickle.dumps(evaluator)).compute()
    assert result.per_class["AP"].to_dict() == pytest.approx(aps_by_the_rules(boxes, labels, found))


def one_cat(image="a", name="cat", **more):
    return {"ImageID": [image], "LabelName": [name], "XMin": [0], "YMin": [0], "XMax": [0.5], "YMax": [0.5], **more}


def test_units_are_the_images_that_were_checked():
    labels = {"ImageID": ["b", "c", "d"], "LabelName": ["animal", "lion", "paw"], "Confidence": [0, 1, 0]}
    found = pd.concat(pd.DataFrame(one_cat(image, Score=[0.9])) for image in "abcde")
    result = detecteval.evaluate(one_cat(), found, protocol="openimages", hierarchy=TREE, image_labels=labels)
    cat = result.to_dict()["classes"]["cat"]
    assert (cat["one_vs_rest"]["positives"], cat["one_vs_rest"]["negatives"]) == (1, 1)
    assert (cat["at_threshold"]["tp"], cat["at_threshold"]["fp"]) == (1, 2)
    assert result.to_dict()["data"]["images"] == 4
    assert "images-not-judged" in codes(result)
    assert result.label_suspects["class"].isin(["animal", "pet"]).sum() == 0  # the copies are no labels


def test_a_doubled_label_is_suspected_once_and_not_for_each_ancestor():
    twice = pd.concat([pd.DataFrame(one_cat(name="lion"))] * 2)
    result = detecteval.evaluate(twice, one_cat(name="paw", Score=[0.1]), protocol="openimages", hierarchy=TREE)
    assert result.label_suspects.query("kind == 'duplicate'")["class"].tolist() == ["lion"]


def test_what_is_lacking_is_named():
    found = one_cat(Score=[0.9])
    assert "open-images-incomplete" in codes(detecteval.evaluate(one_cat(), found, protocol="openimages"))
    with pytest.raises(InputError, match=r"lacks 1 class of the truth \('Cat'\), which is all"):
        detecteval.evaluate(one_cat(name="Cat"), found, protocol="openimages", hierarchy=TREE)
    machine_made = {"ImageID": ["a"], "LabelName": ["cat"], "Confidence": [0.8]}
    with pytest.raises(InputError, match=r"row 0: Confidence is '0.8'"):
        detecteval.evaluate(one_cat(), found, protocol="openimages", image_labels=machine_made)


def chain(*names):
    first, *rest = names
    return {"LabelName": first} | ({"Subcategory": [chain(*rest)]} if rest else {})


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (chain("root", "cat", "pet", "cat"), "cyclic.*cat > pet > cat"),
        (chain("root", "cat", "cat"), "cyclic"),
        (chain("root", "cat", "root"), "cyclic"),
        ({"Subcategory": [chain("cat", "pet"), chain("pet", "x"), chain("x", "cat")]}, "cyclic"),
        ({"Subcategory": [{"name": "cat"}]}, "under the root.*has no LabelName"),
        ({"Subcategory": [{"LabelName": "cat", "Subcategory": "lion"}]}, "not a list"),
        ([], "holds no class"),
    ],
)
def test_a_broken_hierarchy_is_refused(tree, words, tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(tree))
    with pytest.raises(InputError, match=f"tree.json.*{words}"):
        detecteval.evaluate(one_cat(), one_cat(Score=[1]), protocol="openimages", hierarchy=tmp_path / "tree.json")


@pytest.mark.parametrize(("names", "warned"), [(["/m/01yrx"], True), ([], True), (["/m/01yrx", "animal"], False)])
def test_labels_that_name_no_class_of_the_truth_are_warned_of(names, warned):
    labels = pd.DataFrame({"ImageID": "a", "LabelName": names, "Confidence": 1})
    result = detecteval.evaluate(
        one_cat(), one_cat(Score=[1]), protocol="openimages", hierarchy=TREE, image_labels=labels
    )
    assert any("judged only where it has a box" in own["message"] for own in result.to_dict()["warnings"]) == warned


def test_a_detector_of_leaves_alone_is_told_to_predict_the_ancestors():
    images = [f"image{number}" for number in range(40)]
    truth = pd.concat(pd.DataFrame(one_cat(image)) for image in images)
    result = detecteval.evaluate(truth, truth.assign(Score=0.9), protocol="openimages", hierarchy=TREE)
    (message,) = [own["message"] for own in result.to_dict()["warnings"] if own["code"] == "classes-unpredicted"]
    assert "Repeat each prediction for the ancestors" in message

"""Predictions without scores."""

import itertools

import numpy as np
import pytest
from pycocotools import mask
from scenes import random_scene, tiny_scene, with_masks

import detecteval


def unscored(predictions):
    return [{key: value for key, value in record.items() if key != "score"} for record in predictions]


def best_counts(objects, boxes):
    """Of all one-to-one matchings: the most hits, and then the fewest false alarms."""
    if not objects or not boxes:
        return 0, len(boxes)
    crowd = [item["iscrowd"] for item in objects]
    near = mask.iou([box["bbox"] for box in boxes], [item["bbox"] for item in objects], crowd) >= 0.5
    on_crowd = (near & np.array(crowd, bool)).any(axis=1)
    choices = [[None, *(index for index in np.flatnonzero(row) if not crowd[index])] for row in near]
    outcomes = []
    for choice in itertools.product(*choices):
        taken = [index for index in choice if index is not None]
        if len(taken) == len(set(taken)):
            false = sum(index is None and not excused for index, excused in zip(choice, on_crowd, strict=True))
            outcomes.append((len(taken), -false))
    hits, false = max(outcomes)
    return hits, -false


@pytest.mark.parametrize("seed", range(16))
def test_counts_are_those_of_the_best_of_all_matchings(seed, either_kernel):
    truth, predictions = random_scene(seed, classes=3)
    counts = np.zeros(2, int)
    for image, category in itertools.product(truth["images"], truth["categories"]):
        objects, boxes = (
            [row for row in side if (row["image_id"], row["category_id"]) == (image["id"], category["id"])]
            for side in (truth["annotations"], predictions)
        )
        counts += best_counts(objects, boxes)
    pooled = detecteval.evaluate(truth, unscored(predictions), unscored=True).to_dict()["at_threshold"]
    assert [pooled["tp"], pooled["fp"]] == counts.tolist()


def test_the_closest_pair_gives_way_to_a_larger_matching():
    objects = [(1, "a", (0, 0, 10, 10)), (1, "a", (3, 0, 10, 10))]
    scene = tiny_scene(objects, [(1, "a", (1, 0, 10, 10), 0.9), (1, "a", (-3, 0, 10, 10), 0.8)])
    hits = [detecteval.evaluate(*scene, unscored=flag).to_dict()["at_threshold"]["tp"] for flag in (False, True)]
    assert hits == [1, 2]


@pytest.mark.parametrize("seed", range(10))
def test_no_order_of_rows_or_images_matters(seed):
    truth, predictions = random_scene(seed, images=12, classes=3)
    for annotation in truth["annotations"]:
        annotation["grade"] = annotation["id"] % 2
    options = {"unscored": True, "strata": ["area", "grade"], "errors": True, "localized": True}

    def numbers(truth, predictions):
        document = detecteval.evaluate(truth, predictions, **options).to_dict()
        del document["errors"]["worst_images"], document["warnings"]  # they name images
        for stratum in itertools.chain(*(strata.values() for strata in document["strata"].values())):
            for record in (stratum, *stratum["classes"].values()):
                record["ci"] = np.round(record["ci"]["recall"] or [], 12).tolist()
        return document

    rng = np.random.default_rng(seed)
    ids = [image["id"] for image in truth["images"]]
    new_id = dict(zip(ids, rng.permutation(ids).tolist(), strict=True))

    def shuffled(rows):
        moved = [row | {"image_id": new_id[row["image_id"]], "score": rng.random()} for row in rows]
        return [moved[index] for index in rng.permutation(len(moved))]

    other = truth | {"annotations": unscored(shuffled(truth["annotations"]))}
    assert numbers(other, shuffled(predictions)) == numbers(truth, unscored(predictions))


def test_what_needs_a_ranking_is_null(tmp_path):
    truth, predictions = with_masks(*random_scene(1, images=12))
    options = {"iou_type": "segm", "unit": "object", "target": "who-tb-2014"}
    result = detecteval.evaluate(truth, unscored(predictions), unscored=True, **options).with_errors()
    document = result.to_dict()
    ranked = [*document["summary"].values(), document["froc"]["mean"], document["one_vs_rest"]["macro"]["auc"]]
    assert {*ranked, document["errors"]["AP"], document["calibration"], document["at_threshold"]["threshold"]} == {None}
    assert document["one_vs_rest"]["macro"]["sensitivity"] > 0
    for member in ("pr_curve", "roc_curve", "froc_curve", "confidence_table", "threshold_table", "plot_pr"):
        with pytest.raises(detecteval.InputError):
            getattr(result, member)(result.per_class.index[0])
    assert "Scores were not used" in result.report(tmp_path).read_text("utf-8")


TRUTH = "0 0.2 0.2 0.2 0.2\n0 0.7 0.7 0.2 0.2\n"
SQUARE = "0.1 0.1 0.3 0.1 0.3 0.3 0.1 0.3"


@pytest.mark.parametrize(
    "row", ["0.2 0.2 0.2 0.2", "0.2 0.2 0.2 0.2 0.01", "0.2 0.2 0.2 0.2 0.9 7", SQUARE, f"{SQUARE} 0.3"]
)
def test_yolo_rows_may_have_a_score_or_none(row, tmp_path):
    for folder, text in (("truth", TRUTH), ("found", f"0 {row}\n0 0.5 0.1 0.1 0.1\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(text)
    pooled = detecteval.evaluate(tmp_path / "truth", tmp_path / "found", unscored=True).to_dict()["at_threshold"]
    assert (pooled["tp"], pooled["fp"], pooled["fn"]) == (1, 1, 1)


FILES = {
    "found.json": '[{"image_id": "a", "category_id": "cat", "bbox": [0, 0, 9, 9]}]',
    "other.json": '{"image": "a", "objects": [{"label": "cat", "bbox": [0, 0, 9, 9]}]}',
    "found.csv": "image,class,x,y,w,h\na,cat,0,0,9,9\n",
    "a.xml": "<annotation><object><name>cat</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>9</xmax><ymax>9</ymax>"
    "</bndbox></object></annotation>",
}


@pytest.mark.parametrize("name", FILES)
def test_the_refusal_points_to_the_flag_which_then_works(name, cli, tmp_path):
    (tmp_path / "truth.csv").write_text(FILES["found.csv"])
    (tmp_path / name).write_text(FILES[name])
    refused = cli("evaluate", "truth.csv", name)
    assert (refused.status, "--unscored" in refused.err) == (2, True)
    document = cli("evaluate", "truth.csv", name, "--unscored", "--json", "-").json
    assert document["at_threshold"]["f1"] == 1
    assert not [warning for warning in document["warnings"] if "score" in warning["code"]]


def test_a_second_annotators_document_serves_as_predictions():
    truth, _ = random_scene(1, crowds=False)
    assert detecteval.evaluate(truth, truth, unscored=True).to_dict()["at_threshold"]["f1"] == 1


def test_batches_need_no_scores():
    target = {"boxes": [[0, 0, 9, 9], [20, 20, 40, 40]], "labels": [0, 0], "hard": [True, False]}
    found = {"boxes": [[0, 0, 9, 9]], "labels": [0]}
    with pytest.raises(detecteval.InputError, match="unscored=True"):
        detecteval.Evaluator().update([found], [target])
    evaluator = detecteval.Evaluator(unscored=True, strata="hard")
    for _ in range(2):
        evaluator.update([found], [target])
    strata = evaluator.compute().to_dict()["strata"]["hard"]
    assert {value: stratum["found"] for value, stratum in strata.items()} == {"false": 0, "true": 2}


def test_equally_bad_images_are_listed_by_name():
    truth, predictions = tiny_scene([(image, "cup", (0, 0, 9, 9)) for image in (1, 2)], [(1, "cup", (0, 0, 9, 9), 1)])
    truth["images"] = [
        {"id": 1, "file_name": "c.jpg"},
        {"id": 2, "file_name": "b.jpg"},
        {"id": 3, "file_name": "a.jpg"},
    ]
    result = detecteval.evaluate(truth, [*predictions, predictions[0] | {"image_id": 3}], unscored=True)
    assert result.worst_images.reset_index()["image"].tolist() == ["a.jpg", "b.jpg"]


def test_tables_show_no_column_that_needs_scores(cli, examples):
    waste = examples / "waste"
    files = waste / "truth.json", waste / "checkpoints/epoch30.json"
    printed = cli("evaluate", *files, "--unscored", "--slices", waste / "sites.csv", "--details").out
    assert "By site" in printed
    assert [words for words in ("mAP (95%)", "AUC", "under") if words in printed] == []


def test_an_empty_column_of_scores_is_pointed_to_the_option():
    truth = {"image": ["a.jpg"], "class": ["cup"], "bbox": [[0, 0, 9, 9]]}
    with pytest.raises(detecteval.InputError, match="unscored"):
        detecteval.evaluate(truth, truth | {"score": [float("nan")]})

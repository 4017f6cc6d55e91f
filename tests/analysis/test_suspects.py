"""Label suspects, on scenes whose faults are put there by construction."""

import gzip
import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scenes import random_scene, tiny_scene

import detecteval
from detecteval.analysis.matched import Matched
from detecteval.analysis.suspects import SUSPECT_KINDS

pytestmark = pytest.mark.filterwarnings("ignore::detecteval.InputWarning")

BOX = (100, 100, 100, 100)
COLUMNS = ["image", "kind", "class", "suggested_class", "object_id", "x", "y", "w", "h", "suspicion", "reason"]
FAULTS = {
    "im1.jpg": ("missing", None),
    "im2.jpg": ("wrong_class", 902),
    "im3.jpg": ("bad_box", 903),
    "im4.jpg": ("spurious", 904),
    "im5.jpg": ("duplicate", 906),
    "im6.jpg": ("degenerate", 907),
}


def with_sound_images(objects, predictions):
    """Sixty more images, each with a label that the model finds and a false alarm of low score."""
    sound = [(image, ("cat", "dog")[image % 2]) for image in range(100, 160)]
    hits = [(image, name, BOX, image / 200) for image, name in sound]
    noise = [(image, name, (400, 300, 50, 50), image / 2000) for image, name in sound]
    return tiny_scene([*objects, *((*row, BOX) for row in sound)], [*predictions, *hits, *noise])


def faulty_scene():
    objects = [
        (2, "dog", BOX, {"id": 902}),
        (3, "cat", (150, 100, 100, 100), {"id": 903}),
        (4, "cat", BOX, {"id": 904}),
        (5, "cat", BOX, {"id": 905}),
        (5, "cat", (102, 100, 100, 100), {"id": 906}),
        (6, "cat", (100, 100, 0, 0), {"id": 907}),
    ]
    return with_sound_images(objects, [(image, "cat", BOX, 0.97) for image in (1, 2, 3, 5)])


def suspects_of(scene, **options):
    return detecteval.evaluate(*scene, **options).label_suspects


def listed(suspects):
    assert suspects["image"].is_unique
    return {row.image: (row.kind, row.object_id) for row in suspects.itertuples()}


def test_each_fault_is_listed_and_nothing_else(either_kernel):
    suspects = suspects_of(faulty_scene())
    assert list(suspects) == COLUMNS
    assert listed(suspects) == FAULTS
    rows = suspects.set_index("kind")
    assert rows.loc["missing", ["class", "suggested_class", *"xywh"]].tolist() == ["cat", "cat", *BOX]
    assert rows.loc["wrong_class", ["class", "suggested_class"]].tolist() == ["dog", "cat"]
    assert rows.loc["bad_box", list("xywh")].tolist() == [150, 100, 100, 100]
    assert pd.isna(rows.loc["bad_box", "suggested_class"])
    assert rows.loc["bad_box", "reason"] == (
        "The model sees 'cat' nearby with confidence 0.97, but its IoU with this label is only 0.33."
    )


def test_the_arrays_point_to_the_object_and_the_evidence():
    curves = detecteval.evaluate(*faulty_scene())._curves
    suspects = curves.label_suspects()
    kinds = [SUSPECT_KINDS[kind] for kind in suspects.kind]
    assert dict(zip(kinds, suspects.object, strict=True)) == dict(zip(SUSPECT_KINDS, [-1, 0, 1, 2, 4, 5], strict=True))
    sources = {
        kind: curves.matches.ranking.source[row] for kind, row in zip(kinds, suspects.row, strict=True) if row >= 0
    }
    assert sources == {"missing": 0, "wrong_class": 1, "bad_box": 2}
    assert suspects.table(curves.matched, most=2)["kind"].tolist() == ["degenerate", "duplicate"]


@pytest.mark.parametrize("rescale", [lambda score: math.log(score / (1 - score)), lambda score: score * 1e-12])
def test_neither_the_scale_of_scores_nor_the_threshold_matters(rescale):
    truth, predictions = faulty_scene()
    rescaled = [record | {"score": rescale(record["score"])} for record in predictions]
    suspects = suspects_of((truth, rescaled), at="f1")
    assert listed(suspects) == FAULTS
    assert suspects["suspicion"].tolist() == suspects_of((truth, predictions), threshold=0.99)["suspicion"].tolist()


def test_unscored_predictions_are_evidence_too():
    truth, predictions = faulty_scene()
    suspects = suspects_of((truth, [record for record in predictions if record["score"] > 0.1]), unscored=True)
    assert listed(suspects) == FAULTS
    assert not suspects["reason"].str.contains("confidence").any()


@pytest.mark.parametrize("options", [{"iou_type": "segm"}, {"iou_type": "keypoints", "sigmas": [0.2, 0.2]}])
def test_other_shapes(options):
    truth, predictions = faulty_scene()
    for record in (*truth["annotations"], *predictions):
        x, y, w, h = record["bbox"]
        record |= {"segmentation": [[x, y, x + w, y, x + w, y + h, x, y + h]], "keypoints": [x, y, 2, x + w, y + h, 2]}
    assert listed(suspects_of((truth, predictions), **options)) == FAULTS


def test_the_more_confident_prediction_leads_and_one_thing_is_listed_once():
    predictions = [(1, "cat", BOX, 0.6), (2, "cat", BOX, 0.9), (2, "dog", (105, 100, 100, 100), 0.8)]
    suspects = suspects_of(with_sound_images([], predictions))
    assert suspects[["image", "class"]].to_numpy().tolist() == [["im2.jpg", "cat"], ["im1.jpg", "cat"]]


def test_a_label_that_the_model_also_finds_is_doubted_less():
    predictions = [(1, "cat", BOX, 0.9), (1, "dog", BOX, 0.6), (2, "cat", BOX, 0.9)]
    suspects = suspects_of(with_sound_images([(1, "dog", BOX), (2, "dog", BOX)], predictions))
    suspicion = suspects.set_index("image")["suspicion"]
    assert suspicion["im2.jpg"] > 2 * suspicion.get("im1.jpg", 0)


@pytest.mark.parametrize("protocol", ["coco", "voc12", "ultralytics-8.4"])
def test_crowds_are_left_alone(protocol):
    crowds = [(image, "cat", (0, 0, 400, 400), {"iscrowd": 1}) for image in (1, 2, 2)]
    predictions = [(1, "cat", BOX, 0.9), (3, "cat", BOX, 0.9)]
    assert listed(suspects_of(with_sound_images(crowds, predictions), protocol=protocol)) == {
        "im3.jpg": ("missing", None)
    }


def test_difficult_objects_are_left_alone():
    objects = [(image, "cat", BOX, {"difficult": 1}) for image in (1, 2, 3)]
    predictions = [(1, "dog", BOX, 0.9), (2, "cat", (150, 100, 100, 100), 0.9)]
    assert suspects_of(with_sound_images(objects, predictions), protocol="voc12").empty


def test_lvis_misses_a_label_only_where_the_class_was_verified():
    elsewhere = (300, 100, 100, 100)
    predictions = [(2, "cat", elsewhere, 0.9), *((image, "cat", BOX, 0.9) for image in (1, 2, 3))]
    truth, found = with_sound_images([(2, "cat", elsewhere)], predictions)
    for image in truth["images"]:
        image["neg_category_ids"] = [1] * (image["id"] == 3)
        image["not_exhaustive_category_ids"] = [1] * (image["id"] == 2)
    truth["categories"] = [category | {"frequency": "f"} for category in truth["categories"]]
    assert listed(suspects_of((truth, found), protocol="lvis")) == {"im3.jpg": ("missing", None)}


def test_the_list_is_bounded():
    truth, predictions = tiny_scene([(image, "cat", (0, 0, 0, 0)) for image in range(1500)], [])
    assert len(suspects_of((truth, predictions))) == 1000
    truth["annotations"] *= 4
    assert len(suspects_of((truth, predictions))) == 1200


@pytest.mark.parametrize("seed", range(6))
def test_no_object_is_listed_twice_and_the_likeliest_leads(seed):
    suspects = detecteval.evaluate(*random_scene(seed, images=30))._curves.label_suspects()
    objects = suspects.object[suspects.object >= 0]
    assert 0 < objects.size == np.unique(objects).size
    assert (np.diff([1, *suspects.suspicion, 0]) <= 0).all()


@pytest.mark.parametrize(
    ("objects", "predictions"), [([(1, "cat", BOX)], []), ([(1, "cat", BOX)], [(1, "cat", BOX, 1)])]
)
def test_without_evidence_the_table_is_empty(objects, predictions):
    suspects = suspects_of(tiny_scene(objects, predictions))
    assert (list(suspects), len(suspects)) == (COLUMNS, 0)


def test_shards_give_what_needs_no_boxes(tmp_path):
    truth, predictions = faulty_scene()
    shards = tmp_path / "shards"
    shards.mkdir()
    for part in range(2):
        records = [record for record in predictions if record["image_id"] % 2 == part]
        (shards / f"part{part}.json").write_text(json.dumps(records))
    result = detecteval.evaluate(truth, str(shards / "*.json"), errors=True)
    suspects = result.label_suspects
    assert {f"im{image}.jpg": FAULTS[f"im{image}.jpg"] for image in (1, 2, 3)}.items() <= listed(suspects).items()
    assert suspects["x"].isna().all()
    result.report(tmp_path / "report")
    assert (tmp_path / "report" / "tables" / "label-suspects.csv").exists()

    bare = detecteval.evaluate(truth, str(shards / "*.json"))
    with pytest.raises(detecteval.InputError, match="errors=True"):
        _ = bare.label_suspects
    assert bare.report(tmp_path / "bare").exists()


def test_other_results_say_what_to_use():
    with pytest.raises(detecteval.InputError, match="Use evaluate"):
        _ = detecteval.counts(tp=1, fp=1, fn=1, tn=1).label_suspects


def test_the_overlaps_are_computed_once(monkeypatch):
    calls = []
    compute = Matched.cross_class_overlaps
    monkeypatch.setattr(Matched, "cross_class_overlaps", lambda matched: calls.append(1) or compute(matched))
    result = detecteval.evaluate(*faulty_scene())
    _ = result.errors, result.label_suspects, result.label_suspects
    assert len(calls) == 1


@pytest.mark.parametrize("file", sorted(ROOT.glob("fixtures/releases/*/pickles.gz")), ids=lambda file: file.parent.name)
@pytest.mark.parametrize("name", ["boxes", "masks"])
def test_a_released_result_gives_suspects(file, name):
    result = pickle.loads(pickle.loads(gzip.decompress(file.read_bytes()))[name]["pickle"])
    assert list(result.label_suspects) == COLUMNS


def test_a_result_without_ids_counts_its_objects():
    result = detecteval.evaluate(*faulty_scene())
    del vars(result._curves.matches)["object_ids"]  # as in a released pickle
    assert listed(result.label_suspects)["im5.jpg"] == ("duplicate", 5)


def test_unlabelled_cells_lead_on_bccd(public_data):
    suspects = suspects_of((public_data / "bccd" / "data.yaml", public_data / "bccd" / "runs" / "epoch24"))
    assert suspects["kind"].head(30).mode().tolist() == ["missing"]

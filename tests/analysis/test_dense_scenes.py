"""Images that nearly all hold every class, and the object unit that suits them."""

import numpy as np
from scenes import codes

import detecteval
from detecteval.analysis.units import DetectionUnits


def dense(images=30):
    """Every image holds both classes, but for the first, where the absent one has the highest score of all."""
    places = [{"image_id": n, "category_id": c, "bbox": [50 * c, 9, 30, 30]} for n in range(images) for c in (1, 2)]
    truth = {
        "images": [{"id": n} for n in range(images)],
        "categories": [{"id": 1, "name": "red"}, {"id": 2, "name": "white"}],
        "annotations": [places[0], *places[3:]],
    }
    scores = np.linspace(0.99, 0.01, len(places)).tolist()
    return truth, [place | {"score": score} for place, score in zip(places, scores, strict=True)]


def test_one_negative_image_gets_a_note_and_no_warning():
    result = detecteval.evaluate(*dense())
    assert result.to_dict()["classes"]["white"]["one_vs_rest"]["auc"] == 0
    assert codes(result) == []
    (note,) = result.to_dict()["notes"]
    assert note["code"] == "few-negatives"
    assert "unit='object'" in note["message"]
    assert [note["code"] for note in detecteval.evaluate(*dense(), unit="object").to_dict()["notes"]] == ["object-unit"]


def test_counting_the_unscored_objects_equals_listing_them(waste, monkeypatch):
    counted = detecteval.evaluate(*waste, unit="object").to_dict()
    monkeypatch.setattr(DetectionUnits, "cases_to_resample", DetectionUnits.cases)
    assert detecteval.evaluate(*waste, unit="object").to_dict() == counted

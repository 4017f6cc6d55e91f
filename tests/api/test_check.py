import json

import pytest
from scenes import random_scene
from writers import write

import detecteval

HEADER = "image,class,x,y,w,h\n"


@pytest.mark.parametrize("seed", range(3))
def test_shards_are_counted_as_their_records(seed, tmp_path):
    truth, predictions = random_scene(seed, images=20)
    for part in range(3):
        write(tmp_path / f"{part}.json", json.dumps([row for row in predictions if row["image_id"] % 3 == part]))
    found = detecteval.check(truth, tmp_path, max_dets=1).to_dict()
    known = [row for row in predictions if row["category_id"] in {entry["id"] for entry in truth["categories"]}]
    scores = [row["score"] for row in known]
    assert found["predictions"] == {
        "format": "coco",
        "images": len({row["image_id"] for row in known}),
        "predictions": len(known),
        "score_range": [min(scores), max(scores)],
    }
    assert (found["truth"]["images"], found["truth"]["objects"]) == (20, len(truth["annotations"]))
    assert found["classes"] == detecteval.check(truth, predictions).to_dict()["classes"]


@pytest.mark.usefixtures("either_kernel")
def test_degenerate_and_doubled_labels_get_a_note(tmp_path):
    sound = "b,can,0,0,100,100\nb,jar,0,0,100,100\na,can,0,0,100,100\nb,can,0,0,100,90\n"
    assert detecteval.check(write(tmp_path / "sound.csv", HEADER + sound)).to_dict()["notes"] == []

    odd = write(tmp_path / "odd.csv", HEADER + sound + "b,can,0,0,100,99\na,can,5,5,0,9\na,can,0,0,100,100\n")
    result = detecteval.check(odd)
    (note,) = result.to_dict()["notes"]
    assert note["code"] == "odd-labels"
    assert f"height: 1; the first is {odd}, line 7." in note["message"]
    assert f"or more): 2; the first is {odd}, line 6." in note["message"]
    assert "Nothing looks wrong" not in str(result)
    assert detecteval.check(odd, only_classes="jar").to_dict()["notes"] == []


def test_a_truth_without_classes_is_checked():
    assert detecteval.check({"images": [{"id": 1}], "annotations": []}).summary["objects"] == 0

"""A saved result opens whole, and stands for its predictions."""

import contextlib
import copy
import dataclasses
import inspect
import json
import pickle
import pickletools

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scenes import federated, random_scene, reference, summary_as_stats, with_keypoints, with_masks

import detecteval
from detecteval import InputError
from detecteval.analysis.units import Units

EXAMPLES = ROOT / "detecteval" / "examples"
WASTE = EXAMPLES / "waste"
TRUTH, MODEL, OLDER = WASTE / "truth.json", WASTE / "checkpoints/epoch30.json", WASTE / "checkpoints/epoch10.json"
NODULES = [EXAMPLES / "nodules" / name for name in ("truth.csv", "marks.csv")]
CT = {"protocol": "luna16", "ignore": EXAMPLES / "nodules/excluded.csv", "images": EXAMPLES / "nodules/scans.txt"}
SOLID = {"image": ["a", "b"], "x": [0, 5], "y": [0, 0], "z": [0, 9], "w": [9, 9], "h": [9, 9], "d": [4, 4]}
SCORES = {
    "label": ["a", "b", "c", "a"],
    "a": [0.7, 0.2, 0.1, 0.4],
    "b": [0.2, 0.7, 0.3, 0.5],
    "c": [0.1, 0.1, 0.6, 0.1],
}
EXTRAS = {"groups": WASTE / "batches.csv", "slices": WASTE / "sites.csv", "strata": "area", "bootstrap": 20}
MAKERS = {
    "boxes": lambda: detecteval.evaluate(TRUTH, MODEL),
    "every option": lambda: detecteval.evaluate(TRUTH, MODEL, at="f1", unit="object", errors=True, **EXTRAS),
    "stored thresholds": lambda: detecteval.evaluate(TRUTH, MODEL, thresholds_from={"glass": 0.2}, froc_rates=[1, 3]),
    "unscored": lambda: detecteval.evaluate(TRUTH, MODEL, unscored=True, repeats="ignore").require(
        "at_threshold/f1>0.9"
    ),
    "masks": lambda: detecteval.evaluate(*with_masks(*random_scene(1)), iou_type="segm", max_dets=[2, 3]),
    "boxes of masks": lambda: detecteval.evaluate(*with_masks(*random_scene(1)), iou=[0.3]),
    "keypoints": lambda: detecteval.evaluate(*with_keypoints(*random_scene(2)), iou_type="keypoints"),
    "lvis": lambda: detecteval.evaluate(federated(random_scene(3)[0]), random_scene(3)[1], protocol="lvis"),
    "oriented": lambda: detecteval.evaluate(*random_scene(4), iou_type="obb", protocol="ultralytics-8.4"),
    "clipped": lambda: detecteval.evaluate(*random_scene(4), protocol="ultralytics-8.3"),
    "solid": lambda: detecteval.evaluate(SOLID, SOLID | {"score": [0.9, 0.2]}, iou_type="box3d"),
    "points": lambda: detecteval.evaluate(*NODULES, **CT),
    "no predictions": lambda: detecteval.evaluate(with_masks(*random_scene(1))[0], [], iou_type="segm"),
    "comparison": lambda: detecteval.compare(TRUTH, [MODEL, OLDER], margin=0.1, **EXTRAS),
    "compared points": lambda: detecteval.compare(NODULES[0], {"a": NODULES[1], "b": NODULES[1]}, bootstrap=20, **CT),
    "two classes": lambda: detecteval.classify([0, 1, 0, 1], [0.1, 0.9, 0.6, 0.5], group=["p", "p", "q", "r"]),
    "three classes": lambda: detecteval.classify(pd.DataFrame(SCORES)),
    "ranked": lambda: detecteval.ranked(EXAMPLES / "plastic.csv", objects=10),
    "counts": lambda: detecteval.counts(tp=9, fp=1, fn=2, tn=8),
    "check": lambda: detecteval.check(TRUTH, MODEL),
}


def tables_of(result):
    """Every DataFrame that the result gives."""
    tables = {}
    for name, member in inspect.getmembers(type(result)):
        with contextlib.suppress(InputError):
            if isinstance(member, property):
                tables[name] = getattr(result, name)
            elif name.endswith(("_curve", "_table")):
                tables[name] = getattr(result, name)([*result._view().names(), None][0])
    return {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", MAKERS)
def test_it_opens_whole(name, tmp_path):
    result = MAKERS[name]()
    again = detecteval.load(result.save(tmp_path / "a.detecteval"))
    assert (type(again), again.to_dict(), str(again)) == (type(result), result.to_dict(), str(result))
    tables = tables_of(result)
    assert tables.keys() == tables_of(again).keys()
    for key, table in tables_of(again).items():
        pd.testing.assert_frame_equal(table, tables[key], obj=key)
    assert again.save(tmp_path / "b.detecteval").read_bytes() == (tmp_path / "a.detecteval").read_bytes()


def fields_of(value):
    """All that a result holds, as plain values, but for what it has only cached."""
    if dataclasses.is_dataclass(value):
        return {field.name: fields_of(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: fields_of(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(fields_of, value))
    return type(value) if isinstance(value, Units) else value


@pytest.mark.parametrize("name", ["every option", "lvis", "clipped", "points", "comparison", "compared points"])
def test_no_field_is_left_out_of_the_format(name):
    result = MAKERS[name]()
    np.testing.assert_equal(fields_of(pickle.loads(pickle.dumps(result))), fields_of(result))


@pytest.mark.parametrize("name", ["every option", "masks", "points", "comparison"])
def test_its_report_is_the_same(name, tmp_path):
    result = MAKERS[name]()
    result.report(tmp_path / "first", figures="none")
    detecteval.load(result.save(tmp_path / "a.detecteval")).report(tmp_path / "again", figures="none")
    assert files_in(tmp_path / "again") == files_in(tmp_path / "first")


@pytest.mark.parametrize("name", ["boxes", "comparison", "two classes"])
def test_a_pickle_names_no_class_but_its_own(name):
    result = MAKERS[name]()
    pickled = pickle.dumps(result, protocol=2)
    named = {value for code, value, _ in pickletools.genops(pickled) if code.name == "GLOBAL" and "detecteval" in value}
    assert named == {f"{type(result).__module__} {type(result).__name__}"}
    for twin in (pickle.loads(pickled), copy.deepcopy(result)):
        assert (twin.to_dict(), twin._read) == (result.to_dict(), result._read)


def test_it_stands_for_its_predictions_under_other_options(tmp_path):
    truth, predictions = random_scene(5, images=12)
    saved = detecteval.evaluate(truth, predictions, protocol="voc12").save(tmp_path / "a.detecteval")
    again = detecteval.evaluate(truth, saved)
    assert summary_as_stats(again.summary) == pytest.approx(reference(truth, predictions).stats)
    some = [image["id"] for image in truth["images"][4:]]
    of_some = detecteval.evaluate(truth, saved, only_images=some).summary["AP"]
    assert of_some == pytest.approx(reference(truth, predictions, imgIds=some).stats[0])


@pytest.mark.parametrize("options", [{"merge_classes": "all"}, {"only_classes": ["glass"]}, {"unscored": True}])
@pytest.mark.parametrize("saved_with_them", [False, True])
def test_it_serves_chosen_and_merged_classes(options, saved_with_them):
    saved = detecteval.evaluate(TRUTH, MODEL, **(options if saved_with_them else {}))
    direct, again = (detecteval.evaluate(TRUTH, given, **options).to_dict() for given in (MODEL, saved))
    assert again["classes"] == direct["classes"]


def test_a_truth_in_a_table_gains_its_empty_images():
    options = {"iou_type": "point", "within": 4}
    saved = detecteval.evaluate(*NODULES, **options)
    assert detecteval.evaluate(NODULES[0], saved, **options).to_dict()["classes"] == saved.to_dict()["classes"]


def test_a_job_keeps_its_baseline(cli):
    assert cli("evaluate", TRUTH, OLDER, "--at", "f1", "--save", "base.detecteval").status == 0
    shifted = [record | {"category_id": record["category_id"] + 1} for record in json.loads(MODEL.read_text())]
    with open("new.json", "w") as file:  # noqa: PTH123
        json.dump(shifted, file)
    flags = ["--bootstrap", 50, "--json", "-", "--thresholds-from", "base.detecteval"]
    kept = cli("compare", TRUTH, "base.detecteval", "new.json", "--class-offset", -1, *flags).json["models"]
    direct = cli("compare", TRUTH, OLDER, MODEL, *flags).json["models"]
    assert kept["new"]["versus_baseline"] == direct["epoch30"]["versus_baseline"]
    assert "among the inputs" in cli("evaluate", TRUTH, "base.detecteval", "--save", "base.detecteval").err
    assert "ends in .detecteval" in cli("evaluate", TRUTH, MODEL, "--save", "base.json").err


def changed_truth(change):
    truth = json.loads(TRUTH.read_text())
    change(truth, truth["annotations"][7])
    return truth


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda _, one: one["bbox"].__setitem__(0, one["bbox"][0] + 1), "objects differ in 1 image"),
        (lambda _, one: one.update(category_id=one["category_id"] % 4 + 1), "objects differ in 1 image"),
        (lambda _, one: one.update(iscrowd=1), "objects differ in 1 image"),
        (lambda truth, one: truth["annotations"].remove(one), "objects differ in 1 image"),
        (lambda truth, _: truth["images"].append({"id": 999, "file_name": "new.jpg"}), "lacks 1 image"),
        (lambda truth, _: truth["categories"][0].update(name="other"), "has objects of 'plastic'"),
    ],
)
def test_another_truth_is_refused(change, words, tmp_path):
    saved = MAKERS["boxes"]().save(tmp_path / "a.detecteval")
    with pytest.raises(InputError, match=f"a.detecteval: this result was made on another truth.*{words}"):
        detecteval.evaluate(changed_truth(change), saved)


@pytest.mark.parametrize(
    ("name", "words"), [("counts", "no one detector's"), ("unscored", "without scores"), ("points", "other shapes")]
)
def test_a_result_that_cannot_serve_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        detecteval.evaluate(TRUTH, MAKERS[name]())

"""Real results against the types in `analysis.schema`."""

import functools
import tempfile
import types
import typing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scenes import federated, random_scene, tiny_scene, with_keypoints, with_masks

import detecteval
from detecteval.analysis import schema

TRUTH, PREDICTIONS = random_scene(1, images=24, classes=2)
FILES = [image["file_name"] for image in TRUTH["images"]]
CLASS_NAMES = [category["name"] for category in TRUTH["categories"]]
LABELS = np.arange(30) % 3
SCORES = np.random.default_rng(0).random((30, 3))
GROUPS = np.arange(30) // 2

INTERVAL_OPTIONS = [{}, {"target": "who-tb-2014"}, {"prevalence": 0.1}, {"ci_level": 0.8}, {"interval": "exact"}]
SCORE_OPTIONS = [*INTERVAL_OPTIONS, {"threshold": 0.3}, {"at": "youden"}, {"at": "precision=1"}, {"max_fpr": 0.2}]
MATCHING_OPTIONS = [
    {"protocol": "voc12"},
    {"protocol": "ultralytics-8.4"},
    {"iou": [0.3, 0.6]},
    {"max_dets": 1},
    {"only_classes": CLASS_NAMES[:1]},
    {"only_images": FILES[:12]},
    {"groups": {name: index // 2 for index, name in enumerate(FILES)}},
]
DETECTION_OPTIONS = [
    *SCORE_OPTIONS,
    *MATCHING_OPTIONS,
    {"unit": "object"},
    {"localized": True},
    {"strata": "area"},
    {"at": "false-alarms=0.5", "shared_threshold": True, "froc_rates": [0, 3], "froc_interpolation": "linear"},
    {"merge_classes": "all"},
    {"thresholds_from": {CLASS_NAMES[0]: 0.4}},
]
SLICES = {"slices": {"image": FILES, "site": ["a", "b"] * 12}}
CLASSIFY_OPTIONS = [*SCORE_OPTIONS, {"group": GROUPS}, {"group": GROUPS, "unit": "row", "bootstrap": 20}]


def evaluations():
    extras = [{"bootstrap": 20}, {"errors": True}, SLICES, {"bootstrap": 20, "errors": True, **SLICES}]
    for options in [*DETECTION_OPTIONS, *extras, {"bootstrap": 20, "at": "recall=1"}]:
        yield detecteval.evaluate(TRUTH, PREDICTIONS, **options)
    yield detecteval.evaluate(TRUTH, PREDICTIONS, unscored=True, bootstrap=20, errors=True, **SLICES)
    yield detecteval.evaluate(federated(TRUTH), PREDICTIONS, protocol="lvis")
    yield detecteval.evaluate(*with_masks(TRUTH, PREDICTIONS), iou_type="segm")
    yield detecteval.evaluate(*with_keypoints(TRUTH, PREDICTIONS), iou_type="keypoints")
    nodules = ROOT / "detecteval/examples/nodules"
    yield detecteval.evaluate(nodules / "truth.csv", nodules / "marks.csv", protocol="luna16", bootstrap=20)
    yield detecteval.evaluate(TRUTH, [], bootstrap=20, errors=True, max_fpr=0.2, prevalence=0.1)
    yield detecteval.evaluate(*tiny_scene([(1, "a", (0, 0, 9, 9))], [(1, "b", (0, 0, 9, 9), 7.0)]), errors=True)


def comparisons():
    models = {"all": PREDICTIONS, "half": PREDICTIONS[::2], "same": PREDICTIONS}
    own = [{"metric": "auc"}, {"baseline": "half"}, {"fail_on_regression": True}, {"fail_on_class_regression": True}]
    own += [{"margin": 0.1, **SLICES}, {"metric": "f1", "unscored": True}, {"metric": "froc"}]
    runs = models | {"third": PREDICTIONS[::3]}
    yield detecteval.compare(TRUTH, runs, bootstrap=20, recipes={"a": ["all", "same"], "b": ["half", "third"]})
    for options in [*DETECTION_OPTIONS, *own]:
        yield detecteval.compare(TRUTH, models, bootstrap=20, **options)


def two_class_results():
    one = SCORES[:, 0]
    two = {"old": SCORES[:, 0], "new": 5 * SCORES[:, 1]}
    for options in CLASSIFY_OPTIONS:
        yield detecteval.classify(LABELS == 0, one, **options)
        yield detecteval.classify(LABELS == 0, two, **options)
    yield detecteval.classify(LABELS == 0, two).with_errors()
    yield detecteval.classify(LABELS >= 0, two, max_fpr=0.2)


def many_class_results():
    for options in CLASSIFY_OPTIONS:
        yield detecteval.classify(LABELS, SCORES, **options)
    yield detecteval.classify(LABELS, SCORES).with_errors()


def counts_results():
    for options in INTERVAL_OPTIONS:
        yield detecteval.counts(tp=9, fp=2, fn=1, tn=8, **options)
        yield detecteval.counts(tp=0, fp=0, fn=0, tn=0, **options)


def ranked_results():
    for interpolation in ("all-points", "11-point", "101-point", "none"):
        yield detecteval.ranked([0.9, 0.5], [1, 0], objects=2, interpolation=interpolation)
    yield detecteval.ranked([0.9, 0.5], [1, 0], classes=["a", "b"], objects={"a": 1, "b": 0})


def check_results():
    for options in [{}, *MATCHING_OPTIONS]:
        yield detecteval.check(TRUTH, **options)
        yield detecteval.check(TRUTH, PREDICTIONS, **options)
    yield detecteval.check(TRUTH, [])
    yield detecteval.check(TRUTH, [row | {"bbox": [2 * side for side in row["bbox"]]} for row in PREDICTIONS])


RESULTS = {
    schema.EvaluateDocument: evaluations,
    schema.CompareDocument: comparisons,
    schema.ClassifyScoresDocument: two_class_results,
    schema.ClassifyClassesDocument: many_class_results,
    schema.CountsDocument: counts_results,
    schema.RankedDocument: ranked_results,
    schema.CheckDocument: check_results,
}
hints_of = functools.cache(typing.get_type_hints)


class Validator:
    """Lists where a value departs from its type, and remembers which declared keys it has met."""

    def __init__(self, document):
        self.keys_met = set()
        # The classes of an evaluation also have each key of its summary.
        evaluation = next(iter(document.get("models", {}).values()), document)
        self._measures = dict.fromkeys(evaluation.get("summary", ()), float | None)

    def faults(self, value, expected, path=""):
        if typing.is_typeddict(expected):
            return self._record_faults(value, expected, path)
        origin = typing.get_origin(expected)
        arguments = typing.get_args(expected)
        if origin in (types.UnionType, typing.Union):
            return min((self.faults(value, member, path) for member in arguments), key=len)
        if origin is list and type(value) is list:
            return self._item_faults(enumerate(value), arguments[0], path)
        if origin is dict and type(value) is dict and all(type(key) is str for key in value):
            return self._item_faults(value.items(), arguments[1], path)
        # Types are compared exactly, since `bool` and NumPy's `float64` are subclasses of Python's numbers.
        is_allowed_literal = origin is typing.Literal and value in arguments
        is_whole_float = expected is float and type(value) is int
        if expected is typing.Any or type(value) is expected or is_allowed_literal or is_whole_float:
            return []
        return [f"{path} has the wrong type"]

    def _item_faults(self, items, expected, path):
        return [fault for key, item in items for fault in self.faults(item, expected, f"{path}/{key}")]

    def _record_faults(self, record, expected, path):
        if type(record) is not dict:
            return [f"{path} has the wrong type"]
        hints = hints_of(expected)
        required = set(expected.__required_keys__)
        if expected is schema.DetectionClass:
            hints = hints | self._measures
            required |= set(self._measures)
        faults = [f"{path}/{key} is missing" for key in required - set(record)]
        for key, value in record.items():
            if key in hints:
                self.keys_met.add((expected, key))
                faults += self.faults(value, hints[key], f"{path}/{key}")
            else:
                faults.append(f"{path}/{key} is unknown")
        return faults


def from_files(kind):
    """Only these have `inputs`."""
    examples = ROOT / "detecteval/examples"
    truth, checkpoints = examples / "waste/truth.json", examples / "waste/checkpoints"
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "classes.csv")
        pd.DataFrame(SCORES).assign(label=LABELS).to_csv(table, index=False)
        runs = {
            schema.EvaluateDocument: lambda: detecteval.evaluate(truth, checkpoints / "epoch2.json"),
            schema.CompareDocument: lambda: detecteval.compare(truth, checkpoints, bootstrap=20),
            schema.ClassifyScoresDocument: lambda: detecteval.classify(examples / "tuberculosis.csv", label="tb"),
            schema.ClassifyClassesDocument: lambda: detecteval.classify(table),
            schema.RankedDocument: lambda: detecteval.ranked(examples / "plastic.csv", objects=10),
            schema.CheckDocument: lambda: detecteval.check(truth),
        }
        return [runs[kind]()] if kind in runs else []


@functools.cache
def documents_of(kind):
    results = list(RESULTS[kind]())
    path = "models/*/summary/AP" if kind is schema.CompareDocument else "summary/*"
    with_requirements = results[0].require(f"{path}>=0")
    return [result.to_dict() for result in [*results, with_requirements, *from_files(kind)]]


@pytest.mark.parametrize("kind", RESULTS, ids=lambda kind: kind.__name__)
def test_results_have_their_declared_types(kind):
    for document in documents_of(kind):
        assert Validator(document).faults(document, kind) == [], document["signature"]


def test_every_declared_key_occurs_in_some_result():
    met = set()
    for kind in RESULTS:
        for document in documents_of(kind):
            validator = Validator(document)
            validator.faults(document, kind)
            met |= validator.keys_met
    declared = {(record, key) for record, _ in met for key in hints_of(record)}
    only_in_classify = {(schema.ModelChange, "undefined")}  # it is inherited from the change of any command
    not_in_slices = {(schema.Evaluation, "strata"), (schema.ComparedSlice, "strata")}
    assert declared - met == only_in_classify | not_in_slices


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda record: record.update(AP55=0.5), "AP55 is unknown"),
        (lambda record: record.pop("AP50"), "AP50 is missing"),
        (lambda record: record["froc"].pop("mean"), "froc/mean is missing"),
        (lambda record: record.update(objects=None), "objects has the wrong type"),
        (lambda record: record.update(objects=np.int64(3)), "objects has the wrong type"),
        (lambda record: record["one_vs_rest"]["ci"].update(auc=(0.1, 0.2)), "one_vs_rest/ci/auc has the wrong type"),
    ],
)
def test_a_spoilt_result_is_caught(spoil, fault):
    document = detecteval.evaluate(TRUTH, PREDICTIONS).to_dict()
    spoil(document["classes"][CLASS_NAMES[0]])
    assert Validator(document).faults(document, schema.EvaluateDocument) == [f"/classes/{CLASS_NAMES[0]}/{fault}"]

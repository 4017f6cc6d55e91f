"""Record what a release offers and stores, for tests/test_promises.py.

    PYTHON scripts/record_release.py NAME

PYTHON must import the release, from a checkout of its commit. The record goes to fixtures/releases/NAME. All inputs
are constructed. The script uses public names only, so it runs on every release.
"""

import contextlib
import gzip
import inspect
import io
import json
import pickle
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import detecteval
from detecteval import compat
from detecteval.cli import main

ROOT = Path(__file__).resolve().parent.parent
RELEASES = ROOT / "fixtures" / "releases"
EXAMPLES = ROOT / "detecteval" / "examples"
WASTE = "waste/truth.json waste/checkpoints/epoch30.json"
SCREENING = "tuberculosis.csv --label tb --score score"
COMMAND_LINES = {
    "evaluate": f"evaluate {WASTE} --at f1 --errors --slices waste/sites.csv --bootstrap 20 --require AP>0",
    "patients": f"evaluate {WASTE} --groups waste/batches.csv --prevalence 0.1 --max-fpr 0.2",
    "compare": "compare waste/truth.json waste/checkpoints --bootstrap 20 --fail-on-regression",
    "classify": f"classify {SCREENING} --target who-tb-2014",
    "models": "classify imbalanced.csv --label ill --score logistic forest",
    "counts": "counts --tp 120 --fp 434 --fn 13 --tn 465",
    "ranked": "ranked plastic.csv --objects 10",
    "check": f"check {WASTE}",
}
TABLES = ("per_class", "per_model", "per_slice", "errors", "confusion", "outcomes", "worst_images")
CURVES = ("pr_curve", "roc_curve", "froc_curve", "threshold_table")
# Intervals and tests may be corrected, and keys that explain a missing value go with them.
CORRECTABLE = re.compile(r"(_low|_high)$|^(p|p_adjusted)$")
OPTIONAL_KEYS = ("warnings", "notes", "undefined")


def printed(command_line: str, *paths: str | Path) -> str:
    """What the command writes to standard output, when it is run among the examples. `paths` are appended."""
    output = io.StringIO()
    with (
        contextlib.chdir(EXAMPLES),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        main([*command_line.split(), *map(str, paths)])
    return output.getvalue()


def parameters(path: str, function: Any) -> Iterator[str]:
    for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        position = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        default = "required" if parameter.default is parameter.empty else repr(parameter.default)
        yield f"{path}({name}: {position}, {default})"


def python_names() -> Iterator[str]:
    for module in (detecteval, compat):
        for name in module.__all__:
            public = getattr(module, name)
            path = f"{module.__name__}.{name}"
            yield path
            if inspect.isfunction(public) or name in ("Evaluator", "COCO", "COCOeval"):
                yield from parameters(path, public)
            if inspect.isclass(public) and not issubclass(public, Exception):
                yield from members(path, public)


def members(path: str, public: type) -> Iterator[str]:
    for name, member in inspect.getmembers(public):
        if name.startswith("_"):
            continue
        yield f"{path}.{name}"
        if inspect.isfunction(member) and member.__module__.startswith("detecteval"):
            yield from parameters(f"{path}.{name}", member)


def flags() -> Iterator[str]:
    for command in ("evaluate", "compare", "classify", "counts", "ranked", "check", "demo"):
        for flag in re.findall(r"^  (--[a-z-]+)", printed(f"{command} --help"), re.MULTILINE):
            yield f"{command} {flag}"


def key_paths(node: Any, path: str) -> Iterator[str]:
    """The first class, model or slice stands for all of them."""
    yield path
    if isinstance(node, list) and node:
        yield from key_paths(node[0], f"{path}/0")
    if not isinstance(node, dict):
        return
    keys = list(node)
    if path.endswith(("/classes", "/site")):
        keys = keys[:1]
    for key in keys:
        yield from key_paths(None if key in OPTIONAL_KEYS else node[key], f"{path}/{key}")


def json_keys() -> Iterator[str]:
    for name, command_line in COMMAND_LINES.items():
        yield from key_paths(json.loads(printed(f"{command_line} --json -")), name)


def documented_codes() -> list[str]:
    page = Path(detecteval.__file__).parent.parent / "docs" / "warnings.md"
    return re.findall(r"^\| `([a-z-]+)` \|", page.read_text("utf-8"), re.MULTILINE)


def batch(image: int) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """One image with two objects, of which one is found, and a false positive."""
    true_boxes = np.array([[2, 2, 12, 12], [14, 14, 30, 28]]) + image % 2
    predicted_boxes = np.array([[2, 2, 12, 13], [0, 20, 8, 30]])
    prediction = {"scores": [0.9 - image / 100, 0.6], "labels": [0, 1], **shapes(predicted_boxes)}
    target = {"image_id": image, "labels": [0, image % 2], **shapes(true_boxes)}
    return [prediction], [target]


def shapes(boxes: Any) -> dict[str, Any]:
    masks = np.zeros((len(boxes), 32, 32), bool)
    for mask, (left, top, right, bottom) in zip(masks, boxes, strict=True):
        mask[top:bottom, left:right] = True
    keypoints = [[[left, top, 2], [right, bottom, 2]] for left, top, right, bottom in boxes]
    return {"boxes": boxes, "masks": masks, "keypoints": np.array(keypoints, float)}


def fed(**options: Any) -> detecteval.Evaluator:
    evaluator = detecteval.Evaluator(**options)
    for image in range(4):
        evaluator.update(*batch(image))
    return evaluator


def coco_scene() -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """With a polygon, keypoints and LVIS's lists, so that every protocol and shape can read it."""

    def record(image: int, label: int, left: int) -> dict[str, Any]:
        return {
            "image_id": image,
            "category_id": label,
            "bbox": [left, 2, 10, 10],
            "segmentation": [[left, 2, left + 10, 2, left + 10, 12, left, 12]],
            "keypoints": [left, 2, 2, left + 10, 12, 2],
        }

    checked = {"neg_category_ids": [], "not_exhaustive_category_ids": []}
    truth = {
        "images": [{"id": image, "width": 32, "height": 32, **checked} for image in range(6)],
        "categories": [{"id": 1, "name": "plastic", "frequency": "f"}, {"id": 2, "name": "glass", "frequency": "r"}],
        "annotations": [record(image, 1 + image % 2, 4) for image in range(5)],
    }
    predictions = [record(image, 1 + image // 3, 4 + image % 3) | {"score": 0.9 - image / 10} for image in range(6)]
    return truth, predictions


def things_to_store() -> dict[str, Any]:
    """Between them, their pickles name every class that one can hold."""
    truth, predictions = coco_scene()
    groups = {image: f"patient {image // 2}" for image in range(6)}
    sites = {"image_id": list(range(6)), "site": list("aaabbb")}
    scores = [0.9, 0.2, 0.6, 0.7, 0.1, 0.4]
    return {
        "boxes": detecteval.evaluate(truth, predictions, errors=True, at="f1", slices=sites, bootstrap=20),
        "objects": detecteval.evaluate(truth, predictions, protocol="voc07", unit="object"),
        "patients": detecteval.evaluate(truth, predictions, groups=groups, localized=True),
        "lvis": detecteval.evaluate(truth, predictions, protocol="lvis"),
        "masks": detecteval.evaluate(truth, predictions, iou_type="segm"),
        "keypoints": detecteval.evaluate(truth, predictions, iou_type="keypoints", sigmas=[0.1, 0.1]),
        "comparison": detecteval.compare(truth, {"old": predictions[1:], "new": predictions}, bootstrap=20),
        "check": detecteval.check(truth, predictions),
        "two classes": detecteval.classify([1, 0, 1, 0, 0, 1], scores, group=list("aabbcc"), unit="row"),
        "three classes": detecteval.classify([0, 1, 2, 0, 1, 2], np.column_stack([scores, scores[::-1], [0.5] * 6])),
        "ranked": detecteval.ranked([0.9, 0.8, 0.3], [True, False, True], objects=3),
        "counts": detecteval.counts(tp=1, fp=2, fn=3, tn=4),
        "evaluator": fed(names=["plastic", "glass"], errors=True, groups=groups, at="youden"),
        "evaluator of masks": fed(iou_type="segm", thresholds_from={"0": 0.5, "1": 0.7}),
        "evaluator of keypoints": fed(iou_type="keypoints", sigmas=[0.1, 0.1]),
        "result of an evaluator": fed(errors=True).compute(),
    }


def answers(stored: Any) -> dict[str, float]:
    """The sum of each column of each table. An Evaluator first takes one more image."""
    if isinstance(stored, detecteval.Evaluator):
        stored.update(*batch(5))
        stored = stored.compute()
    sums = {}
    for name in (*TABLES, *CURVES):
        try:
            table = getattr(stored, name)
            if name in CURVES:
                table = table(next(iter(stored.thresholds), None))
        except (AttributeError, detecteval.InputError):
            continue  # this kind of result has no such table
        for column, values in table.select_dtypes("number").items():
            if not CORRECTABLE.search(str(column)):
                sums[f"{name}/{column}"] = float(values.abs().clip(upper=1e9).sum())
    return sums


def record(folder: Path) -> None:
    folder.mkdir(parents=True)
    offered = {
        "python": list(python_names()),
        "flags": list(flags()),
        "json": list(json_keys()),
        "codes": documented_codes(),
    }
    (folder / "offered.json").write_text(json.dumps(offered, indent=0) + "\n", "utf-8")

    stored = {}
    for name, thing in things_to_store().items():
        pickled = pickle.dumps(thing)
        stored[name] = {"pickle": pickled, "answers": answers(pickle.loads(pickled))}
    (folder / "pickles.gz").write_bytes(gzip.compress(pickle.dumps(stored), mtime=0))

    (folder / "classify.json").write_text(printed(f"classify {SCREENING} --at youden --json -"), "utf-8")
    with tempfile.TemporaryDirectory() as report:
        printed(f"evaluate {WASTE} --at f1 --report", report)
        (folder / "thresholds.json").write_bytes(Path(report, "thresholds.json").read_bytes())
    evaluation = printed(f"evaluate {WASTE} --at youden --json -")
    (folder / "evaluate.json").write_text(json.dumps(json.loads(evaluation)) + "\n", "utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore", detecteval.InputWarning)
    record(RELEASES / sys.argv[1])

"""A public name stays for good once it is released, so each new one is listed here on purpose."""

import ast
import json
import re

import record_release
from conftest import ROOT
from record_release import RELEASES

# Beyond what fixtures/releases records. A comparison has the members of a result too.
NEW_NAMES = {
    "": "load",
    "Result": "confidence_table label_suspects per_stratum plot_confidence plot_image save",
    "Comparison": "changes",
    "compat": "install mask",
    "compat.COCO": "print_function",
    "compat.COCOeval": "evalImgs ious lvis_style print_function stats_as_dict",
}
NEW_OPTIONS = """
    auc_interval class_positions config froc_interpolation froc_per froc_rates hierarchy ignore image_labels keep_boxes
    margin merge_classes pred_frame recipes repeats report_images save shared_threshold strata title truth_box_format
    unscored within
"""
NEW_PARAMETERS = "faster_coco_eval image lvis_style path print_function"
INTEGRATIONS = {
    "torchmetrics": "DetectionMetric",
    "transformers": "compute_metrics",
    "ultralytics": "Validations attach",
}
MEMBERS = {
    ("torchmetrics", "DetectionMetric"): "compute forward persistent plot reset result update",
    ("ultralytics_validations", "Validations"): "compare history latest",
}


def released(kind):
    records = (json.loads((folder / "offered.json").read_text("utf-8")) for folder in RELEASES.iterdir())
    return [entry for record in records for entry in record[kind]]


def arguments_in(python, flags):
    """A flag counts under the name of its keyword."""
    keywords = re.findall(r"\((\w+):", " ".join(python))
    return {*keywords, *(flag.partition("--")[2].replace("-", "_") for flag in flags)}


def test_the_new_names_are_the_listed_ones():
    listed = {f"{owner}.{name}".lstrip(".") for owner, names in NEW_NAMES.items() for name in names.split()}
    listed |= {f"Comparison.{name}" for name in NEW_NAMES["Result"].split()}
    new = set(record_release.python_names()) - set(released("python"))
    assert {name.removeprefix("detecteval.") for name in new if "(" not in name} == listed


def test_the_new_keywords_and_flags_are_the_listed_ones():
    now = arguments_in(record_release.python_names(), record_release.flags())
    before = arguments_in(released("python"), released("flags"))
    assert now - before == {*NEW_OPTIONS.split(), *NEW_PARAMETERS.split()}


def statements_of(integration):
    """Read and not imported, since its framework may be missing."""
    return ast.parse((ROOT / "detecteval" / "integrations" / f"{integration}.py").read_bytes()).body


def test_the_integrations_offer_the_listed_names():
    for integration, names in INTEGRATIONS.items():
        assert f"__all__ = {names.split()}" in map(ast.unparse, statements_of(integration))
    for (integration, name), members in MEMBERS.items():
        (public,) = (node for node in statements_of(integration) if getattr(node, "name", None) == name)
        methods = (node.name for node in public.body if isinstance(node, ast.FunctionDef))
        assert sorted(method for method in methods if not method.startswith("_")) == members.split()

"""All that the page's script draws from: `Data` in `script/types.d.ts`."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detecteval.analysis.curves import Curves
from detecteval.analysis.errors import KINDS, MISSED
from detecteval.analysis.evidence import Evidence
from detecteval.analysis.schema import BinaryRecord
from detecteval.data.problems import printable
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block
from detecteval.report.page.charts import class_charts, overall_charts
from detecteval.report.page.dials import UNIT_STATISTICS, Dial, class_dials, pooled_dial, with_kinds_of_error
from detecteval.report.page.image_sources import links_to
from detecteval.report.page.sample import Sample, sample_of_changes, sample_of_model
from detecteval.report.page.scene import Part, Scene
from detecteval.report.page.suspects import Review
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import LABELS, circumstances, statistics_table
from detecteval.report.views.error_tables import CAUSES
from detecteval.report.writers.markup import as_html

MOST_CLASSES_IN_FULL = 1_500


class PageData(NamedTuple):
    content: Part
    pooled: Dial | None
    dials: dict[str, Dial]
    evidence: Evidence | None
    sample: Sample | None
    files: list[str | None]  # of the page's images, as far as they may be shown


def page_data(view: View, curves: Curves, folder: Path, *, shows_files: bool) -> PageData:
    weakest_first = view.weakest_first()
    in_full = set(weakest_first[:MOST_CLASSES_IN_FULL])
    pooled = pooled_dial(view, curves)
    dials = class_dials(view, curves, pooled, in_full)
    evidence = curves.evidence(dict(view.document))
    if evidence and pooled:
        dials = with_kinds_of_error(dials, evidence)
    label_of = {name: label for label, name in enumerate(view.names())}
    content: Part = {
        **_words(view),
        "places": curves.places(),
        "classes": _classes(view, curves, dials, in_full),
        "weakestFirst": np.array([label_of[name] for name in weakest_first], int),
        "pooled": pooled.packed() if pooled else None,
        "charts": overall_charts(view, curves),
        "sole": label_of[sole] if (sole := _sole_name(view, curves)) is not None else None,
        "scene": None,
        "suspects": None,
        "key": "",
    }
    if evidence is None:
        return PageData(content, pooled, dials, None, None, [])

    is_comparison = view.standings() is not None
    review = None if is_comparison else Review.of(curves)
    if review:
        sample = sample_of_model(evidence, review.first.image, review.rows())
    else:
        sample = sample_of_changes(evidence, view.models_by_interest())
    scene = Scene(evidence, sample, Closeness.of(view.settings))
    every_file = evidence.images.files if shows_files else None
    files = [every_file[image] if every_file else None for image in sample.images.tolist()]
    content["scene"] = scene.columns(dials, strata=view.strata_attributes())
    content["scene"]["images"]["link"] = links_to(files, folder)
    content["scene"]["isWhole"] = sample.images.size == len(evidence.images)
    content["scene"]["isComparison"] = is_comparison
    if review:
        content["suspects"] = review.columns(scene)
        # The browser keeps the reader's marks under this, so a report with other suspects starts afresh.
        content["key"] = hashlib.sha256(ascii(content["suspects"]["lines"]).encode()).hexdigest()
    return PageData(content, pooled, dials, evidence, sample, files)


def _words(view: View) -> Part:
    closeness = Closeness.of(view.settings) if view.settings.get("iou_type") else None
    worded = closeness.worded if closeness else str
    return {
        "unit": view.unit,
        "noun": "model" if view.names_are_models else "class",
        "words": {
            "singular": worded("box"),
            "plural": worded("boxes"),
            "tooLoose": worded("boxed too loosely"),
            "closeness": closeness.name if closeness else "",
            "inRadii": bool(closeness and closeness.unit),
        },
        "isScored": not view.settings.get("unscored"),
        "unitStatistics": [(key, LABELS[key]) for key in UNIT_STATISTICS],
        "causes": [(kind, worded(CAUSES[kind])) for kind in KINDS[:MISSED]],
    }


def _classes(view: View, curves: Curves, dials: Mapping[str, Dial], in_full: set[str]) -> list[Part]:
    listed = set(view.listed_names())
    records = view.binary_records()
    thresholds = view.thresholds()
    parts = []
    for name in view.names():
        is_in_full = name in in_full
        parts.append(
            {
                "name": printable(name),
                "exactName": name,
                "isListed": name in listed,
                "storedThreshold": thresholds.get(name),
                "sentence": printable(view.about(name)) if is_in_full else "",
                "why": _as_html(view.why(name)) if is_in_full else "",
                "tables": _as_html([*view.class_blocks(name), *statistics_of(view, records, name)])
                if is_in_full
                else "",
                "charts": class_charts(view, curves, name) if is_in_full else [],
                "dial": dials[name].packed() if name in dials else None,
            }
        )
    return parts


def statistics_of(view: View, records: Mapping[str, BinaryRecord], name: str) -> list[Block]:
    """`records` are the view's."""
    if name not in records:
        return []
    title = "Statistics" + circumstances(records[name], view.settings)
    return [statistics_table(records[name], title, view.settings["ci_level"])]


def _sole_name(view: View, curves: Curves) -> str | None:
    """A result of one name and no images needs no view but the overview."""
    names = view.listed_names()
    return names[0] if len(names) == 1 and not curves.places() and not view.standings() else None


def _as_html(blocks: Sequence[Block]) -> str:
    return as_html(blocks, with_links=True)

"""The result of `evaluate`, from matches."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from detecteval.analysis.averages import averages
from detecteval.analysis.boxes import at_threshold
from detecteval.analysis.document import Document, as_messages, header
from detecteval.analysis.froc import froc, pooled_sweep
from detecteval.analysis.matched import Matched
from detecteval.analysis.one_vs_rest import (
    few_negatives_notes,
    one_vs_rest,
    one_vs_rest_warnings,
    rare_positives_warnings,
)
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import (
    BinaryRecord,
    DataCounts,
    DetectionClass,
    EvaluateDocument,
    Evaluation,
    Measures,
    Settings,
)
from detecteval.analysis.units import DetectionUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, defined, mean_of_defined
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.progress import announce
from detecteval.data.spelling import spell
from detecteval.detection.matches import Matches
from detecteval.detection.scoring import score_classes
from detecteval.geometry.registry import geometry_named

_EVALUATION_KEYS = ("data", "summary", "ci", "classes", "one_vs_rest", "froc")
_OBJECTS_ONLY = warning_codes.OBJECT_UNIT.saying(
    "The units are the true objects, so false alarms on background do not enter the one-vs-rest statistics. "
    "They do enter AP, box precision and FROC.",
)

_FEWEST_SHAPES = 30
_FEW_FOUND = 0.25
_USUAL_IOU = 0.5


def describe_evaluation(matched: Matched, units: DetectionUnits, plan: Plan) -> Document:
    """`describe_detector`, for code that handles any command's document."""
    return dict(describe_detector(matched, units, plan))


def describe_detector(
    matched: Matched, units: DetectionUnits, plan: Plan, *, only_ap: bool = False
) -> EvaluateDocument:
    """`only_ap` spares the bootstrap its slow part: FROC, and the boxes' precision and recall."""
    document = describe_estimates(matched, units, plan)
    if plan.bootstrap:
        from detecteval.analysis.detection_intervals import add_box_intervals, add_metric_intervals

        add_metric_intervals(document, matched.matches, units, plan, "AP")
        if not only_ap:
            add_box_intervals(document, matched.matches, plan, plan.draws(units.clusters))
    return plan.held_to_target(document, "classes/*/one_vs_rest")


def numbers_only(document: EvaluateDocument) -> Evaluation:
    """An evaluation as part of a larger result, which has the settings and warnings."""
    parts: Mapping[str, Any] = document
    return cast(Evaluation, {key: parts[key] for key in _EVALUATION_KEYS if key in parts})


def describe_estimates(matched: Matched, units: DetectionUnits, plan: Plan) -> EvaluateDocument:
    """The document without the bootstrap's intervals and the target's requirements."""
    matches = matched.matches
    announce("Scoring the classes")
    measures = score_classes(matches)
    results = {name: one_vs_rest(units, label, plan) for label, name in enumerate(matches.classes)}
    records = {name: result.record for name, result in results.items()}

    warnings = [
        *matched.warnings,
        *matching_warnings(matched),
        *one_vs_rest_warnings(results, plan, expects_positives=False),
    ]
    notes = [_OBJECTS_ONLY] if plan.unit == "object" else []
    notes += rare_positives_warnings(records, plan.unit)
    notes += few_negatives_notes(records, plan.unit)
    return {
        **header("evaluate", _settings(matched, units, plan), warnings),
        "notes": as_messages(notes),
        "data": _data_counts(matches, units),
        "summary": {key: defined(mean_of_defined(per_class)) for key, per_class in measures.items()},
        "classes": _describe_classes(matches, units, measures, records),
        "one_vs_rest": averages(records.values(), plan.unit),
        "froc": froc(pooled_sweep(matches), len(matches.images)),
    }


def _settings(matched: Matched, units: DetectionUnits, plan: Plan) -> Settings:
    matches = matched.matches
    resampled = "image" if matches.images.groups is None else "group"
    return matches.protocol.settings() | plan.settings(nested=units.nested, resampled=resampled) | matched.settings


def _data_counts(matches: Matches, units: DetectionUnits) -> DataCounts:
    counts: DataCounts = {
        "images": len(matches.images),
        "objects": int(matches.objects().sum()),
        "predictions": int(matches.predictions().sum()),
    }
    if matches.images.groups is None:
        return counts
    return {"groups": units.clusters, **counts}


def _describe_classes(
    matches: Matches, units: DetectionUnits, measures: Mapping[str, Floats], records: Mapping[str, BinaryRecord]
) -> dict[str, DetectionClass]:
    predictions = matches.predictions().tolist()
    columns = {key: per_class.tolist() for key, per_class in measures.items()}
    classes: dict[str, DetectionClass] = {}
    for label, (name, record) in enumerate(records.items()):
        boxes = units.finest_sweep(label)
        own_measures = cast(Measures, {key: defined(column[label]) for key, column in columns.items()})
        classes[name] = {
            "objects": boxes.positives,
            "predictions": predictions[label],
            **own_measures,
            "at_threshold": at_threshold(boxes, record["threshold"]),
            "one_vs_rest": record,
            "froc": froc(boxes, len(matches.images)),
        }
    return classes


def matching_warnings(matched: Matched) -> list[CodedWarning]:
    is_explained = any(warning_codes.scope_of(warning) == "fitted" for warning in matched.warnings)
    return _cap_warnings(matched.matches) + ([] if is_explained else _missing_shape_warnings(matched.matches))


def _missing_shape_warnings(matches: Matches) -> list[CodedWarning]:
    """Mistakes are fitted to boxes, which may be right beside masks or keypoints that are not."""
    geometry = geometry_named(matches.protocol.geometry)
    if geometry.is_plain_box:
        return []
    findable = int(np.minimum(matches.objects(), matches.predictions()).sum())
    found = int((matches.found() & matches.counted()).sum())
    if findable < _FEWEST_SHAPES or found >= _FEW_FOUND * findable or matches.protocol.iou[0] > _USUAL_IOU:
        return []
    message = (
        f"The predicted {geometry.plural} find only {found:,} of {findable:,} objects, at any score. Check that they "
        "are in the pixels of the truth's images, without padding, and that their axes and parts are in its order."
    )
    return [warning_codes.NOTHING_OVERLAPS.saying(message)]


def _cap_warnings(matches: Matches) -> list[CodedWarning]:
    image_of_lost = matches.object_image[matches.lost_to_cap].tolist()
    if not image_of_lost:
        return []
    images = [matches.images.title(image) for image in sorted(set(image_of_lost))]
    message = (
        f"The cap of {matches.protocol.cap} predictions discards hits: "
        f"{counted(len(image_of_lost), 'object')} in {counted(len(images), 'image')} ({examples(images)}) "
        f"missed, though a discarded prediction overlaps each. Raise it with {spell('max_dets')}, unless "
        "you must match a benchmark."
    )
    return [warning_codes.CAP_DISCARDS_HITS.saying(message)]

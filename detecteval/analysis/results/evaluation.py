"""The result of `evaluate`, from matches."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from detecteval.analysis.at_threshold import BoxRecords
from detecteval.analysis.averages import averages
from detecteval.analysis.calls import Calls, applied_thresholds
from detecteval.analysis.document import as_messages, header, signature
from detecteval.analysis.froc import CPM, CPM_RULES, BoxScores, froc, pooled_scores, scores_of_class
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
    Froc,
    Measures,
    Settings,
)
from detecteval.analysis.threshold_warnings import capped_calls_warnings, finds_nothing_notes
from detecteval.analysis.thresholds import shared_threshold
from detecteval.analysis.units import DetectionUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, defined, mean_of_defined
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.progress import announce
from detecteval.data.spelling import spell
from detecteval.detection.matches import Matches
from detecteval.detection.scoring import score_classes
from detecteval.geometry.registry import geometry_named

_EVALUATION_KEYS = ("data", "summary", "ci", "at_threshold", "classes", "one_vs_rest", "froc", "strata")
_SECTIONS_WITH_INTERVALS = ("at_threshold", "one_vs_rest", "froc")
_OBJECTS_ONLY = warning_codes.OBJECT_UNIT.saying(
    "The units are the true objects, so false alarms on background do not enter the one-vs-rest statistics. "
    "They do enter AP, the detector's precision and FROC.",
)

_FEWEST_SHAPES = 30
_FEW_FOUND = 0.25
_USUAL_IOU = 0.5


def describe_evaluation(matched: Matched, units: DetectionUnits, plan: Plan) -> EvaluateDocument:
    document = describe_estimates(matched, units, plan)
    if plan.bootstrap:
        _add_all_intervals(document, matched, units, plan)
    return plan.held_to_target(document, "classes/*/one_vs_rest")


def with_intervals(document: EvaluateDocument, matched: Matched, units: DetectionUnits, plan: Plan) -> EvaluateDocument:
    """A copy of a document that was described without `plan.bootstrap`, as if with it."""
    import pickle

    resampled: EvaluateDocument = pickle.loads(pickle.dumps(document))  # several times as fast as `deepcopy`
    resampled["settings"] |= _settings(matched, units, plan)
    resampled["signature"] = signature("evaluate", resampled["settings"])
    _add_all_intervals(resampled, matched, units, plan)
    return resampled


def _add_all_intervals(document: EvaluateDocument, matched: Matched, units: DetectionUnits, plan: Plan) -> None:
    from detecteval.analysis.detection_intervals import add_intervals

    add_intervals(document, Calls.of(document, matched.matches), units, plan, _SECTIONS_WITH_INTERVALS)


def numbers_only(document: EvaluateDocument) -> Evaluation:
    """An evaluation as part of a larger result, which has the settings and warnings."""
    parts: Mapping[str, Any] = document
    return cast(Evaluation, {key: parts[key] for key in _EVALUATION_KEYS if key in parts})


def describe_estimates(matched: Matched, units: DetectionUnits, plan: Plan) -> EvaluateDocument:
    """The document without the bootstrap's intervals and the target's requirements."""
    matches = matched.matches
    announce("Scoring the classes")
    measures = score_classes(matches)
    shared = shared_threshold(matches, units, plan)
    results = {name: one_vs_rest(units, label, plan, shared=shared) for label, name in enumerate(matches.classes)}
    records = {name: result.record for name, result in results.items()}
    calls = Calls(matches, applied_thresholds(records.values()))
    boxes = BoxRecords(calls, units, plan)

    warnings = [
        *matched.warnings,
        *matching_warnings(matched),
        *capped_calls_warnings(calls),
        *one_vs_rest_warnings(results, plan, expects_positives=False),
    ]
    notes = [_OBJECTS_ONLY] if plan.unit == "object" else []
    notes += rare_positives_warnings(records, plan.unit)
    notes += few_negatives_notes(records, plan.unit)
    notes += finds_nothing_notes(calls, plan)
    notes += _nothing_excluded_notes(matched)
    notes += _clipped_notes(matched)
    most_alarms = plan.froc.rates[-1] * units.places(plan.froc.per)
    document: EvaluateDocument = {
        **header("evaluate", _settings(matched, units, plan), warnings),
        "notes": as_messages(notes),
        "data": _data_counts(matches, units),
        "summary": {key: defined(mean_of_defined(per_class)) for key, per_class in measures.items()},
        "at_threshold": boxes.record(None),
        "classes": _describe_classes(matches, units, plan, measures, records, boxes),
        "one_vs_rest": averages(records.values(), plan.unit),
        "froc": _froc(pooled_scores(matches, most_alarms), units, plan),
    }
    if matches.protocol.reports_cpm:
        _add_cpm(document, matches, units)
    if plan.strata:
        from detecteval.analysis.strata import describe_strata

        document["strata"] = describe_strata(calls, units.cluster_of_image, plan)
    return document


def _nothing_excluded_notes(matched: Matched) -> list[CodedWarning]:
    if not matched.matches.protocol.reports_cpm or matched.settings.get("ignore"):
        return []
    message = (
        "No finding is excluded, so marks on them are false. On LUNA16 itself, the official CPM needs "
        f"{spell('ignore', 'annotations_excluded.csv')}."
    )
    return [warning_codes.NOTHING_EXCLUDED.saying(message)]


def _clipped_notes(matched: Matched) -> list[CodedWarning]:
    if matched.edges is None or not matched.edges.look_clipped:
        return []
    message = (
        "The predictions seem clipped to their images: some end on an edge, and none reaches beyond. Ultralytics "
        "scores boxes before it clips and saves them, so the mAP that it printed can differ from this one. "
        "For its own number, call detecteval.integrations.ultralytics.attach(model) before val or train."
    )
    return [warning_codes.BOXES_CLIPPED.saying(message)]


def _add_cpm(document: EvaluateDocument, matches: Matches, units: DetectionUnits) -> None:
    """It is the official one, whatever the options make of `froc`."""

    def cpm(boxes: BoxScores) -> float | None:
        return None if matches.protocol.unscored else froc(boxes, CPM_RULES, len(matches.images))["mean"]

    document["summary"][CPM] = cpm(pooled_scores(matches))
    for label, record in enumerate(document["classes"].values()):
        record["CPM"] = cpm(scores_of_class(matches, label, units.objects(label)))


def _froc(boxes: BoxScores, units: DetectionUnits, plan: Plan) -> Froc:
    if plan.unscored:
        return {"sensitivity_at": dict.fromkeys(plan.froc.names), "mean": None}
    return froc(boxes, plan.froc, units.places(plan.froc.per))


def _settings(matched: Matched, units: DetectionUnits, plan: Plan) -> Settings:
    matches = matched.matches
    resampled = matches.images.cluster_name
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
    matches: Matches,
    units: DetectionUnits,
    plan: Plan,
    measures: Mapping[str, Floats],
    records: Mapping[str, BinaryRecord],
    boxes: BoxRecords,
) -> dict[str, DetectionClass]:
    predictions = matches.predictions().tolist()
    columns = {key: per_class.tolist() for key, per_class in measures.items()}
    classes: dict[str, DetectionClass] = {}
    for label, (name, record) in enumerate(records.items()):
        own_measures = cast(Measures, {key: defined(column[label]) for key, column in columns.items()})
        classes[name] = {
            "objects": units.objects(label),
            "predictions": predictions[label],
            **own_measures,
            "at_threshold": boxes.record(label),
            "one_vs_rest": record,
            "froc": _froc(scores_of_class(matches, label, units.objects(label)), units, plan),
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
    remedy = "are in the pixels of the truth's images, without padding, and that their axes and parts are in its order"
    if not geometry.lies_in_pixels:
        remedy = "have the truth's unit (millimetres, voxels or pixels), its origin and its order of axes"
    message = (
        f"The predicted {geometry.plural} find only {found:,} of {findable:,} objects, at any score. "
        f"Check that they {remedy}."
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

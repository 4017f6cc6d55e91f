"""The result of `evaluate`, from matches."""

from detecteval.analysis.averages import averages
from detecteval.analysis.boxes import at_threshold
from detecteval.analysis.document import Document, new_document
from detecteval.analysis.froc import froc, pooled_sweep
from detecteval.analysis.matched import Matched
from detecteval.analysis.one_vs_rest import doubts, judge, rarity
from detecteval.analysis.plan import Plan
from detecteval.analysis.units import DetectionUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import defined, mean_of_defined
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.progress import announce
from detecteval.detection.matches import Matches
from detecteval.detection.scoring import score_classes

_OBJECTS_ONLY = warning_codes.OBJECT_UNIT.saying(
    "The units are the true objects, so false alarms on background do not enter the one-vs-rest statistics. "
    "They do enter AP, box precision and FROC.",
)


def cap_warnings(matches: Matches) -> list[CodedWarning]:
    if not matches.lost_to_cap.any():
        return []
    images = [matches.images.title(image) for image in sorted(set(matches.object_image[matches.lost_to_cap].tolist()))]
    message = (
        f"The cap of {matches.protocol.cap} predictions discards hits: "
        f"{counted(int(matches.lost_to_cap.sum()), 'object')} in {counted(len(images), 'image')} ({examples(images)}) "
        "missed, though a discarded prediction overlaps each. Raise it with --max-dets, unless "
        "you must match a benchmark."
    )
    return [warning_codes.CAP_DISCARDS_HITS.saying(message)]


def describe_evaluation(matched: Matched, units: DetectionUnits, plan: Plan, *, only_ap: bool = False) -> Document:
    """`only_ap` spares the bootstrap its slow part: FROC, and the boxes' precision and recall."""
    document = describe_estimates(matched, units, plan)
    if plan.bootstrap:
        from detecteval.analysis.detection_intervals import add_box_intervals, add_metric_intervals

        add_metric_intervals(document, matched.matches, units, plan, "AP")
        if not only_ap:
            add_box_intervals(document, matched.matches, plan, plan.draws(units.clusters))
    return plan.held_to_target(document, "classes/*/one_vs_rest")


def numbers_only(document: Document) -> Document:
    """An evaluation as part of a larger result, which has the settings and warnings."""
    return {
        key: document[key] for key in ("data", "summary", "ci", "classes", "one_vs_rest", "froc") if key in document
    }


def describe_estimates(matched: Matched, units: DetectionUnits, plan: Plan) -> Document:
    matches = matched.matches
    announce("Scoring the classes")
    scores = score_classes(matches)
    columns = {key: [defined(value) for value in values.tolist()] for key, values in scores.items()}
    predictions, images = matches.predictions().tolist(), len(matches.images)
    classes, judged = {}, {}
    for label, name in enumerate(matches.classes):
        judged[name], boxes = judge(units, label, plan), units.finest_sweep(label)
        classes[name] = {
            "objects": boxes.positives,
            "predictions": predictions[label],
            **{key: values[label] for key, values in columns.items()},
            "at_threshold": at_threshold(boxes, judged[name].record["threshold"]),
            "one_vs_rest": judged[name].record,
            "froc": froc(boxes, images),
        }
    records = {name: item.record for name, item in judged.items()}
    grouped = matches.images.groups is not None
    return new_document(
        "evaluate",
        matches.protocol.settings()
        | plan.settings(nested=units.nested, resampled="group" if grouped else "image")
        | matched.settings,
        [*matched.warnings, *cap_warnings(matches), *doubts(judged, plan, absent_is_odd=False)],
        notes=[note._asdict() for note in [_OBJECTS_ONLY] * (plan.unit == "object") + rarity(records, plan.unit)],
        data={
            **({"groups": units.clusters} if grouped else {}),
            "images": images,
            "objects": int(matches.objects().sum()),
            "predictions": sum(predictions),
        },
        summary={key: defined(mean_of_defined(values)) for key, values in scores.items()},
        classes=classes,
        one_vs_rest={"unit": plan.unit, **averages(records.values())},
        froc=froc(pooled_sweep(matches), images),
    )

"""The steps that the detection functions share, set up from their keyword arguments."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.evaluation import describe_evaluation
from detecteval.api.results import Result
from detecteval.detection.protocols import Protocol, choose_protocol
from detecteval.formats.scores.thresholds import read_thresholds
from detecteval.formats.source.request import Reading

Arguments = Mapping[str, Any]


def protocol_of(given: Arguments) -> Protocol:
    return choose_protocol(given["protocol"], given["iou"], given["max_dets"], given["iou_type"], given["sigmas"])


def plan_of(given: Arguments) -> Plan:
    stored = {"thresholds_from": read_thresholds(given["thresholds_from"])}
    return Plan.of({**given, **stored}, ("image", "object"), grouped=given["groups"] is not None)


def reading_of(given: Arguments, protocol: Protocol) -> Reading:
    needs = {"needs_pixels": bool(protocol.pixel), "uses_sizes": len(protocol.sizes) > 1}
    return Reading.of(given, geometry=protocol.geometry, federated=protocol.federated, **needs)


def result_of(
    matched: Matched, plan: Plan, *, errors: bool = False, slices: Any = None, encoding: str | None = None
) -> Result:
    attributes = None
    if slices is not None:
        from detecteval.formats.join.slices import read_slices

        attributes, notices = read_slices(slices, matched.matches.images, encoding)
        matched = matched._replace(notices=[*matched.notices, *notices])
    curves = DetectionCurves(matched.units(plan), matched, plan)
    document = describe_evaluation(matched, curves.units, plan)
    if attributes is not None:
        from detecteval.analysis.results.slices import with_slices

        document = with_slices(document, matched, plan, attributes)
    return Result(curves.explained(document) if errors else document, curves)

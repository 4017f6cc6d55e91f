"""The steps that the detection functions share, set up from their checked options."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.froc import CPM_RULES
from detecteval.analysis.matched import Matched
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.evaluation import describe_evaluation
from detecteval.api.keywords import checked
from detecteval.api.load import opened
from detecteval.api.results import Result
from detecteval.data.columns import Images
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.detection.protocols import PROTOCOLS, Protocol, choose_protocol
from detecteval.formats.scores.thresholds import read_thresholds
from detecteval.formats.source.request import Reading
from detecteval.options.commands import EvaluateOptions
from detecteval.options.inputs import TableInput
from detecteval.options.option import Unstated


def plan_of(options: Mapping[str, Any]) -> Plan:
    thresholds = read_thresholds(opened(options["thresholds_from"]))
    is_unstated = isinstance(options["froc_interpolation"], Unstated)
    if is_unstated and PROTOCOLS[options["protocol"]].reports_cpm and not options["unscored"]:
        options = {**options, "froc_interpolation": CPM_RULES.interpolation}
    return Plan.of(options, thresholds, default_unit="image", groups_option="groups")


def default_plan() -> Plan:
    return plan_of(checked(EvaluateOptions, {}, "evaluate"))


def protocol_of(options: Mapping[str, Any]) -> Protocol:
    for name in ("hierarchy", "image_labels"):
        if options[name] is not None and not PROTOCOLS[options["protocol"]].hierarchical:
            raise InputError(f"{spell(name)} is for Open Images' rules. Give {spell('protocol', 'openimages')} too.")
    return choose_protocol(
        options["protocol"],
        iou=options["iou"],
        max_dets=options["max_dets"],
        iou_type=options["iou_type"],
        sigmas=options["sigmas"],
        unscored=options["unscored"],
        within=options["within"],
        repeats=options["repeats"],
    )


def reading_of(options: Mapping[str, Any], protocol: Protocol) -> Reading:
    return Reading.of(
        options,
        geometry=protocol.geometry,
        reach=protocol.reach,
        protocol=protocol.name,
        federated=protocol.federated,
        hierarchical=protocol.hierarchical,
        needs_pixels=protocol.needs_pixels,
        uses_sizes=len(protocol.sizes) > 1,
        strata=options.get("strata") or (),
    )


def slices_of(
    given: TableInput | None, images: Images, encoding: str | None
) -> tuple[dict[str, list[str]], list[CodedWarning]]:
    if given is None:
        return {}, []
    from detecteval.formats.join.slices import read_slices

    return read_slices(given, images, encoding)


def result_of(
    matched: Matched,
    plan: Plan,
    *,
    errors: bool = False,
    slices: TableInput | None = None,
    encoding: str | None = None,
) -> Result:
    attributes, warnings = slices_of(slices, matched.matches.images, encoding)
    matched = matched._replace(warnings=[*matched.warnings, *warnings])
    curves = DetectionCurves(matched.units(plan), matched, plan, attributes)
    document = dict(describe_evaluation(matched, curves.units, plan))
    if attributes:
        from detecteval.analysis.results.slices import with_slices

        document = with_slices(document, matched, plan, attributes)
    if errors:
        document = curves.explained(document)
    return Result(document, curves)

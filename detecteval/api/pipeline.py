"""The steps that the detection functions share, set up from their keyword arguments."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.plan import Plan
from detecteval.detection.protocols import Protocol, choose_protocol
from detecteval.formats.loader import Loader
from detecteval.formats.reading import Reading
from detecteval.formats.stored_results import read_thresholds

Arguments = Mapping[str, Any]


def protocol_of(given: Arguments) -> Protocol:
    return choose_protocol(given["protocol"], given["iou"], given["max_dets"])


def plan_of(given: Arguments) -> Plan:
    stored = {"thresholds_from": read_thresholds(given["thresholds_from"])}
    return Plan.of({**given, **stored}, ("image", "object"), grouped=given["groups"] is not None)


def loader_of(given: Arguments, protocol: Protocol) -> Loader:
    return Loader.of(
        given["truth"], Reading.of(given, needs_pixels=bool(protocol.pixel), uses_sizes=len(protocol.sizes) > 1)
    )

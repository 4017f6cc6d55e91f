"""A protocol and a plan are saved as the options that make them."""

from typing import Any

from detecteval.analysis.froc import FrocRules
from detecteval.analysis.plan import TARGETS, Plan
from detecteval.binary.operating import Rule
from detecteval.binary.record import Reporting
from detecteval.binary.stored import StoredThresholds
from detecteval.detection.protocols import Protocol, choose_protocol
from detecteval.options.commands import EvaluateOptions
from detecteval.options.option import OneOf, declarations
from detecteval.options.strata import StrataColumn
from detecteval.options.values import choice
from detecteval.storage.kinds import FLAG, NUMBER, TEXT, Keyed, Kind, Maybe, Reader, Record, Several, Writer, require


class _Option(Kind):
    """It is checked as if the user had given it."""

    def __init__(self, name: str) -> None:
        self._declared = declarations(EvaluateOptions)[name]

    def written(self, value: Any, writer: Writer) -> Any:
        return list(value) if isinstance(value, tuple) else value

    def read(self, entry: Any, reader: Reader) -> Any:
        name, _, option = self._declared
        if entry is None and option.default is None:
            return None
        if isinstance(option.check, OneOf):
            return choice(name, entry, self._declared.literal_names())
        return option.check(name, entry)


def _options(*names: str) -> dict[str, Kind]:
    return {name: _Option(name) for name in names}


def _options_of(protocol: Protocol) -> dict[str, Any]:
    return {
        "protocol": protocol.name,
        "iou_type": protocol.geometry,
        "iou": protocol.iou if protocol.reach is None else None,
        "max_dets": protocol.max_dets or None,
        "sigmas": protocol.sigmas or None,
        "within": protocol.settings().get("within"),
        "repeats": "ignore" if protocol.ignores_repeats else "false",
        "unscored": protocol.unscored,
    }


PROTOCOL = Record(
    choose_protocol,
    _options_of,
    protocol=TEXT,
    iou_type=TEXT,
    **_options("iou", "max_dets", "sigmas", "within", "repeats", "unscored"),
)


def _parts_of_thresholds(thresholds: Any) -> dict[str, Any]:
    return {
        "by_name": thresholds,
        "chosen_on": getattr(thresholds, "chosen_on", {}),
        "shared": getattr(thresholds, "shared", None),
    }


def _thresholds(by_name: dict[str, Any], chosen_on: dict[str, Any], shared: float | None) -> StoredThresholds:
    thresholds = StoredThresholds(by_name)
    thresholds.chosen_on = chosen_on
    thresholds.shared = shared
    return thresholds


_THRESHOLDS = Record(
    _thresholds,
    _parts_of_thresholds,
    by_name=Keyed(Maybe(NUMBER)),
    chosen_on=Keyed(Several(Maybe(NUMBER))),
    shared=Maybe(NUMBER),
)
_OF_REPORTING = ("ci_level", "interval", "prevalence", "max_fpr", "auc_interval")
_AS_IN_PLAN = ("threshold", "unit", "localized", "bootstrap", "seed", "shared_threshold")


def _parts_of_plan(plan: Plan) -> dict[str, Any]:
    return {
        **{name: getattr(plan, name) for name in (*_AS_IN_PLAN, "thresholds", "target", "strata", "unscored")},
        **plan.reporting._asdict(),
        **{f"froc_{name}": value for name, value in plan.froc._asdict().items()},
        "froc_rates": list(map(float, plan.froc.rates)),
        "at": None if plan.rule is None else str(plan.rule),
    }


def _plan(at: str | None, **parts: Any) -> Plan:
    require(parts["target"] in (None, *TARGETS) and parts["unit"], "its options are not known")
    reporting = Reporting(**{name: parts.pop(name) for name in _OF_REPORTING})
    froc = FrocRules._make(parts.pop(f"froc_{name}") for name in FrocRules._fields)
    return Plan(reporting=reporting, froc=froc, rule=None if at is None else Rule.parse(at), **parts)


PLAN = Record(
    _plan,
    _parts_of_plan,
    at=Maybe(TEXT),
    target=Maybe(TEXT),
    thresholds=Maybe(_THRESHOLDS),
    strata=Several(Record(StrataColumn, name=TEXT, edges=Several(NUMBER))),
    unscored=FLAG,
    **_options(*_OF_REPORTING, *_AS_IN_PLAN, "froc_rates", "froc_per", "froc_interpolation"),
)

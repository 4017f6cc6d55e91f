"""The verdict on a published target, in plain words."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.plan import TARGET_TITLES, TARGETS
from detecteval.analysis.schema import BinaryRecord

_MOST_NAMED = 5
_MOST_DECIMALS = 6


def target_verdict(target: str, records: Mapping[str, BinaryRecord]) -> str:
    """`records` are those that the target is held to."""
    short_name, meaning = TARGET_TITLES[target]
    bounds = TARGETS[target]
    shortfalls = {name: text for name, record in records.items() if (text := _shortfall(record, bounds))}
    if not records:
        verdict = "is not met: there is nothing to hold to it"
    elif len(records) == 1:
        (record,) = records.values()
        verdict = f"is not met: {_shortfall(record, bounds)}" if shortfalls else f"is met: {_findings(record, bounds)}"
    elif shortfalls:
        named = [f"for {name!r}, {text}" for name, text in list(shortfalls.items())[:_MOST_NAMED]]
        more = "; and more" if len(shortfalls) > _MOST_NAMED else ""
        verdict = f"is not met by {len(shortfalls):,} of {len(records):,}: {'; '.join(named)}{more}"
    else:
        verdict = f"is met by all {len(records):,}"
    return f"The {short_name} target {verdict}. It is {meaning}, judged on the estimates and not on their intervals."


def _shortfall(record: Mapping[str, Any], bounds: Mapping[str, float]) -> str:
    if "unreachable" in record:
        best = record["unreachable"]["best"]
        name, _, bound = record["unreachable"]["rule"].partition("=")
        if best is not None and name in bounds:
            return f"{name} reaches at most {_percent(best, float(bound))} and needs {float(bound):.0%}"
    return _findings(record, {name: bound for name, bound in bounds.items() if (record[name] or 0) < bound})


def _findings(record: Mapping[str, Any], bounds: Mapping[str, float]) -> str:
    findings = [f"{name} is {_percent(record[name], bound)} and needs {bound:.0%}" for name, bound in bounds.items()]
    return ", and ".join(findings)


def _percent(value: float | None, bound: float) -> str:
    """With enough digits that a near miss does not read as the bound."""
    if value is None:
        return "undefined"
    decimals = 0
    while value < bound and decimals < _MOST_DECIMALS and f"{value:.{decimals}%}" == f"{bound:.{decimals}%}":
        decimals += 1
    return f"{value:.{decimals}%}"

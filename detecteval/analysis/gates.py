"""The gates of `compare`, as requirements. Each judges the models or, where there are recipes, those."""

from collections.abc import Iterator, Mapping

from detecteval.analysis.document import as_messages, signature
from detecteval.analysis.metrics import Metric
from detecteval.analysis.requirements import with_outcomes
from detecteval.analysis.schema import Change, CompareDocument, ModelChange, RequirementOutcome
from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import flag_of, spell


def contestants_of(document: CompareDocument) -> dict[str, ModelChange]:
    """The change of each but the baseline."""
    records = document.get("recipes") or document["models"]
    return {name: record["versus_baseline"] for name, record in records.items() if "versus_baseline" in record}


def gated(document: CompareDocument, *, overall: bool, per_class: bool, margin: float | None) -> CompareDocument:
    if not (overall or per_class or margin is not None):
        return document
    _refuse_empty_baseline(document)
    changes = contestants_of(document)
    outcomes = []
    if overall:
        outcomes.append(_no_regression("fail_on_regression", changes, document))
    if per_class:
        of_classes = {
            f"{contestant}/{name}": own
            for contestant, change in changes.items()
            for name, own in change["classes"].items()
        }
        outcomes.append(_no_regression("fail_on_class_regression", of_classes, document))
    if margin is not None:
        _add_margin(document, margin)
        failing = [name for name, change in changes.items() if not change["non_inferior"]]
        outcomes.append(_gate("margin", failing, [name for name in failing if not _is_judged(changes[name], document)]))
    if all(outcome["met"] for outcome in outcomes):
        document["warnings"] = [*document["warnings"], *as_messages(_worse_slice_warnings(document))]
    return with_outcomes(document, outcomes)


def _refuse_empty_baseline(document: CompareDocument) -> None:
    baseline = document["baseline"]
    if not document["models"][baseline]["data"]["predictions"]:
        raise InputError(
            f"The baseline, {baseline}, has no predictions, so no gate could fail. "
            f"Check it, or give {spell('baseline')}."
        )


def _no_regression(option: str, changes: Mapping[str, Change], document: CompareDocument) -> RequirementOutcome:
    worse = [name for name, change in changes.items() if change["verdict"] == "worse"]
    return _gate(option, worse, [name for name, change in changes.items() if not _is_judged(change, document)])


def _is_judged(change: Change, document: CompareDocument) -> bool:
    """A recipe has no exact test, and its few runs may differ so much that any difference could hide."""
    if change["verdict"] == "unclear" and "recipes" in document and _metric_of(document).is_share:
        return (change["detectable"] or 1) < 1
    return change["p"] is not None


def _metric_of(document: CompareDocument) -> Metric:
    return Metric.named(document["metric"], document["settings"])


def _worse_slice_warnings(document: CompareDocument) -> list[CodedWarning]:
    worse = [
        f"{name}: {attribute}={value}"
        for name, model in document["models"].items()
        for attribute, parts in model.get("slices", {}).items()
        for value, part in parts.items()
        if "versus_baseline" in part and part["versus_baseline"]["verdict"] == "worse"
    ]
    if not worse:
        return []
    message = (
        f"The gates judge the whole set, and do not see a regression in {counted(len(worse), 'slice')} "
        f"({examples(worse)}). To hold a slice, give {spell('require')} a bound on it."
    )
    return [warning_codes.SLICE_WORSE.saying(message)]


def _gate(option: str, failing: list[str], untested: list[str]) -> RequirementOutcome:
    """The JSON names a gate by its flag, whoever the caller is."""
    name = flag_of(option)
    return {"expression": name, "value": len(failing), "met": not failing, "failing": failing, "untested": untested}


def _add_margin(document: CompareDocument, margin: float) -> None:
    document["settings"]["margin"] = margin
    document["signature"] = signature("compare", document["settings"])
    metric = _metric_of(document)
    for change in _overall_changes(document):
        change["non_inferior"] = change["ci"] is not None and min(map(metric.merit, change["ci"])) > -margin


def _overall_changes(document: CompareDocument) -> Iterator[ModelChange]:
    for recipe in document.get("recipes", {}).values():
        if "versus_baseline" in recipe:
            yield recipe["versus_baseline"]
    for model in document["models"].values():
        slices = [part for parts in model.get("slices", {}).values() for part in parts.values()]
        yield from (part["versus_baseline"] for part in (model, *slices) if "versus_baseline" in part)

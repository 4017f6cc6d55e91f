"""What a reader should know of the thresholds: where they came from, which are lacking, and what they let through."""

from collections.abc import Mapping

import numpy as np

from detecteval.analysis.calls import Calls
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import BinaryRecord
from detecteval.binary.operating import FALSE_ALARMS
from detecteval.binary.stored import were_chosen_on
from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell

_Records = Mapping[str, BinaryRecord]


def threshold_warnings(records: _Records, chances: Mapping[str, float | None], plan: Plan) -> list[CodedWarning]:
    """`chances` are those of a stored threshold being one of a class's scores by coincidence."""
    unreachable = _unreachable_warnings(records, plan)
    none_was_chosen = plan.shared_threshold and unreachable
    return [
        *([] if none_was_chosen else _chosen_here_warnings(plan)),
        *_stored_from_here_warnings(records, chances, plan),
        *unreachable,
        *_missing_threshold_warnings(records, plan),
    ]


def _chosen_here_warnings(plan: Plan) -> list[CodedWarning]:
    if plan.rule is None:
        return []
    message = (
        f"The threshold ({plan.rule}) was chosen on the same data that it is judged on, so it meets its aim by "
        "construction. The statistics at it are optimistic, and their intervals do not cover the choice. Choose on "
        f"validation data, then apply that result to test data with {spell('thresholds_from')}."
    )
    return [warning_codes.THRESHOLD_CHOSEN_HERE.saying(message)]


def _stored_from_here_warnings(
    records: _Records, chances: Mapping[str, float | None], plan: Plan
) -> list[CodedWarning]:
    if plan.thresholds is None:
        return []
    applied = {name: record for name, record in records.items() if record["threshold"] is not None}
    if not were_chosen_on(applied, plan.thresholds, [chances[name] for name in applied]):
        return []
    message = (
        f"The thresholds of {spell('thresholds_from')} seem to have been chosen on the same data that they are now "
        "judged on, so the statistics and intervals at them are optimistic. Apply them to data that had no part in "
        "choosing them."
    )
    return [warning_codes.THRESHOLD_CHOSEN_HERE.saying(message)]


def _unreachable_warnings(records: _Records, plan: Plan) -> list[CodedWarning]:
    best_of = {name: record["unreachable"]["best"] for name, record in records.items() if "unreachable" in record}
    if not best_of:
        return []
    shown = [name if best is None else f"{name}: at best {best:.3f}" for name, best in best_of.items()]
    whom = f"{len(shown):,} of {len(records):,} ({examples(shown)})"
    if plan.shared_threshold:
        best = next(iter(best_of.values()))
        whom = "the classes pooled" + ("" if best is None else f" (at best {best:.3f})")
    if plan.rule is not None and plan.rule.name == FALSE_ALARMS:
        remedy = "Even the highest score raises more false alarms, or there is no prediction. Allow more."
    elif all(best is None and not records[name]["negatives"] for name, best in best_of.items()):
        remedy = "The rule needs negatives, and there are none. Evaluate on data that has both labels."
    else:
        remedy = "If low scores were cut off, save the predictions with them."
    message = (
        f"No threshold reaches {plan.rule} for {whom}; their threshold and all that depends on it are null. {remedy}"
    )
    return [warning_codes.TARGET_UNREACHABLE.saying(message)]


def _missing_threshold_warnings(records: _Records, plan: Plan) -> list[CodedWarning]:
    """Thresholds that fit no name at all are refused."""
    if plan.thresholds is None:
        return []
    option = spell("thresholds_from")
    if not any(name in plan.thresholds for name in records):
        raise InputError(
            f"{option} has thresholds for {examples(list(plan.thresholds))}, but none for "
            f"{examples(list(records))}. Give a result with the same class or column names."
        )
    lacking = [name for name, record in records.items() if record["threshold"] is None and record["positives"]]
    if not lacking:
        return []
    message = (
        f"{option} has no threshold for {counted(len(lacking), 'name')} ({examples(lacking)}), so "
        "all that depends on one is null. Choose thresholds on data that has them."
    )
    return [warning_codes.THRESHOLD_MISSING.saying(message)]


def capped_calls_warnings(calls: Calls) -> list[CodedWarning]:
    """Where the last prediction within the cap still passes the threshold, those beyond it may too."""
    matches = calls.matches
    cap = matches.protocol.cap
    if cap is None or not matches.spare_image.size or matches.lost_to_cap.any():  # the last has its own warning
        return []
    if matches.protocol.cap_drops_ties:  # LUNA16's cap is a rule of its number, and no limit of the evaluation
        return []
    ranking = matches.ranking
    last = np.flatnonzero(calls.called & (ranking.rank == cap - 1))
    if not last.size:
        return []
    discarded = set(zip(matches.spare_image.tolist(), matches.spare_label.tolist(), strict=True))
    full = discarded.intersection(zip(ranking.image[last].tolist(), ranking.label[last].tolist(), strict=True))
    images = [matches.images.title(image) for image in sorted({image for image, _ in full})]
    if not images:
        return []
    message = (
        f"In {counted(len(images), 'image')} ({examples(images)}), all {cap} predictions of a class that the cap "
        "keeps pass the threshold, and more were discarded. False alarms and the count error may be too low. "
        f"Raise the cap with {spell('max_dets')}."
    )
    return [warning_codes.CAP_DISCARDS_CALLS.saying(message)]


def finds_nothing_notes(calls: Calls, plan: Plan) -> list[CodedWarning]:
    """A rule takes the best threshold that it allows, even if that finds no object."""
    if plan.rule is None:
        return []
    matches = calls.matches
    found = np.bincount(matches.object_label[calls.found], minlength=len(matches.classes))
    in_vain = calls.has_threshold & (matches.objects() > 0) & (found == 0)
    names = [matches.classes[label] for label in np.flatnonzero(in_vain)]
    if not names:
        return []
    message = (
        f"At the threshold that {plan.rule} chose, no object is found for {counted(len(names), 'class')} "
        f"({examples(names)})."
    )
    return [warning_codes.THRESHOLD_FINDS_NOTHING.saying(message)]

"""Noticing a score that is the confidence in whichever of two classes was called, not in the positive one."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning
from detecteval.formats.scores.labels import canonical
from detecteval.formats.tables.table import Table, header_key

_TITLE_OF_CALLS = re.compile(r"pred|call|decision|hat$|top1|argmax|output|class|label")
_FEWEST_OF_A_LABEL = 5
_CLEAR_GAIN = 0.05  # in AUC
_SURE = 0.9  # a confidence that a model's surest calls reach
_MANY_NEGATIVES = 0.25  # above the positives' median; a fair score of the positive class has fewer there


def read_calls(
    table: Table, taken: Collection[int | None], kept: Flags, labels: Collection[str], positive: str
) -> dict[str, Flags]:
    """By the title of each column of predicted labels: which of the `kept` rows it calls positive."""
    calls = {}
    for column, title in enumerate(table.header):
        if column in taken or not _TITLE_OF_CALLS.search(header_key(title)):
            continue
        called = table.text(column)
        if len(called.values) > 2 * len(labels):  # more than a few spellings
            continue
        called = called.mapped(canonical)
        if set(called.values) - {""} == set(labels) and positive in labels:
            calls[title] = called.rows_holding(positive)[kept]
    return calls


def called_class_warnings(
    scores: Mapping[str, Floats], positive: Flags, calls: Mapping[str, Flags], origin: str
) -> list[CodedWarning]:
    if min(np.count_nonzero(positive), np.count_nonzero(~positive)) < _FEWEST_OF_A_LABEL:
        return []
    warnings = []
    for name, values in scores.items():
        confidence = values / 100 if values.max() > 1 else values
        if not 0.5 <= confidence.min() < confidence.max() <= 1:
            continue
        evidence = _gain_from_calls(confidence, positive, calls) or _sure_negatives(confidence, positive, values)
        if evidence:
            message = (
                f"In {origin}, {name!r} seems to be the confidence in whichever class was called: it is never under "
                f"one half, and {evidence}. Give the positive class's probability, which is the complement of the "
                "confidence where the negative class was called."
            )
            warnings.append(warning_codes.SCORE_OF_CALLED_CLASS.saying(message))
    return warnings


def _gain_from_calls(confidence: Floats, positive: Flags, calls: Mapping[str, Flags]) -> str | None:
    literal = Sweep.of(positive, confidence).auc or 0
    for title, called in calls.items():
        fitted = Sweep.of(positive, np.where(called, confidence, 1 - confidence)).auc or 0
        if fitted >= literal + _CLEAR_GAIN:
            return f"read with the calls in {title!r} its AUC would be {fitted:.3f}, not {literal:.3f}"
    return None


def _sure_negatives(confidence: Floats, positive: Flags, as_given: Floats) -> str | None:
    """Without the calls, the sign is that negatives get high scores too."""
    is_rating = as_given.max() > 1 and not (as_given % 1).any()  # or an age, which may well start at 50
    share = float(np.mean(confidence[~positive] >= np.median(confidence[positive])))
    if is_rating or confidence.max() < _SURE or share < _MANY_NEGATIVES:
        return None
    return f"{share:.0%} of the negatives score as high as the median positive"

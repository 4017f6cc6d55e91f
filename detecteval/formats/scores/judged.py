"""Predictions that were already judged right or wrong, for `ranked`."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning, InputError, quoted
from detecteval.data.spelling import spell
from detecteval.formats.scores.splits import pooled_split_warnings
from detecteval.formats.scores.weights import weight_warnings
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.table import Table

SCORE = ("confidence", "score", "conf")
RESULT = ("result", "correct")
CLASS = ("class", "class_name", "category", "label")
_RIGHT = ("tp", "true", "1", "1.0", "yes")
_WRONG = ("fp", "false", "0", "0.0", "no")


class JudgedPredictions(NamedTuple):
    score: Floats
    correct: Flags
    classes: Coded | None
    warnings: list[CodedWarning]


def read_judged(table: Table) -> JudgedPredictions:
    scores = _read_scores(table)
    taken = {table.find(*SCORE), table.find(*RESULT), table.find(*CLASS)}
    every_row = np.ones(scores.size, bool)
    warnings = [
        *table.warnings,
        *weight_warnings(table, taken, every_row),
        *pooled_split_warnings(table, taken, every_row, can_choose=False),
    ]
    return JudgedPredictions(scores, _read_verdicts(table), _read_classes(table), warnings)


def _read_scores(table: Table) -> Floats:
    scores = table.numbers(table.need(*SCORE))
    is_finite = np.isfinite(scores)
    if not is_finite.all():
        row = int(is_finite.argmin())
        raise InputError(f"{table.place(row)}: the confidence is missing or infinite. Give each prediction a number.")
    return scores


def _read_verdicts(table: Table) -> Flags:
    verdicts = table.text(table.need(*RESULT))
    for verdict in verdicts.values:
        if verdict.lower() not in _RIGHT + _WRONG:
            raise InputError(
                f"{table.place(verdicts.first_row(verdict))}: the result is {quoted(verdict)}. "
                f"Write TP or FP, true or false, 1 or 0; missed objects are counted by {spell('objects')}."
            )
    is_right = np.array([verdict.lower() in _RIGHT for verdict in verdicts.values], bool)
    return is_right[verdicts.codes]


def _read_classes(table: Table) -> Coded | None:
    column = table.find(*CLASS)
    if column is None:
        return None
    classes = table.text(column)
    if "" in classes.values:
        raise InputError(f"{table.place(classes.first_row(''))}: the class is blank. Name it in every row.")
    return classes

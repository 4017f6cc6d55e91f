"""Predictions that were already judged right or wrong, for `ranked`."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import InputError, quoted
from detecteval.formats.tables.table import Coded, Table

SCORE = ("confidence", "score", "conf")
RESULT = ("result", "correct")
CLASS = ("class", "class_name", "category", "label")
_VERDICTS = dict.fromkeys(("tp", "true", "1", "1.0", "yes"), True) | dict.fromkeys(
    ("fp", "false", "0", "0.0", "no"), False
)


class Judged(NamedTuple):
    score: Floats
    correct: Flags
    classes: Coded | None


def read_judged(table: Table) -> Judged:
    score = table.numbers(table.need(*SCORE))
    if not np.isfinite(score).all():
        row = int(np.isfinite(score).argmin())
        raise InputError(f"{table.place(row)}: the confidence is missing or infinite. Give each prediction a number.")
    results = table.text(table.need(*RESULT))
    for value in results.values:
        if value.lower() not in _VERDICTS:
            raise InputError(
                f"{table.place(results.first_row(value))}: the result is {quoted(value)}. "
                "Write TP or FP, true or false, 1 or 0; missed objects are counted by --objects."
            )
    column = table.find(*CLASS)
    classes = None if column is None else table.text(column)
    if classes and "" in classes.values:
        raise InputError(f"{table.place(classes.first_row(''))}: the class is blank. Name it in every row.")
    correct = np.array([_VERDICTS[value.lower()] for value in results.values], bool)[results.codes]
    return Judged(score, correct, classes)

"""`ranked`."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from detecteval.analysis.curves import RankedCurves
from detecteval.analysis.results.ranked import describe_ranked
from detecteval.api.results import Result, announced
from detecteval.data.keys import to_name
from detecteval.data.problems import InputError, examples
from detecteval.formats.scores.judged import CLASS, RESULT, SCORE, read_judged
from detecteval.formats.tables.read import read_table, table_of_columns
from detecteval.options.values import whole_number

_ONLY_CLASS = "all"


def ranked(
    scores: Any,
    correct: Any = None,
    *,
    objects: int | Mapping[Any, int] | None = None,
    classes: Any = None,
    interpolation: str = "all-points",
    encoding: str | None = None,
) -> Result:
    """The curve and AP of predictions that were already judged right or wrong.

    `scores`, `correct` and `classes` hold one value per prediction; or `scores` is a table (a path or a
    DataFrame) with those columns. `objects` counts the true objects, found or not: a number, or one per class.
    """
    if objects is None:
        raise InputError(
            "Recall needs the number of true objects, and a table of predictions does not show the missed ones. "
            "Give --objects 10, or --objects plastic=10,glass=4."
        )
    if correct is None and classes is not None:
        raise InputError("A table brings its own class column. Add one to it, and leave out `classes`.")
    if correct is None:
        table = read_table(scores, [SCORE, RESULT, CLASS], numeric=[SCORE], encoding=encoding)
    elif isinstance(scores, str | os.PathLike):
        raise InputError("Give either a table, or scores and `correct` as lists, but not both.")
    else:
        table = table_of_columns(
            {"score": scores, "correct": correct} | ({} if classes is None else {"class": classes}), "the predictions"
        )
    judged = read_judged(table)
    names = judged.classes.values if judged.classes else []
    totals = _objects_per_class(objects, names, table.origin, has_rows=bool(judged.score.size))
    position = np.array([list(totals).index(name) for name in names], np.int32)
    label = position[judged.classes.codes] if judged.classes else np.zeros(judged.score.size, np.int32)
    document = describe_ranked(judged.score, judged.correct, label, totals, interpolation, table.notices)
    return announced(Result(document, RankedCurves(document["classes"])))


def _objects_per_class(objects: Any, names: list[str], origin: str, *, has_rows: bool) -> dict[str, int]:
    if not hasattr(objects, "items"):
        if len(names) > 1:
            raise InputError(
                f"{origin} has {len(names)} classes ({examples(names)}), but --objects is one number. "
                f"Give one for each, as in --objects {names[0]}=10,{names[1]}=4."
            )
        return {names[0] if names else _ONLY_CLASS: whole_number("objects", objects)}
    totals = {to_name(name) or "": whole_number("objects", count) for name, count in objects.items()}
    if lacking := [name for name in names if name not in totals]:
        raise InputError(f"--objects has no count for {examples(lacking)}, found in {origin}. Add it, even if it is 0.")
    if not names and has_rows and len(totals) != 1:
        raise InputError(f"--objects names {len(totals)} classes, but {origin} has no class column. Add one.")
    return totals

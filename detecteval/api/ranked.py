"""`ranked`."""

import os
from typing import Any, Unpack

import numpy as np

from detecteval.analysis.curves import RankedCurves
from detecteval.analysis.results.ranked import describe_ranked
from detecteval.api.keywords import checked, taking
from detecteval.api.provenance import with_provenance
from detecteval.api.results import Result, announced
from detecteval.data.keys import to_name
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.scores.judged import CLASS, RESULT, SCORE, read_judged
from detecteval.formats.tables.read import read_table, table_of_columns
from detecteval.formats.tables.table import Table
from detecteval.options.commands import RankedOptions
from detecteval.options.inputs import Column, TableInput
from detecteval.options.values import whole_number

_ONLY_CLASS = "all"


@taking(RankedOptions)
@with_provenance
def ranked(scores: Column | TableInput, correct: Column | None = None, **options: Unpack[RankedOptions]) -> Result:
    """Compute the precision/recall curve and AP of predictions that were already judged right or wrong.

    Parameters
    ----------
    scores : Column or TableInput
        Each prediction's confidence; or a table with the columns confidence, result and optionally class.
    correct : Column or None
        Whether each prediction is right. Leave it out where `scores` is a table.
    **options

    Returns
    -------
    Result
        `summary` holds the mean AP, and `pr_curve` gives each step of the curve.

    Raises
    ------
    InputError
        If an input or an option cannot be used.

    Examples
    --------
    >>> ranked([0.9, 0.8, 0.7, 0.6], [True, False, False, True], objects=4).summary["AP"]
    0.375
    """
    options = checked(RankedOptions, options, "ranked")
    if options["objects"] is None:
        per_class = spell("objects", {"plastic": 10, "glass": 4})
        raise InputError(
            "Recall needs the number of true objects, and a table of predictions does not show the missed ones. "
            f"Give {spell('objects', 10)}, or {per_class}."
        )
    table = _table_of(scores, correct, options)
    judged = read_judged(table)
    names = judged.classes.values if judged.classes else []
    totals = _objects_per_class(options["objects"], names, table.origin, has_rows=bool(judged.score.size))
    if judged.classes:
        positions = np.array([list(totals).index(name) for name in names], np.int32)
        label = positions[judged.classes.codes]
    else:
        label = np.zeros(judged.score.size, np.int32)
    document = describe_ranked(judged.score, judged.correct, label, totals, options["interpolation"], judged.warnings)
    return announced(Result(dict(document), RankedCurves(document["classes"])))


def _table_of(scores: Column | TableInput, correct: Column | None, options: RankedOptions) -> Table:
    if correct is None:
        if options["classes"] is not None:
            raise InputError("A table brings its own class column. Add one to it, and leave out `classes`.")
        return read_table(scores, [SCORE, RESULT, CLASS], numeric=[SCORE], encoding=options["encoding"])
    if isinstance(scores, str | os.PathLike):
        raise InputError("Give either a table, or scores and `correct` as lists, but not both.")
    columns = {"score": scores, "correct": correct}
    if options["classes"] is not None:
        columns["class"] = options["classes"]
    return table_of_columns(columns, "the predictions")


def _objects_per_class(objects: Any, names: list[str], origin: str, *, has_rows: bool) -> dict[str, int]:
    option = spell("objects")
    if not hasattr(objects, "items"):
        if len(names) > 1:
            raise InputError(
                f"{origin} has {len(names)} classes ({examples(names)}), but {option} is one number. "
                f"Give one for each, as in {spell('objects', {names[0]: 10, names[1]: 4})}."
            )
        return {names[0] if names else _ONLY_CLASS: whole_number("objects", objects)}
    totals = {to_name(name) or "": whole_number("objects", count) for name, count in objects.items()}
    if lacking := [name for name in names if name not in totals]:
        raise InputError(f"{option} has no count for {examples(lacking)}, found in {origin}. Add it, even if it is 0.")
    if not names and has_rows and len(totals) != 1:
        raise InputError(f"{option} names {len(totals)} classes, but {origin} has no class column. Add one.")
    return totals

"""`classify`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.analysis.curves import UnitCurves
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.classification import describe_classes, describe_models
from detecteval.analysis.units import RowUnits
from detecteval.api.results import Result, announced
from detecteval.data.arrays import as_array
from detecteval.data.keys import to_id
from detecteval.data.problems import InputError
from detecteval.formats.scores.classifier import ScoredRows, canonical, read_scored_rows
from detecteval.formats.scores.thresholds import read_thresholds
from detecteval.formats.tables.read import read_table, table_of_columns

_LABELS, _GROUPS = "(labels)", "(groups)"


def classify(
    labels: Any,
    scores: Any = None,
    *,
    label: str = "label",
    score: str | Sequence[str] = (),
    positive: Any = None,
    classes: Sequence[Any] | None = None,
    group: Any = None,
    unit: str | None = None,
    threshold: float | None = None,
    at: str | None = None,
    thresholds_from: Any = None,
    target: str | None = None,
    prevalence: float | None = None,
    max_fpr: float | None = None,
    ci_level: float = 0.95,
    interval: str = "wilson",
    bootstrap: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> Result:
    """Diagnostic statistics, ROC and PR for a classifier's scores.

    `scores` is one list; a mapping or DataFrame of several models, the first the baseline; or one column per
    class, named after it (for an array, by `classes`; by default the sorted labels). `group` gives each row's
    group. Without `scores`, `labels` is a table, and `label`, `score` and `group` name its columns.
    """
    thresholds_from = read_thresholds(thresholds_from)
    plan = Plan.of(locals(), grouped=group is not None)
    if classes is not None and (
        scores is None or hasattr(scores, "keys") or len(set(map(str, classes))) < len(classes)
    ):
        raise InputError("`classes` names the columns of an array of scores, each once. Columns with names need none.")
    if bootstrap and (group is None or plan.unit == "group"):
        raise InputError(
            "--bootstrap does nothing here: classify resamples only for --group with --unit row. Leave it out."
        )
    if scores is None:
        # A DataFrame's columns may be numbers.
        label, names = (
            str(label),
            [str(name) for name in (score if np.iterable(score) and not isinstance(score, str) else [score])],
        )
        if np.iterable(group) and not isinstance(group, str):
            raise InputError("With a table, `group` names one of its columns. Add the groups to it as a column.")
        group = None if group is None else str(group)
        wanted = [[name] for name in (label, *names, group) if name is not None]
        rows = read_scored_rows(
            read_table(
                labels, wanted, numeric=[[name] for name in names if name not in (label, group)], encoding=encoding
            ),
            label,
            names,
            positive,
            group,
        )
    elif score or label != "label":
        raise InputError("`label` and `score` name the columns of a table. Leave them out when giving the scores.")
    else:
        rows = _from_arrays(labels, scores, positive, classes, group)
    if rows.positive is None:
        columns = {name: (rows.label == index, values) for index, (name, values) in enumerate(rows.scores.items())}
        units = RowUnits(columns, rows.group, plan.unit)
        matrix = np.array(list(rows.scores.values()))
        document = describe_classes(units, rows.label, matrix, rows.group, plan, rows.notices)
    else:
        units = RowUnits(
            {name: (rows.label > 0, values) for name, values in rows.scores.items()}, rows.group, plan.unit
        )
        document = describe_models(units, plan, rows.notices, {"positive": rows.positive})
    return announced(Result(document, UnitCurves(units)))


def _from_arrays(labels: Any, scores: Any, positive: Any, classes: Sequence[Any] | None, group: Any) -> ScoredRows:
    labels = _flat(labels)

    def present() -> set[str]:
        return set(table_of_columns({_LABELS: labels}, "the labels").text(0).mapped(canonical).values) - {""}

    if hasattr(scores, "columns") or isinstance(scores, dict):
        columns = {str(name): scores[name] for name in scores}
        of_classes = len(columns) > 1 and present() <= set(map(canonical, columns))
    elif (array := _rectangular(scores, "scores")).ndim == 2 and array.shape[1] > 1:
        names = sorted(present(), key=_number_first) if classes is None else list(map(canonical, classes))
        if len(set(names)) != array.shape[1]:
            raise InputError(
                f"The scores have {array.shape[1]} columns for {len(set(names))} classes. "
                "Name each column's class in `classes`."
            )
        columns, of_classes = dict(zip(names, array.T, strict=True)), True
    else:
        columns, of_classes = {"score": array[:, 0] if array.ndim == 2 else array}, False
    table = table_of_columns({_LABELS: labels} | columns | ({} if group is None else {_GROUPS: group}), "the scores")
    grouping = None if group is None else _GROUPS
    return read_scored_rows(
        table, _LABELS, [] if of_classes else list(columns), positive, grouping, all_classes=of_classes
    )


def _rectangular(values: Any, name: str) -> Any:
    try:
        return as_array(values)
    except ValueError:
        raise InputError(f"The rows of the {name} differ in length. Give every row as many values.") from None


def _flat(labels: Any) -> Any:
    array = _rectangular(labels, "labels")
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _number_first(name: str) -> tuple[bool, Any]:
    number = to_id(name)
    return (False, number) if isinstance(number, int) else (True, name)

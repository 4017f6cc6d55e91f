"""`classify`."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from detecteval.analysis.curves import UnitCurves
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.classification import describe_classes, describe_models
from detecteval.analysis.schema import ClassifyDocument, Settings
from detecteval.analysis.units import RowUnits
from detecteval.api.keywords import checked, taking
from detecteval.api.load import opened
from detecteval.api.provenance import with_provenance
from detecteval.api.results import Result, announced
from detecteval.data.arrays import as_array
from detecteval.data.keys import to_id
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.scores.affixes import families
from detecteval.formats.scores.classifier import ScoredRows, read_scored_rows
from detecteval.formats.scores.labels import canonical
from detecteval.formats.scores.score_table import read_score_table
from detecteval.formats.scores.thresholds import read_thresholds
from detecteval.formats.tables.frames import is_frame, named_columns
from detecteval.formats.tables.read import table_of_columns
from detecteval.options.commands import ClassifyOptions
from detecteval.options.inputs import Column, TableInput

_LABELS, _GROUPS = "(labels)", "(groups)"


@taking(ClassifyOptions)
@with_provenance
def classify(
    labels: Column | TableInput, scores: Column | TableInput | None = None, **options: Unpack[ClassifyOptions]
) -> Result:
    """Compute diagnostic statistics, ROC and PR curves for a classifier's scores.

    Parameters
    ----------
    labels : Column or TableInput
        Each row's true label. Without `scores`, a table whose columns `label`, `score` and `group` name.
    scores : Column or TableInput or None
        One score per row; a mapping or DataFrame of several models, with the baseline first; or one column per
        class, named after it.
    **options

    Returns
    -------
    Result
        `per_class` has one row per score column or class, and `summary` holds the headline numbers.

    Raises
    ------
    InputError
        If an input or an option cannot be used.

    Examples
    --------
    >>> result = classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> result.summary["auc"], result.summary["sensitivity"]
    (0.75, 0.5)
    """
    options = checked(ClassifyOptions, options, "classify")
    plan = Plan.of(options, read_thresholds(opened(options["thresholds_from"])))
    _refuse_idle_options(scores, options, plan)
    rows = _from_table(labels, options) if scores is None else _from_arrays(labels, scores, options)
    reading = {} if options["split"] is None else {"split": options["split"]}
    if rows.positive is None:
        document, units = _of_classes(rows, plan, reading)
    else:
        document, units = _of_models(rows, rows.positive, plan, reading)
    return announced(Result(dict(document), UnitCurves(units)))


def _of_classes(rows: ScoredRows, plan: Plan, reading: Settings) -> tuple[ClassifyDocument, RowUnits]:
    columns = {name: (rows.label == index, values) for index, (name, values) in enumerate(rows.scores.items())}
    units = RowUnits(columns, rows.group, plan.unit)
    return describe_classes(units, rows.label, rows.group, plan, rows.warnings, reading), units


def _of_models(rows: ScoredRows, positive: str, plan: Plan, reading: Settings) -> tuple[ClassifyDocument, RowUnits]:
    columns = {name: (rows.label > 0, values) for name, values in rows.scores.items()}
    units = RowUnits(columns, rows.group, plan.unit)
    return describe_models(units, plan, rows.warnings, positive, reading), units


def _refuse_idle_options(scores: Any, options: ClassifyOptions, plan: Plan) -> None:
    if (classes := options["classes"]) is not None:
        is_array = scores is not None and not hasattr(scores, "keys")
        if not is_array or len(set(map(str, classes))) < len(classes):
            raise InputError(
                "`classes` names the columns of an array of scores, each once. Columns with names need none."
            )
    if options["bootstrap"] and (options["group"] is None or plan.unit == "group"):
        raise InputError(
            f"{spell('bootstrap')} does nothing here: classify resamples only for {spell('group')} with "
            f"{spell('unit', 'row')}. Leave it out."
        )
    if scores is not None and (options["score"] or options["label"] != "label"):
        raise InputError("`label` and `score` name the columns of a table. Leave them out when giving the scores.")
    if scores is not None and options["split"] is not None:
        raise InputError("`split` chooses among the rows of a table. Give only that split's labels and scores.")


def _is_several(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str)


def _from_table(given: Any, options: ClassifyOptions) -> ScoredRows:
    if _is_several(options["group"]):
        raise InputError("With a table, `group` names one of its columns. Add the groups to it as a column.")
    # A DataFrame's columns may be called by numbers.
    label = options["label"]
    group = None if options["group"] is None else str(options["group"])
    score_names = list(map(str, options["score"])) if _is_several(options["score"]) else [str(options["score"])]
    table = read_score_table(given, label, score_names, group, options["encoding"])
    return read_scored_rows(table, label, score_names, options["positive"], group, split=options["split"])


def _from_arrays(labels: Any, scores: Any, options: ClassifyOptions) -> ScoredRows:
    labels = _flat(labels)
    score_columns, are_classes = _score_columns(labels, scores, options["classes"])
    columns = {_LABELS: labels} | score_columns
    group = None
    if options["group"] is not None:
        group = _GROUPS
        columns[_GROUPS] = options["group"]
    table = table_of_columns(columns, "the scores")
    models = [] if are_classes else list(score_columns)
    return read_scored_rows(table, _LABELS, models, options["positive"], group, all_classes=are_classes)


def _score_columns(labels: Any, scores: Any, classes: Sequence[Any] | None) -> tuple[dict[str, Any], bool]:
    """The scores by name, and whether the columns are classes rather than models."""
    if is_frame(scores) or isinstance(scores, dict):
        columns = named_columns(scores)
        return columns, len(columns) > 1 and _name_classes(list(columns), _distinct(labels))
    array = _rectangular(scores, "scores")
    if array.ndim != 2 or array.shape[1] <= 1:
        return {"score": array[:, 0] if array.ndim == 2 else array}, False
    names = sorted(_distinct(labels), key=_number_first) if classes is None else list(map(canonical, classes))
    if len(set(names)) != array.shape[1]:
        raise InputError(
            f"The scores have {array.shape[1]} columns for {len(set(names))} classes. "
            "Name each column's class in `classes`."
        )
    return dict(zip(names, array.T, strict=True)), True


def _name_classes(titles: list[str], labels: set[str]) -> bool:
    """With two labels, titles such as model_0 and model_1 are models."""
    if labels <= set(map(canonical, titles)):
        return True
    return len(labels) > 2 and bool(families(sorted(labels), dict(enumerate(titles))))


def _distinct(labels: Any) -> set[str]:
    column = table_of_columns({_LABELS: labels}, "the labels").text(0)
    return set(column.mapped(canonical).values) - {""}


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

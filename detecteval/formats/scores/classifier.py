"""A classifier's labels and scores, for `classify`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.scores.called_class import called_class_warnings, read_calls
from detecteval.formats.scores.class_columns import class_columns
from detecteval.formats.scores.groups import read_row_groups, repeated_case_warnings
from detecteval.formats.scores.labels import absent_positive_warnings, canonical, positive_label, present_labels
from detecteval.formats.scores.splits import pooled_split_warnings, rows_of_split
from detecteval.formats.scores.weights import weight_warnings
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.table import Table


class ScoredRows(NamedTuple):
    """`positive` is None where each score column is a class; `label` then indexes them."""

    scores: dict[str, Floats]
    label: Indices
    positive: str | None
    group: Indices | None
    warnings: list[CodedWarning]


def read_scored_rows(
    table: Table,
    label: str,
    score: Sequence[str],
    positive: object,
    group: str | None,
    *,
    split: str | None = None,
    all_classes: bool = False,
) -> ScoredRows:
    """Without `score`, each class has a column of its name; with `all_classes`, every other column is one."""
    label_column = table.need(label)
    labels = table.text(label_column).mapped(canonical)
    group_column = None if group is None else table.need(group)
    taken = {label_column, group_column}
    warnings = list(table.warnings)

    classes: dict[str, int] = {}
    if not score:
        classes, unused = class_columns(table, present_labels(labels), taken, all_classes=all_classes)
        warnings += unused
    if classes and positive is not None:
        raise InputError(
            f"{spell('positive')} is for two classes with {spell('score')}. Leave it out, or name the score column."
        )
    columns = classes or _named_columns(table, score)
    taken |= set(columns.values())
    scores = {name: _finite_scores(table, column) for name, column in columns.items()}

    kept, of_rows = _rows_to_use(table, labels, scores, taken, split, group_column)
    warnings += of_rows
    if not kept.all():
        scores = {name: values[kept] for name, values in scores.items()}

    chosen_positive = None if classes else positive_label(table, labels, positive)
    if positive is not None:
        warnings += absent_positive_warnings(labels, chosen_positive, table.origin)
    warnings += _equal_score_warnings(scores, table.origin, are_classes=bool(classes))
    label_numbers = _label_numbers(labels, list(classes), chosen_positive)[labels.codes[kept]]
    if chosen_positive is not None:
        calls = read_calls(table, taken, kept, present_labels(labels), chosen_positive)
        warnings += called_class_warnings(scores, label_numbers > 0, calls, table.origin)

    if group_column is None:
        groups = None
        warnings += repeated_case_warnings(table, taken, kept)
    else:
        groups, alike = read_row_groups(table, group_column, kept)
        warnings += alike
    return ScoredRows(scores, label_numbers, chosen_positive, groups, warnings)


def _rows_to_use(
    table: Table,
    labels: Coded,
    scores: dict[str, Floats],
    taken: Collection[int | None],
    split: str | None,
    group_column: int | None,
) -> tuple[Flags, list[CodedWarning]]:
    """The complete rows of the split, and what the columns that are not `taken` say against counting them alike."""
    every_row = np.ones(labels.codes.size, bool)
    wanted, warnings = (every_row, []) if split is None else rows_of_split(table, taken, split, group_column)
    missing = _incomplete_rows(labels, scores) & wanted
    kept = wanted & ~missing
    if not kept.any():
        rows = "row" if split is None else f"row of the split {split!r}"
        raise InputError(f"{table.origin}: no {rows} has both a label and a score. Check the columns.")
    warnings += _missing_row_warnings(table, missing, int(wanted.sum()))
    warnings += weight_warnings(table, taken, kept)
    if split is None:
        warnings += pooled_split_warnings(table, taken, kept, can_choose=True)
    return kept, warnings


def _named_columns(table: Table, names: Sequence[str]) -> dict[str, int]:
    """Without `names`, the column called score."""
    columns = {name: table.need(name) for name in names or ["score"]}
    if len(set(columns.values())) < len(names):
        raise InputError(f"{spell('score')} names a column twice ({examples(names)}). Name each once.")
    return columns


def _finite_scores(table: Table, column: int) -> Floats:
    """NaN where a score is missing."""
    scores = table.numbers(column)
    infinite = np.isinf(scores)
    if infinite.any():
        row = int(infinite.argmax())
        raise InputError(f"{table.place(row)}: {table.header[column]} is infinite. Give a number.")
    return scores


def _incomplete_rows(labels: Coded, scores: dict[str, Floats]) -> Flags:
    """The rows that lack the label or a score."""
    missing = np.zeros(labels.codes.size, bool)
    if "" in labels.values:
        missing |= labels.rows_holding("")
    for values in scores.values():
        missing |= np.isnan(values)
    return missing


def _missing_row_warnings(table: Table, missing: Flags, rows: int) -> list[CodedWarning]:
    if not missing.any():
        return []
    message = (
        f"{counted(int(missing.sum()), 'row')} with a missing label or score left out, of {rows:,}; the "
        f"first is {table.place(int(missing.argmax()))}. Fill them in, or report how many were left out."
    )
    return [warning_codes.ROWS_MISSING.saying(message)]


def _equal_score_warnings(scores: dict[str, Floats], origin: str, *, are_classes: bool) -> list[CodedWarning]:
    constant = [name for name, values in scores.items() if values.size > 1 and values.min() == values.max()]
    if not constant:
        return []
    if are_classes and len(constant) < len(scores):  # one class may well never be called
        return []
    message = (
        f"All scores of {examples(constant)} in {origin} are equal, so they rank nothing and the AUC is "
        "that of chance. Check the column."
    )
    return [warning_codes.SCORES_ALL_EQUAL.saying(message)]


def _label_numbers(labels: Coded, classes: list[str], positive: str | None) -> Indices:
    """For each distinct label, the position of its class; or, with two classes, 1 if it is the positive one."""
    number_of = {name: position for position, name in enumerate(classes)} if positive is None else {positive: 1}
    return np.array([number_of.get(label, 0) for label in labels.values], np.int32)

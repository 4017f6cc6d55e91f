"""A classifier's labels and scores, for `classify`."""

import contextlib
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.keys import to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.tables.identifiers import group_names
from detecteval.formats.tables.image_columns import IMAGE_ID, PERSON
from detecteval.formats.tables.table import Coded, Table, header_key

_KNOWN_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"))


class ScoredRows(NamedTuple):
    """`positive` is None where each score column is a class; `label` then indexes them."""

    scores: dict[str, Floats]
    label: Indices
    positive: str | None
    group: Indices | None
    warnings: list[CodedWarning]


def canonical(value: Any) -> str:
    """1, 1.0 and "1" are one label, and so are True and "TRUE"."""
    text = to_name(value) or ""
    if is_missing(text):
        return ""
    if text.lower() in ("true", "false"):
        return text.lower()
    number = to_id(text.removeprefix("+").replace("−", "-").replace(",0", ".0") if not text.endswith(",000") else text)
    return str(number) if isinstance(number, int) else text


def read_scored_rows(
    table: Table, label: str, score: Sequence[str], positive: Any, group: str | None, *, all_classes: bool = False
) -> ScoredRows:
    """Without `score`, each class has a column of its name; with `all_classes`, every other column is one."""
    label_column = table.need(label)
    labels = table.text(label_column).mapped(canonical)
    group_column = None if group is None else table.need(group)
    warnings = list(table.warnings)
    classes = {} if score else _class_columns(table, labels, {label_column, group_column}, all_classes, warnings)
    if classes and positive is not None:
        raise InputError("--positive is for two classes with --score. Leave it out, or name the score column.")
    columns = classes or {name: table.need(name) for name in score or ["score"]}
    if len(set(columns.values())) < len(score):
        raise InputError(f"--score names a column twice ({examples(score)}). Name each once.")
    scores = {name: _finite(table, column) for name, column in columns.items()}

    missing = labels.codes == (labels.values.index("") if "" in labels.values else -1)
    for values in scores.values():
        missing |= np.isnan(values)
    if missing.all():
        raise InputError(f"{table.origin}: no row has both a label and a score. Check the columns.")
    kept: Flags | slice = slice(None)
    if missing.any():
        kept = ~missing
        message = (
            f"{counted(int(missing.sum()), 'row')} with a missing label or score left out, of {missing.size:,}; the "
            f"first is {table.place(int(missing.argmax()))}. Fill them in, or report how many were left out."
        )
        warnings.append(warning_codes.ROWS_MISSING.saying(message))
    named = positive is not None
    positive = None if classes else _positive_label(table, labels, positive)
    if len(present := [value for value in labels.values if value]) == 1 and named and positive not in present:
        message = (
            f"--positive is {positive!r}, but the only label in {table.origin} is {present[0]!r}, so every row counts "
            "as negative. Check the spelling."
        )
        warnings.append(warning_codes.POSITIVE_ABSENT.saying(message))
    equal = [name for name, values in scores.items() if (used := values[kept]).size > 1 and used.min() == used.max()]
    if equal and (not classes or len(equal) == len(classes)):  # one class may well never be called
        message = (
            f"All scores of {examples(equal)} in {table.origin} are equal, so they rank nothing and the AUC is "
            "that of chance. Check the column."
        )
        warnings.append(warning_codes.SCORES_ALL_EQUAL.saying(message))
    if group_column is None:
        warnings += repeated_cases(table, {label_column, *columns.values()})
    code = [list(classes).index(v) if v in classes else v == positive for v in labels.values]
    return ScoredRows(
        {name: values[kept] for name, values in scores.items()},
        np.array(code, np.int32)[labels.codes[kept]],
        positive,
        None if group_column is None else _groups(table, group_column, ~missing, warnings),
        warnings,
    )


def _finite(table: Table, column: int) -> Floats:
    values = table.numbers(column)
    if (infinite := np.isinf(values)).any():
        raise InputError(f"{table.place(int(infinite.argmax()))}: {table.header[column]} is infinite. Give a number.")
    return values


def _positive_label(table: Table, labels: Coded, given: Any) -> str:
    present = [value for value in labels.values if value]
    if len(present) > 2:
        rarest = min(present, key=lambda value: int((labels.codes == labels.values.index(value)).sum()))
        raise InputError(
            f"{table.place(labels.first_row(rarest))}: the label {rarest!r} is one of {len(present):,} "
            f"({examples(present)}), but a score column tells two apart. Mend the labels; or, for more classes, "
            "give each a column of its name and leave out --score."
        )
    if given is None:
        for pair in _KNOWN_PAIRS:
            if set(present) <= set(pair):
                return pair[1]
        raise InputError(f"{table.origin}: the labels are {examples(present)}. Say which is positive with --positive.")
    wanted = canonical(given)
    fits = [value for value in present if value == wanted] or [v for v in present if v.casefold() == wanted.casefold()]
    if len(fits) != 1 and len(present) == 2:
        raise InputError(f"{table.origin}: --positive is {wanted!r}, but the labels are {examples(present)}. Give one.")
    return fits[0] if fits else wanted


def _class_columns(
    table: Table, labels: Coded, taken: set[int | None], all_classes: bool, warnings: list[CodedWarning]
) -> dict[str, int]:
    """Each class's column, in the table's order; none where a lone column called score serves two labels."""
    titles = {column: canonical(title) for column, title in enumerate(table.header) if column not in taken}
    exact = {title: column for column, title in titles.items()}
    loose = {header_key(title): column for column, title in titles.items()}
    present = [value for value in labels.values if value]
    found = {name: exact.get(name, loose.get(header_key(name))) for name in present}
    if lacking := [name for name, column in found.items() if column is None]:
        if len(present) <= 2 and table.find("score") is not None:
            return {}
        raise InputError(
            f"{table.origin}: no column holds the scores of {examples(lacking)}; the header has "
            f"{examples(table.header, most=12)}. Give each class a column of its name or, for two "
            "classes, --score COLUMN."
        )
    columns = {name: column for name, column in found.items() if column is not None}
    if len(set(columns.values())) < len(columns) or any(list(titles.values()).count(name) > 1 for name in columns):
        raise InputError(
            f"{table.origin}: the labels {examples(present)} do not have one column each. Spell each one way."
        )
    spare = {title: column for column, title in titles.items() if column not in columns.values()}
    columns |= spare if all_classes else _absent_classes(table, columns, spare, warnings)
    return dict(sorted(columns.items(), key=lambda item: item[1]))


def _absent_classes(
    table: Table, used: dict[str, int], spare: dict[str, int], warnings: list[CodedWarning]
) -> dict[str, int]:
    """A class that no row has still competes for the top score. Its column completes the probabilities."""
    numeric = {}
    for title, column in spare.items():
        with contextlib.suppress(InputError):
            if title and np.isfinite(values := table.numbers(column)).any() and not np.isinf(values).any():
                numeric[title] = values
    if not numeric:
        return {}
    beside = set(used.values())
    for step in (1, -1):  # outwards from the class columns, through unbroken runs of numbers
        for column in sorted(spare[title] for title in numeric)[::step]:
            beside |= {column} if column - step in beside else set()
    fractional = [title for title, values in numeric.items() if (values % 1 > 0).any()]
    likely = [t for t in numeric if t in fractional or (spare[t] in beside and not _counts_rows(t, numeric[t]))]
    total = sum(table.numbers(column) for column in used.values())
    for whole in (1, 100):
        if not (np.abs(total - whole) > 0.02 * whole).any():
            return {}
        shares = [t for t in numeric if not ((numeric[t] < 0) | (numeric[t] > whole)).any()]
        tries = [[t for t in shares if t in among] for among in (fractional, likely)] + [[t] for t in shares]
        for titles in tries:
            if not (np.abs(total + sum(numeric[title] for title in titles) - whole) > 0.02 * whole).any():
                return {title: spare[title] for title in titles}
    if not likely:
        return {}
    message = (
        f"{counted(len(likely), 'column')} of {table.origin} ({examples(likely)}) look like scores, but no row has "
        "such a label, so they were not used. If they are classes, evaluate on rows that include them."
    )
    warnings.append(warning_codes.COLUMNS_UNUSED.saying(message))
    return {}


def _counts_rows(title: str, values: Floats) -> bool:
    return (
        header_key(title) in ("id", "index", "row")
        or title.lower().endswith("_id")
        or (values.size > 2 and bool((np.diff(values) == 1).all()))
    )


def _groups(table: Table, column: int, kept: Flags, warnings: list[CodedWarning]) -> Indices:
    groups, alike = group_names(table.text(column), table.origin)
    warnings += alike
    blank = np.array([is_missing(value) for value in groups.values])[groups.codes] & kept
    if blank.any():
        raise InputError(f"{table.place(int(blank.argmax()))}: the group is missing. Give every row its group.")
    # Numbered by name, so that the order of the rows does not change the resamples.
    by_name = np.argsort(np.argsort(groups.values))[groups.codes[kept]]
    return np.unique(by_name, return_inverse=True)[1].astype(np.int32)


def repeated_cases(table: Table, taken: Collection[int]) -> list[CodedWarning]:
    """For a classifier's rows without groups, which are taken to be independent."""
    for column in table.columns_called(
        *(name for name in PERSON if name != "subject"), "id", "image", "file_name", *IMAGE_ID
    ):
        values, codes = table.text(column) if column not in taken else Coded.of([])
        if 1 < len(values) < 0.95 * codes.size and not any(map(is_missing, values)):
            message = (
                f"The {codes.size:,} rows of {table.origin} have only {len(values):,} values of "
                f"{table.header[column]!r}, but were taken as independent, which makes the intervals too narrow. "
                f"Give --group {table.header[column].strip()!r}, or remove the copies."
            )
            return [warning_codes.CASES_REPEATED.saying(message)]
    return []

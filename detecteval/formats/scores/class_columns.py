"""Finding the score column of each class, in a table that has one per class."""

from collections.abc import Collection, Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.scores.affixes import Family, families
from detecteval.formats.scores.labels import canonical
from detecteval.formats.tables.table import Table, header_key

_WHOLES = (1, 100)  # what a row's probabilities add up to, as shares or as percentages
_SUM_TOLERANCE = 0.02
_TITLES_SHOWN = 12


def class_columns(
    table: Table, labels: list[str], taken: Collection[int | None], *, all_classes: bool
) -> tuple[dict[str, int], list[CodedWarning]]:
    """Each class's column, in the table's order; none where a lone column called score serves two labels.

    The columns in `taken` have other roles. With `all_classes`, every other column is a class.
    """
    titles = {column: canonical(title) for column, title in enumerate(table.header) if column not in taken}
    warnings: list[CodedWarning] = []
    if len(_match_titles(labels, titles)) < len(labels):
        if len(labels) <= 2 and table.find("score") is not None:
            return {}, []
        titles, warnings = _without_affixes(table, labels, titles)
    columns = _columns_of_labels(table, labels, titles)
    spare = {title: column for column, title in titles.items() if column not in columns.values()}
    if all_classes:
        columns |= spare
    else:
        absent, unused = _absent_classes(table, list(columns.values()), spare)
        warnings += unused
        columns |= {title: spare[title] for title in absent}
    return {name: columns[name] for name in sorted(columns, key=columns.__getitem__)}, warnings


def _without_affixes(
    table: Table, labels: list[str], titles: dict[int, str]
) -> tuple[dict[int, str], list[CodedWarning]]:
    """The class of each column in a family such as prob_cat, prob_dog; or, where there is none, the `titles`."""
    fitting = [family for family in families(labels, titles) if _holds_scores(table, family)]
    if not fitting:
        return titles, []
    best, *others = sorted(fitting, key=lambda family: not _are_probabilities(table, family))
    rivals = [min(family.classes) for family in others]
    return best.classes, table.rivals(min(best.classes), rivals, "scores of a class", lambda _: True)


def _holds_scores(table: Table, family: Family) -> bool:
    """Numbered features, models or readers make a family too, so the titles or the numbers must vouch for it."""
    could_be_two_models = len(family.classes) == 2 and all(name.isdigit() for name in family.classes.values())
    if family.is_called_scores and ("logit" in family.affixes or not could_be_two_models):
        return True
    return _are_probabilities(table, family)


def _are_probabilities(table: Table, family: Family) -> bool:
    """Columns of only 0 and 1 add up too, but may be the labels."""
    numbers = _numeric_columns(table, {name: column for column, name in family.classes.items()})
    has_fractions = any((values % 1 > 0).any() for values in numbers.values())
    return has_fractions and _completing_titles(sum(numbers.values()), {}, []) is not None


def _columns_of_labels(table: Table, labels: list[str], titles: dict[int, str]) -> dict[str, int]:
    columns = _match_titles(labels, titles)
    lacking = [label for label in labels if label not in columns]
    if lacking:
        raise InputError(
            f"{table.origin}: no column holds the scores of {examples(lacking)}; the header has "
            f"{examples(table.header, most=_TITLES_SHOWN)}. Give each class a column of its name or, for two "
            f"classes, {spell('score', placeholder='COLUMN')}."
        )
    all_titles = list(titles.values())
    share_a_column = len(set(columns.values())) < len(columns)
    has_two_columns = any(all_titles.count(label) > 1 for label in labels)
    if share_a_column or has_two_columns:
        raise InputError(
            f"{table.origin}: the labels {examples(labels)} do not have one column each. Spell each one way."
        )
    return columns


def _match_titles(labels: list[str], titles: dict[int, str]) -> dict[str, int]:
    """An exact title comes before one that differs by case or spacing."""
    by_title = {title: column for column, title in titles.items()}
    by_key = {header_key(title): column for column, title in titles.items()}
    columns = {}
    for label in labels:
        column = by_title.get(label, by_key.get(header_key(label)))
        if column is not None:
            columns[label] = column
    return columns


def _absent_classes(table: Table, used: list[int], spare: dict[str, int]) -> tuple[list[str], list[CodedWarning]]:
    """A class that no row has still competes for the top score. Its column completes the probabilities."""
    numbers = _numeric_columns(table, spare)
    if not numbers:
        return [], []
    fractional = [title for title, values in numbers.items() if (values % 1 > 0).any()]
    adjoining = _adjoining_columns(used, [spare[title] for title in numbers])
    likely = [
        title
        for title, values in numbers.items()
        if title in fractional or (spare[title] in adjoining and not counts_rows(title, values))
    ]
    total = sum(table.numbers(column) for column in used)
    completing = _completing_titles(total, numbers, [fractional, likely])
    if completing is not None:
        return completing, []
    return [], _unused_column_warnings(likely, table.origin)


def _numeric_columns(table: Table, columns: dict[str, int]) -> dict[str, Floats]:
    """Those that have a title and could hold scores."""
    numbers = {}
    for title, column in columns.items():
        if not title:
            continue
        try:
            values = table.numbers(column)
        except InputError:
            continue
        if np.isfinite(values).any() and not np.isinf(values).any():
            numbers[title] = values
    return numbers


def _adjoining_columns(used: list[int], numeric: list[int]) -> set[int]:
    """Outwards from the class columns, through unbroken runs of numeric ones."""
    reached = set(used)
    for column in sorted(numeric):
        if column - 1 in reached:
            reached.add(column)
    for column in sorted(numeric, reverse=True):
        if column + 1 in reached:
            reached.add(column)
    return reached


def counts_rows(title: str, values: Floats) -> bool:
    if header_key(title) in ("id", "index", "row") or title.lower().endswith("_id"):
        return True
    return values.size > 2 and bool((np.diff(values) == 1).all())


def _completing_titles(total: Floats | int, numbers: dict[str, Floats], groups: list[list[str]]) -> list[str] | None:
    """The columns with which every row's `total` becomes a whole, or None if there are no such columns."""
    for whole in _WHOLES:
        for titles in _candidates(numbers, groups, whole):
            completed = total + sum(numbers[title] for title in titles)
            is_off = np.abs(completed - whole) > _SUM_TOLERANCE * whole  # a row with a gap is never off
            if not is_off.any():
                return titles
    return None


def _candidates(numbers: dict[str, Floats], groups: list[list[str]], whole: int) -> Iterator[list[str]]:
    """No column, then each of the `groups`, then each column alone. Only columns between 0 and `whole` count."""
    yield []
    shares = [title for title, values in numbers.items() if not ((values < 0) | (values > whole)).any()]
    for group in groups:
        yield [title for title in shares if title in group]
    for title in shares:
        yield [title]


def _unused_column_warnings(titles: list[str], origin: str) -> list[CodedWarning]:
    if not titles:
        return []
    message = (
        f"{counted(len(titles), 'column')} of {origin} ({examples(titles)}) look like scores, but no row has "
        "such a label, so they were not used. If they are classes, evaluate on rows that include them."
    )
    return [warning_codes.COLUMNS_UNUSED.saying(message)]

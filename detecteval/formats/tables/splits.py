"""A table's column of splits: its spellings, its blanks, and patients or other groups that lie in several."""

import unicodedata
from collections.abc import Iterable

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.table import Table

SPLIT_COLUMNS = ("split", "subset")


def plain_split(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().rstrip(".").lower()


def splits_in(table: Table) -> Coded | None:
    """Each row's split, spelt plainly."""
    column = table.find(*SPLIT_COLUMNS)
    return None if column is None else table.text(column).mapped(plain_split)


def shared_group_warnings(
    groups_and_splits: Iterable[tuple[str, str]], evaluated: str | None, noun: str, origin: str
) -> list[CodedWarning]:
    """Only what the `evaluated` split shares bears on its result. None stands for all."""
    splits_of: dict[str, set[str]] = {}
    for group, split in set(groups_and_splits):
        if split and not is_missing(group):
            splits_of.setdefault(group, set()).add(split)
    shared = sorted(group for group, own in splits_of.items() if len(own) > 1 and evaluated in (None, *own))
    if not shared:
        return []
    splits = sorted({split for group in shared for split in splits_of[group]})
    message = (
        f"In {origin}, the splits {examples(splits)} share {counted(len(shared), noun)} ({examples(shared)}). "
        f"A model or a threshold that comes from one then looks too good on another. Keep each {noun} in one split."
    )
    return [warning_codes.SPLITS_OVERLAP.saying(message)]


def blank_split_warnings(table: Table, splits: Coded) -> list[CodedWarning]:
    if "" not in splits.values:
        return []
    message = (
        f"{counted(int(splits.rows_holding('').sum()), 'row')} without a split left out; the first is "
        f"{table.place(splits.first_row(''))}. Give every row its split."
    )
    return [warning_codes.ROWS_MISSING.saying(message)]

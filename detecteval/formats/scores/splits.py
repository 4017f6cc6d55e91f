"""The column that tells a table's training rows from its validation and test rows."""

import unicodedata
from collections.abc import Collection

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.tables.table import Coded, Table

SPLIT_TITLES = ("split", "subset")  # a column of another title must show what it is by its values
_BEST_TO_JUDGE_FIRST = (
    ("test", "testing", "holdout"),
    ("val", "valid", "validation", "validate", "dev", "eval"),
    ("train", "training"),
)
_KIND_OF = {spelling: kind for kind, spellings in enumerate(_BEST_TO_JUDGE_FIRST) for spelling in spellings}
_MOST_SPLITS = 8


def rows_of_split(table: Table, taken: Collection[int | None], split: str) -> tuple[Flags, list[CodedWarning]]:
    """The columns in `taken` have other roles. Failing `split` itself, another spelling of it will do."""
    splits = _splits(table, taken)
    if splits is None:
        raise InputError(
            f"{table.origin}: {spell('split')} needs a column of splits, but the header has "
            f"{examples(table.header, most=_MOST_SPLITS)}. Call that column 'split', or leave the option out."
        )
    wanted = _plain(split)
    alike = [name for name in splits.values if name in _KIND_OF and _KIND_OF[name] == _KIND_OF.get(wanted)]
    if wanted not in splits.values and len(alike) != 1:
        raise InputError(
            f"{table.origin}: has no split {split!r}; it has {examples(splits.values, most=_MOST_SPLITS)}. "
            f"Choose one with {spell('split')}, or leave it out."
        )
    rows = splits.rows_holding(wanted if wanted in splits.values else alike[0])
    return rows, _blank_split_warnings(table, splits)


def _blank_split_warnings(table: Table, splits: Coded) -> list[CodedWarning]:
    if "" not in splits.values:
        return []
    message = (
        f"{counted(int(splits.rows_holding('').sum()), 'row')} without a split left out; the first is "
        f"{table.place(splits.first_row(''))}. Give every row its split."
    )
    return [warning_codes.ROWS_MISSING.saying(message)]


def pooled_split_warnings(
    table: Table, taken: Collection[int | None], kept: Flags, *, can_choose: bool
) -> list[CodedWarning]:
    """`can_choose` says whether the command has the option `split`."""
    splits = _splits(table, taken)
    if splits is None:
        return []
    present = [splits.values[code] for code in np.unique(splits.codes[kept]).tolist()]
    usual = [name for name in present if name in _KIND_OF]
    if len({_KIND_OF[name] for name in usual}) < 2:
        return []
    best = min(usual, key=_KIND_OF.__getitem__)
    remedy = f"Choose one, as with {spell('split', best)}" if can_choose else "Keep only the rows of one"
    message = (
        f"{table.origin} holds several splits ({examples(present)}), which were evaluated together, though a model "
        f"does better on rows that it was trained or tuned on. {remedy}."
    )
    return [warning_codes.SPLITS_POOLED.saying(message, fix={"split": best} if can_choose else None)]


def _splits(table: Table, taken: Collection[int | None]) -> Coded | None:
    """Each row's split, spelt plainly."""
    titled = [column for column in table.columns_called(*SPLIT_TITLES) if column not in taken]
    others = [column for column in table.columns if column not in taken and _names_splits(table, column)]
    by_likelihood = [column for column in titled if column in others] or others or titled
    return table.text(by_likelihood[0]).mapped(_plain) if by_likelihood else None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().rstrip(".").lower()


def _names_splits(table: Table, column: int) -> bool:
    """Alone, a word such as "valid" or "train" may be a status or a vehicle."""
    cells = table.columns[column]
    if not isinstance(cells, Coded) or len(cells.values) > _MOST_SPLITS:
        return False
    names = set(map(_plain, cells.values)) - {""}
    kinds = {_KIND_OF[name] for name in names if name in _KIND_OF}
    return len(kinds) > 1 or names == {"test"}

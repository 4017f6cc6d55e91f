"""The columns that tell a table's training rows from its validation and test rows."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import to_flag
from detecteval.formats.scores.labels import canonical
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.identifiers import group_names
from detecteval.formats.tables.splits import SPLIT_COLUMNS, blank_split_warnings, plain_split, shared_group_warnings
from detecteval.formats.tables.table import Table, header_key

_BEST_TO_JUDGE_FIRST = (
    ("test", "testing", "holdout"),
    ("val", "valid", "validation", "validate", "dev", "eval"),
    ("train", "training"),
)
_KIND_OF = {spelling: kind for kind, spellings in enumerate(_BEST_TO_JUDGE_FIRST) for spelling in spellings}
_TRAINING = _KIND_OF["train"]
_SPELLINGS = "|".join(_KIND_OF)
# As in PublicTest, external_validation, train_set and test2.
_NAME_OF_SPLIT = re.compile(rf"(?:public|private|internal|external)?({_SPELLINGS})(?:set|data|split|\d+)?")
_TITLE_OF_FLAG = re.compile(rf"(?:is|in)({_SPELLINGS})(?:set|data|split)?")
_MOST_SPLITS = 8


class _Splits(NamedTuple):
    titles: list[str]  # of the columns that tell them
    of_row: Coded  # spelt plainly


def rows_of_split(
    table: Table, taken: Collection[int | None], split: str, group_column: int | None
) -> tuple[Flags, list[CodedWarning]]:
    """The columns in `taken` have other roles. Failing `split` itself, another spelling of it will do."""
    candidates = [splits.of_row for splits in _possible_splits(table, taken)]
    if not candidates:
        raise InputError(
            f"{table.origin}: {spell('split')} needs a column of splits, but the header has "
            f"{examples(table.header, most=_MOST_SPLITS)}. Call that column 'split', or leave the option out."
        )
    wanted = plain_split(split)
    for splits in candidates:
        alike = [name for name, kind in _kinds_of(splits.values).items() if kind == _kind_of(wanted)]
        fitting = [wanted] if wanted in splits.values else alike
        if len(fitting) == 1:
            warnings = blank_split_warnings(table, splits) + _overlap_warnings(table, group_column, splits, fitting[0])
            return splits.rows_holding(fitting[0]), warnings
    raise InputError(
        f"{table.origin}: has no split {split!r}; it has {examples(candidates[0].values, most=_MOST_SPLITS)}. "
        f"Choose one with {spell('split')}, or leave it out."
    )


def _overlap_warnings(table: Table, group_column: int | None, splits: Coded, chosen: str) -> list[CodedWarning]:
    if group_column is None:
        return []
    groups, _ = group_names(table.text(group_column), table.origin)
    return shared_group_warnings(Coded.pairs(groups, splits)[0], chosen, "group", table.origin)


def pooled_split_warnings(
    table: Table, taken: Collection[int | None], kept: Flags, *, can_choose: bool
) -> list[CodedWarning]:
    """`can_choose` says whether the command has the option `split`."""
    candidates = _possible_splits(table, taken)
    if not candidates:
        return []
    titles, splits = candidates[0]
    present = [splits.values[code] for code in np.unique(splits.codes[kept]).tolist()]
    kinds = _kinds_of(present)
    if len(set(kinds.values())) < 2:
        return []
    best = min(sorted(kinds), key=kinds.__getitem__)
    remedy = f"Choose one, as with {spell('split', best)}" if can_choose else "Keep only the rows of one"
    message = (
        f"{table.origin} holds several splits ({examples(present)}) under {examples(titles)}, which were evaluated "
        f"together, though a model does better on rows that it was trained or tuned on. {remedy}."
    )
    return [warning_codes.SPLITS_POOLED.saying(message, fix={"split": best} if can_choose else None)]


def _possible_splits(table: Table, taken: Collection[int | None]) -> list[_Splits]:
    """The likeliest first: a column that names splits, then flags, then a column with only the title of one."""
    titled = [column for column in table.columns_called(*SPLIT_COLUMNS) if column not in taken]
    others = [column for column in table.columns if column not in taken and _names_splits(table, column)]
    by_likelihood = [column for column in titled if column in others] or others or titled
    named = [_Splits([table.header[column]], table.text(column).mapped(plain_split)) for column in by_likelihood[:1]]
    flagged = _splits_by_flags(table, taken)
    return named + flagged if named and _kinds_of(named[0].of_row.values) else flagged + named


def _splits_by_flags(table: Table, taken: Collection[int | None]) -> list[_Splits]:
    """From columns such as is_train, if there are any. A row with several flags is of the split least fit to judge."""
    flags = {column: flag for column in table.columns if column not in taken and (flag := _flag_in(table, column))}
    if not flags:
        return []
    kinds = {_KIND_OF[name] for name, _ in flags.values()}
    names = [_split_of_unflagged(kinds)]
    codes = np.zeros(table.row_count, np.int32)
    for name, rows in sorted(flags.values(), key=lambda flag: _KIND_OF[flag[0]]):
        codes[rows] = len(names)
        names.append(name)
    return [
        _Splits([table.header[column] for column in flags], Coded(names, codes).take(np.arange(codes.size)).mapped(str))
    ]


def _split_of_unflagged(flagged_kinds: set[int]) -> str:
    if _TRAINING not in flagged_kinds:
        return "train"
    return "test" if len(flagged_kinds) == 1 else ""


def _flag_in(table: Table, column: int) -> tuple[str, Flags] | None:
    """The split that the title asks about, and the rows that say yes."""
    title = _TITLE_OF_FLAG.fullmatch(header_key(table.header[column]))
    if title is None:
        return None
    cells = table.text(column).mapped(canonical)
    try:
        return title[1], np.array([to_flag(cell) for cell in cells.values], bool)[cells.codes]
    except ValueError:
        return None


def _kind_of(name: str) -> int | None:
    match = _NAME_OF_SPLIT.fullmatch(header_key(name))
    return _KIND_OF[match[1]] if match else None


def _kinds_of(names: Iterable[str]) -> dict[str, int]:
    """Of those that are names of splits."""
    return {name: kind for name in names if (kind := _kind_of(name)) is not None}


def _names_splits(table: Table, column: int) -> bool:
    """Alone, a word such as "valid" or "train" may be a status or a vehicle."""
    cells = table.columns[column]
    if not isinstance(cells, Coded) or len(cells.values) > _MOST_SPLITS:
        return False
    names = set(map(plain_split, cells.values)) - {""}
    return len(set(_kinds_of(names).values())) > 1 or names == {"test"}

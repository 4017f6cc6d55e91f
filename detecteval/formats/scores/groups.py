"""Which of a classifier's rows belong together, such as those of one patient."""

from collections.abc import Collection

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Indices
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.tables.identifiers import group_names
from detecteval.formats.tables.image_columns import IMAGE_ID, PERSON
from detecteval.formats.tables.table import Table

# A bare "subject" may be a topic.
CASE_TITLES = (*(title for title in PERSON if title != "subject"), "id", "image", "file_name", *IMAGE_ID)
_INDEPENDENT_SHARE = 0.95  # with this many distinct cases a row, the repeats hardly matter


def read_row_groups(table: Table, column: int, kept: Flags) -> tuple[Indices, list[CodedWarning]]:
    """The group of each row that is `kept`, numbered from 0."""
    groups, warnings = group_names(table.text(column), table.origin)
    is_blank = np.array([is_missing(name) for name in groups.values])
    lacks_group = is_blank[groups.codes] & kept
    if lacks_group.any():
        row = int(lacks_group.argmax())
        raise InputError(f"{table.place(row)}: the group is missing. Give every row its group.")
    # Numbered by name, so that the order of the rows does not change the resamples.
    rank_by_name = np.argsort(np.argsort(groups.values))
    _, numbers = np.unique(rank_by_name[groups.codes[kept]], return_inverse=True)
    return numbers.astype(np.int32), warnings


def repeated_case_warnings(table: Table, taken: Collection[int | None], kept: Flags) -> list[CodedWarning]:
    """For rows without groups, which are taken to be independent. The columns in `taken` have other roles."""
    for column in table.columns_called(*CASE_TITLES):
        if column in taken:
            continue
        names, codes = table.text(column)
        codes = codes[kept]
        cases = [names[code] for code in np.unique(codes).tolist()]
        repeats = 1 < len(cases) < _INDEPENDENT_SHARE * codes.size
        if repeats and not any(map(is_missing, cases)):
            title = table.header[column]
            message = (
                f"The {codes.size:,} rows of {table.origin} have only {len(cases):,} values of "
                f"{title!r}, but were taken as independent, which makes the intervals too narrow. "
                f"Give {spell('group', placeholder=repr(title.strip()))}, or remove the copies."
            )
            return [warning_codes.CASES_REPEATED.saying(message)]
    return []

"""Finding the columns of a shape under titles that those of a plain box never have, such as coordX or x_mm."""

import dataclasses

from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import measured_role_of, role_of
from detecteval.formats.readers.shape_titles import ANGLES, CORNER_TITLES, IN_DEPTH, RADII, measure_of
from detecteval.formats.source.request import Side
from detecteval.formats.tables.table import Table, header_key

BEYOND_THE_PLANE = frozenset((*IN_DEPTH, *RADII, *ANGLES))


def with_plain_coordinates(table: Table, side: Side) -> Table:
    """With a copy of each such column of x or y under its usual title. Its own stays, for `strata` to find."""
    header = list(table.header)
    columns = dict(table.columns)
    for column, title in enumerate(table.header):
        role = measured_role_of(title)
        if role is None or role in BEYOND_THE_PLANE or role_of(title) or header_key(title) in CORNER_TITLES:
            continue
        name = measure_of(title).name
        usual = name if role_of(name) or name in CORNER_TITLES else role
        refuse_rivals(table, [other for other in table.header if _is_rival(other, usual, role)], side)
        columns[len(header)] = table.columns[column]
        header.append(usual)
    return dataclasses.replace(table, header=header, columns=columns)


def _is_rival(title: str, usual: str, role: str) -> bool:
    return measure_of(title).name == usual or measured_role_of(title) == role == usual


def refuse_rivals(table: Table, titles: list[str], side: Side) -> None:
    if len(titles) > 1:
        raise InputError(
            f"{table.origin}: {examples(titles)} give the same measure. Keep one, or name the columns with "
            f"{spell(side.columns_option)}, with _ for one to pass over."
        )

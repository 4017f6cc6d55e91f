"""Finding the columns of a shape under titles that those of a plain box never have, such as coordX or x_mm."""

import dataclasses
from collections.abc import Collection

from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import gives_points, measured_role_of, role_of
from detecteval.formats.readers.box_sides import IS_PREDICTED_BY_MARK
from detecteval.formats.readers.turned_cells import with_turned_cells_spread
from detecteval.formats.source.request import Side
from detecteval.formats.tables.shape_titles import ANGLES, BEYOND_THE_PLANE, CORNER_TITLES, IN_DEPTH, RADII, measure_of
from detecteval.formats.tables.table import Table, header_key
from detecteval.geometry.registry import geometry_named

_IMAGE_SIDES = ("width", "height")


def with_shape_header(table: Table, side: Side) -> Table:
    table = _with_plain_coordinates(_with_own_measures(table, scored=side.scored), side)
    geometry = geometry_named(side.reading.geometry)
    if geometry.takes_corners or (geometry.takes_points and not gives_points(table.header)):
        return with_turned_cells_spread(table)
    return table


def _with_own_measures(table: Table, *, scored: bool) -> Table:
    """Beside pred_z, z is the true one, and beside gt_z the predicted one. So it is for each part of a shape."""
    marked = {column: found for column, title in enumerate(table.header) if (found := _unmarked(title))}
    own = {column: name for column, (name, is_predicted) in marked.items() if is_predicted == scored}
    own_parts = [_part_of(name) for name in own.values()]
    if own_parts.count("plane") == 1:  # such as true_width, which is no shape by itself
        own = {column: name for column, name in own.items() if _part_of(name) != "plane"}
        own_parts.remove("plane")
    header = [
        "" if column in marked or (_part_of(title) in own_parts and header_key(title) not in _IMAGE_SIDES) else title
        for column, title in enumerate(table.header)
    ]
    for column, name in own.items():
        header = ["" if header_key(title) == name else title for title in header]
        header[column] = name
    return dataclasses.replace(table, header=header)


def _unmarked(title: str) -> tuple[str, bool] | None:
    """For a measure that is marked as predicted or as true: its plain name, and whether it is the first."""
    key = header_key(title)
    for mark, is_predicted in IS_PREDICTED_BY_MARK.items():
        for bare in key.removeprefix(mark), key.removesuffix(mark):
            if bare != key and measured_role_of(bare):
                return bare, is_predicted
    return None


def _part_of(title: str) -> str | None:
    role = measured_role_of(title)
    parts: dict[str, Collection[str]] = {"depth": IN_DEPTH, "radius": RADII, "angle": ANGLES}
    return None if role is None else next((part for part, roles in parts.items() if role in roles), "plane")


def _with_plain_coordinates(table: Table, side: Side) -> Table:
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

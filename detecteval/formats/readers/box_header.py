"""Renaming the columns of a table of boxes, so that each is found under a usual name for its role."""

import dataclasses
import re
from collections.abc import Collection, Sequence

import numpy as np

from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_cells import unpacked
from detecteval.formats.readers.box_columns import (
    BOX_ROLES,
    ONE_BOX,
    ROLES,
    TRAILING_DIFFICULT,
    WHOLE_BOX,
    Order,
    are_positions,
    chosen_order,
    fault_of_class,
    find_box,
    looks_numeric,
    role_of,
    with_fields_as_titles,
)
from detecteval.formats.readers.box_corners import with_upright_boxes
from detecteval.formats.readers.box_fields import SIDES
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import SPLIT_COLUMNS
from detecteval.formats.tables.identifiers import are_whole_numbers, identifiers, with_plain_numbers
from detecteval.formats.tables.image_columns import with_image_column
from detecteval.formats.tables.table import Table, header_key


def with_usual_header(table: Table, side: Side) -> Table:
    """And with the boxes in four columns, where the table has them in one."""
    if side.columns is not None:
        return _with_named_columns(_with_named_fields(table, side), side)
    table = _with_usual_corners(dataclasses.replace(table, header=with_fields_as_titles(table.header)))
    if side.scored:
        table = dataclasses.replace(table, header=_with_predicted_first(table, list(table.header)))
    packed = _packed_column(table)
    if packed is None:
        return with_image_column(table)
    # Beside one box, a bare id may be the box's own.
    stand_ins = () if header_key(table.header[packed]) in ONE_BOX else ("id",)
    table = with_image_column(_with_first_words_as_classes(table), *stand_ins)
    return _with_usual_corners(unpacked(table, packed, side))


def _with_first_words_as_classes(table: Table) -> Table:
    """SIIM's label repeats the boxes, as in "opacity 1 10 20 40 60"; "none 1 0 0 1 1" stands beside no box."""
    for column in table.columns_called("label"):
        cells = table.text(column)
        if all(re.fullmatch(r"(\S+)( [\d.-]+){5}( \1( [\d.-]+){5})*", cell) for cell in cells.values):
            classes = cells.mapped(lambda cell: cell.partition(" ")[0])
            return dataclasses.replace(table, columns={**table.columns, column: classes})
    return table


def _with_usual_corners(table: Table) -> Table:
    table = with_upright_boxes(table)
    return dataclasses.replace(table, header=_with_far_corner(table.header))


def _packed_column(table: Table) -> int | None:
    """The one with whole boxes in its cells, unless four others make a box."""
    roles = list(map(role_of, table.header))
    if find_box(roles) is not None or WHOLE_BOX not in roles:
        return None
    column = table.find(*ROLES[WHOLE_BOX])
    return roles.index(WHOLE_BOX) if column is None else column


def _with_named_fields(table: Table, side: Side) -> Table:
    """Names beyond the number of columns are those of the fields in a column of whole boxes."""
    roles = chosen_order(side).roles
    packed = _packed_column(table)
    spare = len(roles) - len(table.header)
    if packed is None or spare < len(SIDES) - 1:
        return table
    return unpacked(table, packed, side, named=[role or "_" for role in roles[packed : packed + spare + 1]])


def _with_named_columns(table: Table, side: Side) -> Table:
    """The columns take their roles by position, whatever the header calls them."""
    order = chosen_order(side)
    header = [title for title in table.header if title != TRAILING_DIFFICULT]
    _refuse_unfit_header(header, order, table.origin, side)
    titles = [_title_for(role, title) for role, title in zip(order.roles, header, strict=True)]
    faults = table.faults
    if "class" in order.roles:
        column = order.roles.index("class")
        if role_of(header[column]) != "class":
            faults = {**_faults_of_classes(table, column, side), **faults}
    return dataclasses.replace(table, header=[*titles, *table.header[len(header) :]], faults=faults)


def _refuse_unfit_header(header: list[str], order: Order, origin: str, side: Side) -> None:
    if len(order.roles) != len(header):
        raise InputError(
            f"{origin}: has {counted(len(header), 'column')} ({examples(header, most=12)}), but "
            f"{spell(side.columns_option)} names {len(order.roles)}. Name each in order, with _ for one to pass over."
            + (" In place of a column of whole boxes, name their fields." if WHOLE_BOX in map(role_of, header) else "")
        )
    if any(looks_numeric(header[column]) for column in order.box) and not are_positions(header):
        raise InputError(f"{origin}: its first row ({examples(header)}) is not a header. Add one.")


def _title_for(role: str | None, title: str) -> str:
    """A title that agrees with the role stays, since it may say more: image_id is an id, and not a name."""
    if role is None:
        return title if header_key(title) in SPLIT_COLUMNS else ""  # no role names a column of splits
    return title if role_of(title) == role else role


def _faults_of_classes(table: Table, column: int, side: Side) -> dict[int, str]:
    names = with_plain_numbers(identifiers(table.text(column)))
    causes = [fault_of_class(name, side) for name in names.values]
    is_faulty = np.array([cause is not None for cause in causes], bool)
    return {row: causes[names.codes[row]] or "" for row in np.flatnonzero(is_faulty[names.codes]).tolist()}


def _with_predicted_first(table: Table, header: list[str]) -> list[str]:
    """Beside pred_label, label is the true one; and likewise for the score, and for the box as a whole."""
    bare_titles = _with_far_corner([_without_pred(title) for title in header])
    header = list(header)
    for kind in ({"class"}, {"score"}, BOX_ROLES):
        predicted = _first_columns(bare_titles, kind)
        if not _can_serve(table, predicted):
            continue
        for column, title in enumerate(header):
            if column in predicted.values():
                header[column] = bare_titles[column]
            elif role_of(title) in kind:
                header[column] = _companion(table, column, predicted["class"]) if "class" in kind else ""
    return header


def _without_pred(title: str) -> str:
    """What follows pred, predicted or prediction; blank for any other title."""
    match = re.fullmatch(r"pred(?:icted|iction)?(?!name|string|s$)(.+)", header_key(title))
    return match[1] if match else ""


def _first_columns(titles: Sequence[str], roles: Collection[str]) -> dict[str, int]:
    """The first column of each of the roles that the titles have."""
    columns: dict[str, int] = {}
    for column, role in enumerate(map(role_of, titles)):
        if role is not None and role in roles:
            columns.setdefault(role, column)
    return columns


def _can_serve(table: Table, predicted: dict[str, int]) -> bool:
    if "score" in predicted:
        _, faults = table.numbers_and_faults(predicted["score"])
        return not faults
    return "class" in predicted or WHOLE_BOX in predicted or find_box(predicted) is not None


def _companion(table: Table, column: int, predicted_column: int) -> str:
    """A title for a column that gives the predicted numbers their names, or the reverse; otherwise none."""
    cells = table.text(column)
    predicted = table.text(predicted_column)
    is_numbered = are_whole_numbers(cells)
    if is_numbered == are_whole_numbers(predicted):
        return ""
    if not (cells.decides(predicted) and predicted.decides(cells)):
        return ""
    return "class_id" if is_numbered else "class_name"


def _with_far_corner(header: Sequence[str]) -> list[str]:
    """Beside x0 and y0, or x and y, x1 and y1 are the far corner."""
    keys = [header_key(title) for title in header]
    if "xmax" in map(role_of, keys):
        return list(header)
    near_corners = [("x0", "y0")]
    has_sides = any(role_of(key) == "w" and key != "width" for key in keys)
    if not has_sides:  # with them, x and y may be the centre
        near_corners.append(("x", "y"))
    for x, y in near_corners:
        corners = {x: "xmin", y: "ymin", "x1": "xmax", "y1": "ymax"}
        if corners.keys() <= set(keys):
            return list(map(corners.get, keys, header))
    return list(header)

"""Renaming the columns of a table of boxes, so that each is found under a usual name for its role."""

import dataclasses
import re

import numpy as np

from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_cells import unpacked
from detecteval.formats.readers.box_columns import (
    ANY_BOXES,
    BOX_MODE,
    ONE_BOX,
    PREDICTED_BOXES,
    RARE_BOXES,
    TRAILING_DIFFICULT,
    WHOLE_BOX,
    Order,
    are_positions,
    chosen_order,
    fault_of_class,
    fields_in_title,
    find_box,
    gives_points,
    looks_numeric,
    measured_role_of,
    named_columns,
    role_of,
    singular,
    with_fields_as_titles,
)
from detecteval.formats.readers.box_corners import with_usual_corners
from detecteval.formats.readers.box_keys import SIDES
from detecteval.formats.readers.box_sides import displaced, own_fields
from detecteval.formats.readers.shape_header import with_shape_header
from detecteval.formats.source.request import Side
from detecteval.formats.tables.identifiers import are_whole_numbers, identifiers, with_plain_numbers
from detecteval.formats.tables.image_columns import with_image_column
from detecteval.formats.tables.shape_titles import ANGLES, BEYOND_THE_PLANE, TURNED_CELLS, corner_columns
from detecteval.formats.tables.splits import SPLIT_COLUMNS
from detecteval.formats.tables.table import Table, header_key
from detecteval.geometry.registry import geometry_named


def with_usual_header(table: Table, side: Side) -> Table:
    """And with the boxes in four columns, where the table has them in one."""
    if side.columns is not None:
        return _with_named_columns(_with_named_fields(table, side), side)
    table = dataclasses.replace(table, header=with_fields_as_titles(table.header))
    if side.reads_coordinates:
        table = with_shape_header(table, side)
    own = {
        kind: names
        for kind, names in own_fields(table.header, scored=side.scored).items()
        if all(_can_serve(table, column, name) for column, name in names.items())
    }
    table = with_usual_corners(_with_own_first(table, own), side)
    packed = _packed_column(table, side)
    if packed is None:
        titles = ["" if role_of(title) == BOX_MODE else title for title in table.header]  # a mode is that of a list
        return with_image_column(dataclasses.replace(table, header=titles))
    # Beside one box, the other columns describe that box: a bare id may be its own, and so is a predicted class.
    one_box = header_key(table.header[packed]) in ONE_BOX
    table = with_image_column(_with_first_words_as_classes(table), *(() if one_box else ("id",)))
    table = unpacked(table, packed, side, settled=own.keys() - {WHOLE_BOX} if one_box else ())
    return with_usual_corners(table, side)


def _with_first_words_as_classes(table: Table) -> Table:
    """SIIM's label repeats the boxes, as in "opacity 1 10 20 40 60"; "none 1 0 0 1 1" stands beside no box."""
    for column in table.columns_called("label"):
        cells = table.text(column)
        if all(re.fullmatch(r"(\S+)( [\d.-]+){5}( \1( [\d.-]+){5})*", cell) for cell in cells.values):
            classes = cells.mapped(lambda cell: cell.partition(" ")[0])
            return dataclasses.replace(table, columns={**table.columns, column: classes})
    return table


def _packed_column(table: Table, side: Side) -> int | None:
    """The one with whole boxes in its cells, unless four others make a box."""
    if find_box(list(map(role_of, table.header))) is not None:
        return None
    if side.columns is None and geometry_named(side.reading.geometry).takes_points and gives_points(table.header):
        return None
    usual = (*PREDICTED_BOXES, *ANY_BOXES) if side.scored else (*ANY_BOXES, *PREDICTED_BOXES)
    of_shapes = TURNED_CELLS if side.reads_coordinates else ()
    return table.find(*ONE_BOX, *usual, *filter(fields_in_title, table.header), *RARE_BOXES, *of_shapes)


def _with_named_fields(table: Table, side: Side) -> Table:
    """Names beyond the number of columns are those of the fields in a column of whole boxes."""
    roles = chosen_order(side).roles
    packed = _packed_column(table, side)
    spare = len(roles) - len(table.header)
    if packed is None or spare < len(SIDES) - 1:
        return table
    return unpacked(table, packed, side, named=[role or "_" for role in roles[packed : packed + spare + 1]])


def _with_named_columns(table: Table, side: Side) -> Table:
    """The columns take their roles by position, whatever the header calls them."""
    order = chosen_order(side)
    header = [title for title in table.header if title != TRAILING_DIFFICULT]
    _refuse_unfit_header(header, order, table.origin, side)
    names = named_columns(side)
    titles = list(map(_title_for, order.roles, names, header))
    if corners := corner_columns(names):
        titles = [names[column] if column in corners[0] else title for column, title in enumerate(titles)]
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


def _title_for(role: str | None, name: str, title: str) -> str:
    """A title that agrees with the role stays, since it may say more: image_id is an id, and not a name."""
    if role is None:
        return title if header_key(title) in SPLIT_COLUMNS else ""  # no role names a column of splits
    if role in BEYOND_THE_PLANE:
        says_unit = role == "angle" and measured_role_of(title) in ANGLES
        return title if says_unit or measured_role_of(title) == role else name
    return title if role_of(title) == role else role


def _faults_of_classes(table: Table, column: int, side: Side) -> dict[int, str]:
    names = with_plain_numbers(identifiers(table.text(column)))
    causes = [fault_of_class(name, side) for name in names.values]
    is_faulty = np.array([cause is not None for cause in causes], bool)
    return {row: causes[names.codes[row]] or "" for row in np.flatnonzero(is_faulty[names.codes]).tolist()}


def _with_own_first(table: Table, own: dict[str, dict[int, str]]) -> Table:
    """Beside pred_label, label is the true one, and beside gt_label the predicted one. So it is for every kind."""
    header = list(table.header)
    for kind, names in own.items():
        for column in displaced(table.header, kind, names):
            header[column] = _companion(table, column, min(names)) if kind == "class" else ""
        for column, name in names.items():
            header[column] = singular(name)
    return dataclasses.replace(table, header=header)


def _can_serve(table: Table, column: int, name: str) -> bool:
    """Not a score in words, such as "high"; nor a count, under a title such as gt_boxes."""
    role = role_of(name)
    if role == "score":
        _, faults = table.numbers_and_faults(column)
        return not faults
    return role != WHOLE_BOX or not any(cell.isdigit() for cell in table.text(column).values)


def _companion(table: Table, column: int, own_column: int) -> str:
    """A title for a column that gives this side's class numbers their names, or the reverse; otherwise none."""
    cells = table.text(column)
    own = table.text(own_column)
    is_numbered = are_whole_numbers(cells)
    if is_numbered == are_whole_numbers(own):
        return ""
    if not (cells.decides(own) and own.decides(cells)):
        return ""
    return "class_id" if is_numbered else "class_name"

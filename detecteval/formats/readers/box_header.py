"""Renaming the columns of a table of boxes, so that each is found under a usual name for its role."""

import dataclasses
import re
from collections.abc import Collection, Sequence

import numpy as np

from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import (
    BOX_ROLES,
    TRAILING_DIFFICULT,
    Order,
    are_positions,
    chosen_order,
    fault_of_class,
    find_box,
    looks_numeric,
    role_of,
)
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import SPLIT_COLUMNS
from detecteval.formats.tables.identifiers import are_whole_numbers, identifiers, with_plain_numbers
from detecteval.formats.tables.table import Table, header_key


def with_usual_header(table: Table, side: Side) -> Table:
    if side.columns is not None:
        return _with_named_columns(table, side)
    header = _with_far_corner(table.header)
    if side.scored:
        header = _with_predicted_first(table, header)
    return dataclasses.replace(table, header=header)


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
    match = re.fullmatch(r"pred(?:icted|iction)?(?!name)(.+)", header_key(title))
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
    return "class" in predicted or "bbox" in predicted or find_box(predicted) is not None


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

"""Renaming the columns of a table of boxes, so that each is found under a usual name for its role."""

import dataclasses
import re

from detecteval.data.problems import InputError, counted, examples
from detecteval.formats.box_columns import role_of
from detecteval.formats.reading import Side
from detecteval.formats.table import Table, header_key
from detecteval.formats.text_rows import chosen_order, is_header


def with_usual_header(table: Table, side: Side) -> Table:
    if side.columns is not None:
        return _with_given_columns(table, side)
    return _with_corners_from_zero(_with_predicted_columns(table) if side.scored else table)


def _with_given_columns(table: Table, side: Side) -> Table:
    """The columns take their roles by position, whatever the header calls them."""
    roles, header = chosen_order(side).roles, list(table.header)
    if len(roles) != len(header):
        raise InputError(
            f"{table.origin}: has {counted(len(header), 'column')} ({examples(header, most=12)}), but "
            f"{side.flag}-columns names {len(roles)}. Name each in order, with _ for one to pass over."
        )
    if not is_header(header) and not all(title == str(column) for column, title in enumerate(header)):
        raise InputError(f"{table.origin}: its first row ({examples(header)}) is not a header. Add one.")
    titles = [
        title if role_of(title) == role and role else role or "" for title, role in zip(header, roles, strict=True)
    ]
    return dataclasses.replace(table, header=titles, measured=None)


def _with_predicted_columns(table: Table) -> Table:
    """Beside pred_label, label is the true one."""
    bare = [re.sub(r"^pred(icted|iction)?", "", header_key(title)) for title in table.header]
    predicted = {column: role_of(key) for column, key in enumerate(bare) if key != header_key(table.header[column])}
    roles = set(predicted.values()) - {None}
    header = [
        bare[column] if predicted.get(column) else "" if role_of(title) in roles else title
        for column, title in enumerate(table.header)
    ]
    return dataclasses.replace(table, header=header)


def _with_corners_from_zero(table: Table) -> Table:
    """Beside x0 and y0, or x and y, x1 and y1 are the far corner."""
    keys = list(map(header_key, table.header))
    for near in ("0", ""):
        corners = {f"x{near}": "xmin", f"y{near}": "ymin", "x1": "xmax", "y1": "ymax"}
        if corners.keys() <= set(keys) and "xmax" not in map(role_of, keys):
            return dataclasses.replace(table, header=list(map(corners.get, keys, table.header)))
    return table

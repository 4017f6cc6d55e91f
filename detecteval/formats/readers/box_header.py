"""Renaming the columns of a table of boxes, so that each is found under a usual name for its role."""

import dataclasses
import re
from collections.abc import Sequence

from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import COORDINATES, find_box, role_of
from detecteval.formats.readers.yolo_rows import chosen_order, is_header
from detecteval.formats.source.request import Side
from detecteval.formats.tables.identifiers import are_whole_numbers
from detecteval.formats.tables.table import Table, header_key


def with_usual_header(table: Table, side: Side) -> Table:
    if side.columns is not None:
        return _with_given_columns(table, side)
    header = _with_far_corner(table.header)
    return dataclasses.replace(table, header=_predicted_first(table, header) if side.scored else header)


def _with_given_columns(table: Table, side: Side) -> Table:
    """The columns take their roles by position, whatever the header calls them."""
    roles, header = chosen_order(side).roles, list(table.header)
    if len(roles) != len(header):
        raise InputError(
            f"{table.origin}: has {counted(len(header), 'column')} ({examples(header, most=12)}), "
            f"but {spell(side.columns_option)} names {len(roles)}. Name each in order, with _ for one to pass over."
        )
    if not is_header(header) and not all(title == str(column) for column, title in enumerate(header)):
        raise InputError(f"{table.origin}: its first row ({examples(header)}) is not a header. Add one.")
    titles = [
        title if role_of(title) == role and role else role or "" for title, role in zip(header, roles, strict=True)
    ]
    return dataclasses.replace(table, header=titles, measured=None)


def _predicted_first(table: Table, header: list[str]) -> list[str]:
    """Beside pred_label, label is the true one; and likewise for the score, and for the box as a whole."""
    found = (re.fullmatch(r"pred(?:icted|iction)?(?!name)(.+)", header_key(title)) for title in header)
    bare = _with_far_corner([match[1] if match else "" for match in found])
    of_role = {role_of(title): column for column, title in reversed(list(enumerate(bare)))}
    for kind in ({"class"}, {"score"}, {*COORDINATES, "bbox"}):
        predicted = {role: column for role, column in of_role.items() if role in kind}
        if not _can_serve(table, predicted):
            continue
        for column, title in enumerate(header):
            if column in predicted.values():
                header[column] = bare[column]
            elif role_of(title) in kind:
                header[column] = _companion(table, column, predicted["class"]) if "class" in kind else ""
    return header


def _can_serve(table: Table, predicted: dict[str, int]) -> bool:
    if "score" in predicted:
        return not table.numbers_and_faults(predicted["score"])[1]
    return bool({"class", "bbox"} & set(predicted) or find_box(predicted))


def _companion(table: Table, column: int, predicted: int) -> str:
    """A title for a column that gives the predicted numbers their names, or the reverse; otherwise none."""
    ours, theirs = table.text(column), table.text(predicted)
    numbered = are_whole_numbers(ours)
    if numbered == are_whole_numbers(theirs) or not (ours.decides(theirs) and theirs.decides(ours)):
        return ""
    return "class_id" if numbered else "class_name"


def _with_far_corner(header: Sequence[str]) -> list[str]:
    """Beside x0 and y0, or x and y, x1 and y1 are the far corner."""
    keys = list(map(header_key, header))
    has_sides = any(role_of(key) == "w" and key != "width" for key in keys)  # x and y may then be the centre
    for near in ("0",) if has_sides else ("0", ""):
        corners = {f"x{near}": "xmin", f"y{near}": "ymin", "x1": "xmax", "y1": "ymax"}
        if corners.keys() <= set(keys) and "xmax" not in map(role_of, keys):
            return list(map(corners.get, keys, header))
    return list(header)

"""Boxes in a table, Open Images' among them."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, examples, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import is_missing, to_flag
from detecteval.formats.readers.box_classes import read_classes
from detecteval.formats.readers.box_columns import BOX_MODE, ROLES, advice_on_shape, find_box, role_of
from detecteval.formats.readers.box_header import with_usual_header
from detecteval.formats.readers.box_modes import with_box_modes
from detecteval.formats.readers.box_text import read_box_text, wanted_columns
from detecteval.formats.readers.empty_rows import without_markers
from detecteval.formats.readers.other_columns import Rows, other_column_warnings
from detecteval.formats.readers.point_columns import points_in
from detecteval.formats.readers.shape_columns import ShapeColumns, TableShapes
from detecteval.formats.readers.solid_columns import solid_boxes_in
from detecteval.formats.readers.turned_columns import turned_boxes_in
from detecteval.formats.source.object_ids import Stated, ids_among_fields, places_in_file
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import rows_of_split
from detecteval.formats.tables.doubts import without_totals
from detecteval.formats.tables.identifiers import identifiers
from detecteval.formats.tables.image_columns import distinct_images, image_keys
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.table import Table
from detecteval.geometry.layouts import SURELY_PIXELS
from detecteval.geometry.registry import geometry_named

_SIDE_TOLERANCE = 1.5  # pixels by which a box's stated width may differ from that between its corners


def read(given: Any, side: Side) -> Source:
    """`given` is a Path, a DataFrame or a mapping of columns."""
    text_reader = functools.partial(read_box_text, side=side)
    encoding = side.options["encoding"]
    wanted, numeric = wanted_columns(side)
    table = read_table(
        given, wanted, numeric=numeric, origin=side.name, encoding=encoding, text_reader=text_reader, nested=True
    )
    source = source_of_table(table, side)
    return as_label_rows(source) if table.is_headerless and source.format == "table" else source


def as_label_rows(source: Source) -> Source:
    """Bare rows are read as in a file of labels: their class numbers are indices, never ids."""
    return dataclasses.replace(source, format="text", indexed=not source.has_class_names)


def source_of_table(table: Table, side: Side) -> Source:
    table = with_usual_header(without_totals(table), side)  # label files do not come through read_table
    source = rows_of_split(_with_modes(_all_rows(table, side), table), table, side)
    if np.isnan(source.box[:, 0]).any():
        source = without_markers(source, table, side)
    # Only now, since the class and the shape of a marker may be blank.
    faults = _blank_faults(source.classes, source.label, "class")
    if source.shapes is not None:
        blank_rows = np.flatnonzero(np.isnan(source.box[:, 0])).tolist()
        faults |= dict.fromkeys(blank_rows, "the coordinates are blank or NaN. Fill them in.")
    return dataclasses.replace(source, faults=faults | dict(source.faults))


def _with_modes(source: Source, table: Table) -> Source:
    column = table.find(BOX_MODE)
    if column is None:
        return source
    if source.shapes is not None:
        raise InputError(f"{table.origin}: {BOX_MODE} is for plain boxes. Give each coordinate a column of its own.")
    values, codes = table.text(column)
    return with_box_modes(source, ["" if is_missing(values[code]) else values[code] for code in codes.tolist()])


def _all_rows(table: Table, side: Side) -> Source:
    cells = _Cells(table)
    columns = ShapeColumns(table, cells.numbers_at, side) if side.reads_coordinates else None
    shapes = None if columns is None else _shapes_in(columns)
    if shapes is not None and side.stated_layout:
        raise side.refusal_of_layout(table.origin)
    layout, box = _boxes(cells, side) if shapes is None else ("xyxy", shapes.stand_ins)
    rest = table if columns is None else columns.rest()
    images, image, image_warnings = _images(table, side)
    classes = read_classes(rest, np.isnan(box[:, 0]), side)
    sizes = _image_sizes(_sizes_in_rows(cells, box, layout, is_plain=shapes is None), image, len(images))
    warnings = [*table.warnings, *image_warnings, *classes.warnings]
    warnings += other_column_warnings(rest, Rows(images, image, classes.label, box), scored=side.scored)

    area = crowd = difficult = None
    if side.needs_scores:
        score = cells.numbers(*ROLES["score"])
        warnings += _rival_scores(table, score)
    else:
        score = _stray_scores(table)
    if not side.scored:
        area = cells.numbers("area")
        crowd = cells.flags("crowd")
        difficult = cells.flags("difficult")

    is_open_images = side.format == "openimages" or (shapes is None and _looks_like_open_images(table, layout, box))
    if is_open_images:
        layout = layout.removesuffix("n") + "n"
    source = Source(
        origin=table.origin,
        format="openimages" if is_open_images else "table",
        images=images,
        sizes=sizes,
        classes=classes.keys,
        indexed=table.find("category_id") is None and all(key.name is None for key in classes.keys),
        image=image,
        label=classes.label,
        box=box,
        layout=layout,
        score=score,
        area=area,
        crowd=crowd,
        difficult=difficult,
        attributes=_attributes(table, side),
        ids=None if side.scored else _object_ids(table, image),
        place=table.place,
        faults=_blank_faults(images, image, "image") | cells.faults,
        warnings=warnings,
    )
    return source if shapes is None else shapes.added_to(source, side.reading.geometry)


def _shapes_in(columns: ShapeColumns) -> TableShapes | None:
    """None where plain boxes are all that the table has, and will do."""
    geometry = geometry_named(columns.side.reading.geometry)
    if geometry.takes_points:
        return points_in(columns)
    return solid_boxes_in(columns) if geometry.takes_depth else turned_boxes_in(columns)


def _attributes(table: Table, side: Side) -> Array | None:
    if not side.wanted_attributes:
        return None
    from detecteval.formats.source.attributes import attributes_of_table

    return attributes_of_table(table, side.wanted_attributes)


def _object_ids(table: Table, image: Indices) -> Array:
    def values_under(title: str) -> Stated:
        columns = table.columns_called(title)
        if not columns:
            return []
        values, codes = identifiers(table.text(columns[0]))
        ids = list(map(to_id, values))
        return [ids[code] for code in codes.tolist()]

    return ids_among_fields(values_under, image, places_in_file(image.size))


class _Cells:
    """Reads a table's columns, and gathers the faults of their rows. A column that is not there is None."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.faults = dict(table.faults)

    def numbers(self, *titles: str) -> Floats | None:
        column = self.table.find(*titles)
        return None if column is None else self.numbers_at(column)

    def numbers_at(self, column: int) -> Floats:
        numbers, faults = self.table.numbers_and_faults(column)
        self.faults.update(faults)
        return numbers

    def flags(self, role: str) -> Flags | None:
        column = self.table.find(*ROLES[role])
        if column is None:
            return None
        values, codes = self.table.text(column)
        flags = np.zeros(len(values), bool)
        for code, value in enumerate(values):
            if value == "-1" or is_missing(value):  # Open Images' -1 is "not known"
                continue
            try:
                flags[code] = to_flag(value)
            except ValueError:
                for row in np.flatnonzero(codes == code).tolist():
                    self.faults[row] = f"{role} is {quoted(value)}. Give 0 or 1."
        return flags[codes]


def _blank_faults(keys: Sequence[Key], codes: Indices, what: str) -> dict[int, str]:
    if Key(None) not in keys:
        return {}
    rows = np.flatnonzero(codes == keys.index(Key(None))).tolist()
    return dict.fromkeys(rows, f"the {what} is blank or NaN. Fill it in.")


def _boxes(cells: _Cells, side: Side) -> tuple[str, Floats]:
    """Their layout and their numbers."""
    table = cells.table
    four_columns = find_box({role_of(title) for title in table.header})
    if four_columns is None:
        raise InputError(
            f"{table.origin}: no four columns make a box; the header has {examples(table.titles, most=12)}. Name them "
            f"xmin, ymin, xmax, ymax or x, y, w, h; or give their order with {spell(side.columns_option)}."
            + advice_on_shape(table.header)
        )
    layout, roles = four_columns
    return layout, np.column_stack([cells.numbers_at(table.need(*ROLES[role])) for role in roles])


def _images(table: Table, side: Side) -> tuple[list[Key], Indices, list[CodedWarning]]:
    if side.scored:  # they keep id and name as they stand, for the truth to tell which of them fits
        return *image_keys(table), []
    return distinct_images(table)


def _looks_like_open_images(table: Table, layout: str, box: Floats) -> bool:
    """Its header does not say that its corners are fractions."""
    if layout != "xyxy" or table.find("LabelName") is None or table.find("ImageID") is None:
        return False
    is_finite = np.isfinite(box).all(axis=1)
    is_in_pixels = is_finite & (box > SURELY_PIXELS).any(axis=1)
    return bool(2 * is_in_pixels.sum() <= is_finite.sum())


def _rival_scores(table: Table, score: Floats | None) -> list[CodedWarning]:
    if score is None:
        return []

    def ranks_otherwise(column: int) -> bool:
        other, _ = table.numbers_and_faults(column)
        has_both = np.isfinite(other) & np.isfinite(score)
        other = other[has_both]
        by_score = np.lexsort((other, score[has_both]))
        return bool((np.diff(other[by_score]) < 0).any())

    titles = ROLES["score"]
    return table.rivals(table.need(*titles), table.columns_called(*titles), "score", ranks_otherwise)


def _stray_scores(table: Table) -> Floats | None:
    """Scores that rank nothing serve only for warnings, so a cell that is no number is no fault."""
    roles = [role_of(title) for title in table.header]
    if "score" not in roles:
        return None
    try:
        scores, _ = table.numbers_and_faults(roles.index("score"))
    except InputError:
        return None
    return scores


def _image_sizes(row_sizes: Floats | None, image: Indices, image_count: int) -> Floats | None:
    """Per image; None if the table has none, or if the rows of an image disagree."""
    if row_sizes is None:
        return None
    is_known = ~np.isnan(row_sizes).any(axis=1)
    image = image[is_known]
    row_sizes = row_sizes[is_known]
    sizes = np.full((image_count, 2), np.nan)
    sizes[image] = row_sizes
    return sizes if np.array_equal(sizes[image], row_sizes) else None


def _sizes_in_rows(cells: _Cells, box: Floats, layout: str, *, is_plain: bool) -> Floats | None:
    """`width` and `height` are the image's where the box is made of other columns and they do not repeat its sides."""
    widths = cells.numbers(*ROLES["image_width"])
    heights = cells.numbers(*ROLES["image_height"])
    if widths is None and is_plain and _width_is_spare(cells.table, layout):
        widths = cells.numbers("width")
        heights = cells.numbers("height")
        if widths is not None and _are_widths_of_boxes(widths, box, layout):
            return None
    if widths is None or heights is None:
        return None
    return np.column_stack([widths, heights])


def _width_is_spare(table: Table, layout: str) -> bool:
    if layout.startswith("xyxy") or layout.endswith("n"):
        return True
    return table.find(*ROLES["w"], *ROLES["wn"]) != table.find("width")


def _are_widths_of_boxes(widths: Floats, box: Floats, layout: str) -> bool:
    box_widths = box[:, 2] - box[:, 0] if layout.startswith("xyxy") else box[:, 2]
    return not (np.abs(widths - box_widths) > _SIDE_TOLERANCE).any()

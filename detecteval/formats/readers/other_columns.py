"""What the columns that are not read say against taking a table's rows as they stand."""

import dataclasses
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning
from detecteval.formats.files.numbers import number_of
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.identifiers import identifiers, with_plain_numbers
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME, with_ids
from detecteval.formats.tables.literals import is_literal
from detecteval.formats.tables.table import Table, header_key
from detecteval.formats.tables.unused import ANGLE, DEPTH, TILE_OFFSET, WEIGHT, Bearing, unused_warnings

# These have one value per image, unless the image's name is not the whole of it.
WHEREABOUTS = (
    *("path", "file_path", "image_path", "folder", "directory", "z", "view", "view_position", "instance_number"),
    *(name + ending for name in ("frame", "slice", "page") for ending in ("", "_id", "_number", "_index", "_idx")),
    *with_ids("camera", "video", "sequence", "scene", "study", "series", "patient"),
    *("video_name", "video_path", "sequence_name", "clip_id"),
)
READER = with_ids("rad", "radiologist", "reader", "rater", "annotator", "labeler", "labeller", "observer")
ALONG_DEPTH = tuple(title for title in WHEREABOUTS if title == "z" or title.startswith(("slice", "instance")))
_EXTENT_IN_DEPTH = ("d", "depth")  # without a z, it may be that of the water, or the number of channels
_SMALLEST_TILE = 32  # pixels; smaller offsets are the tiles' numbers
# No class hides under these titles.
KNOWN_TITLES = frozenset(
    header_key(title)
    for titles in (
        WHEREABOUTS,
        READER,
        _EXTENT_IN_DEPTH,
        *(bearing.titles for bearing in (ANGLE, DEPTH, TILE_OFFSET, WEIGHT)),
    )
    for title in titles
)


class Rows(NamedTuple):
    """What was read from a table."""

    images: Sequence[Key]
    image: Indices
    label: Indices
    box: Floats


def other_column_warnings(table: Table, rows: Rows, *, scored: bool) -> list[CodedWarning]:
    unused = _unused_warnings(table, rows, scored=scored)
    is_solid = any(warning.code == DEPTH.code.name for warning in unused)
    whereabouts = [title for title in WHEREABOUTS if not (is_solid and title in ALONG_DEPTH)]
    return unused + _varying_within_images(table, rows, whereabouts, scored=scored)


def _unused_warnings(table: Table, rows: Rows, *, scored: bool) -> list[CodedWarning]:
    depth = DEPTH
    if table.columns_called("z") and table.columns_called(*_EXTENT_IN_DEPTH):
        depth = DEPTH._replace(titles=(*DEPTH.titles, "z", *_EXTENT_IN_DEPTH))
    has_box = ~np.isnan(rows.box[:, 0])
    boxed = (
        Rows(rows.images, rows.image[has_box], rows.label[has_box], rows.box[has_box]) if not has_box.all() else rows
    )

    def matters(title: str, neutral: float) -> bool:
        values, codes = table.text(list(table.header).index(title))
        key = header_key(title)
        if key in _keys(ANGLE) and any(is_literal(value) and re.search(r"\d", value) for value in values):
            return True  # a whole oriented box
        numbers = np.array([number_of(value) for value in values], np.float64)[codes][has_box]
        if not (np.isfinite(numbers) & (numbers != neutral)).any():
            return False
        numbers = np.nan_to_num(numbers, nan=neutral)
        if key in _keys(TILE_OFFSET):
            return _moves_boxes(numbers, boxed, axis=int("y" in key), scored=scored)
        if key in _keys(WEIGHT):
            return _weighs(numbers, boxed)
        return key in _keys(ANGLE) or bool(np.ptp(numbers))  # boxes at one depth lie in a plane

    titles = [title.strip() for title in table.header]
    table = dataclasses.replace(table, header=titles)
    return unused_warnings(table.origin, titles, (ANGLE, depth, TILE_OFFSET, WEIGHT), matters)


def _keys(bearing: Bearing) -> set[str]:
    return set(map(header_key, bearing.titles))


def _moves_boxes(offsets: Floats, rows: Rows, axis: int, *, scored: bool) -> bool:
    """Not if the boxes have been moved by them already, nor if each image of the truth is one tile."""
    if offsets.max() >= _SMALLEST_TILE and (rows.box[:, axis] > offsets - _SMALLEST_TILE).all():
        return False
    of_image = np.zeros(len(rows.images))
    of_image[rows.image] = offsets
    return scored or not np.array_equal(of_image[rows.image], offsets)


def _weighs(weights: Floats, rows: Rows) -> bool:
    """Not if they are all equal, number the rows, or count the boxes of each image or of each class in it."""
    steps = np.diff(weights)
    if not steps.any() or (steps.size > 2 and (steps == 1).all()):
        return False
    image_and_class = rows.image.astype(np.int64) * (rows.label.max() + 1) + rows.label
    for groups in (rows.image, image_and_class):
        _, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
        if np.array_equal(counts[group], weights):
            return False
    return True


def _varying_within_images(table: Table, rows: Rows, whereabouts: Sequence[str], *, scored: bool) -> list[CodedWarning]:
    images, codes = rows.images, rows.image
    naming_columns = [table.find(*IMAGE_ID)]
    if any(key.name for key in images):
        naming_columns.append(table.find(*IMAGE_NAME))

    def first_varying(titles: Sequence[str]) -> str | None:
        for column in table.columns_called(*titles):
            if column not in naming_columns and _varies(table.text(column), len(images), codes):
                return table.header[column]
        return None

    warnings = []
    if title := first_varying(whereabouts):
        warnings.append(warning_of_merged_images(table.origin, title))
    if not scored and (title := first_varying(READER)):
        message = (
            f"In {table.origin}, the boxes of one image come from several of {title!r}, and each counts as an object. "
            "If they marked the same things, merge their boxes or keep one reader's."
        )
        warnings.append(warning_codes.SEVERAL_READERS.saying(message))
    return warnings


def warning_of_merged_images(origin: str, title: str) -> CodedWarning:
    message = (
        f"In {origin}, rows with one image name or id differ in {title!r}, and were taken for one image all "
        "the same. If they are several, give each a name of its own, on both sides."
    )
    return warning_codes.IMAGES_MERGED.saying(message)


def _varies(cells: Coded, image_count: int, image: Indices) -> bool:
    """Whether the rows of some image differ in these cells, blanks aside."""
    values, codes = with_plain_numbers(identifiers(cells))
    if "" in values:
        is_filled = codes != values.index("")
        image = image[is_filled]
        codes = codes[is_filled]
    return not Coded([""] * image_count, image).decides(Coded(values, codes))

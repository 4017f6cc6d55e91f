"""Boxes in text files: one file per image, or files with a column of images, which are one table."""

import bisect
import dataclasses
import itertools
from collections.abc import Mapping

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import CodedWarning, counted
from detecteval.formats.files.decoding import decode, read_bytes
from detecteval.formats.readers.box_columns import Order, chosen_order, fault_of_class
from detecteval.formats.readers.label_files import LabelColumns, parsed_columns, scanned_columns
from detecteval.formats.readers.yolo_corners import turned_columns, with_corners
from detecteval.formats.readers.yolo_outlines import count_turned_boxes
from detecteval.formats.source.object_ids import places_in_files
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.delimited import line_count
from detecteval.formats.tables.identifiers import identifiers
from detecteval.geometry.registry import geometry_named


def read_text_boxes(labels: Mapping[str, str], origin: str, side: Side, pose: int = 0) -> Source:
    """`labels` leads from each image's name to its file. `pose` is how many numbers of keypoints follow a box."""
    order = chosen_order(side, pose)
    if order.is_plain or "image" in order.roles:
        return _read_in_order(labels, origin, side, order, pose)
    from detecteval.formats.readers.shape_files import read_shape_files

    return read_shape_files(labels, origin, side)


def _read_in_order(labels: Mapping[str, str], origin: str, side: Side, order: Order, pose: int) -> Source:
    paths = list(labels.values())
    contents = [read_bytes(path) for path in paths]
    if "image" in order.roles:
        return _read_as_table(contents, paths, origin, side)

    geometry = geometry_named(side.reading.geometry)
    keeps_polygons = order.is_yolo and not pose and geometry.takes_polygons
    keeps_corners = order.is_yolo and not pose and geometry.takes_corners
    if keeps_corners:
        columns = turned_columns(contents, paths, order, side)
    else:
        scanned = None if keeps_polygons else scanned_columns(contents, paths, order)
        columns = scanned or parsed_columns(contents, paths, order, side)
    if "image" in columns.order.roles:  # as a header said
        return _read_as_table(contents, paths, origin, side)

    source = _source_of_columns(columns, list(labels), origin, side)
    if columns.order.is_yolo and not side.scored:
        source = dataclasses.replace(source, faults=_faults_of_truncation(columns, contents) | dict(source.faults))
    if keeps_polygons:
        return _with_polygons(source, columns, side)
    if keeps_corners:
        return with_corners(source, columns, side)
    if pose or not geometry.is_plain_box:
        return source
    return source.with_warnings(*_warnings_of_turning(columns, origin))


def _source_of_columns(columns: LabelColumns, images: list[str], origin: str, side: Side) -> Source:
    faults = dict(columns.faults)
    if "" in images:
        _blame(faults, columns.file == images.index(""), "the image is blank or NaN. Fill it in.")
    names, indexed = _class_names(columns, side, faults)
    return Source(
        origin=origin,
        format="yolo" if columns.order.is_yolo else "text",
        images=[Key(None, to_name(name)) for name in images],
        classes=[Key(to_id(name)) if indexed else Key(None, name or None) for name in names.values],
        indexed=indexed,
        image=columns.file,
        label=names.codes,
        box=columns.box,
        layout=columns.order.layout,
        score=columns.score,
        difficult=columns.difficult,
        crowd=columns.crowd,
        ids=None if side.scored else places_in_files(columns.file),
        place=columns.place,
        faults=faults,
        warnings=columns.warnings,
    )


def _blame(faults: dict[int, str], rows: Flags, cause: str) -> None:
    for row in np.flatnonzero(rows).tolist():
        faults.setdefault(row, cause)


def _class_names(columns: LabelColumns, side: Side, faults: dict[int, str]) -> tuple[Coded, bool]:
    """The classes, and whether they are indices. Rows whose class cannot be one are added to `faults`."""
    names = identifiers(columns.names).mapped(lambda name: str(to_id(name)) if name else "")
    sound_names = []
    for code, name in enumerate(names.values):
        cause = fault_of_class(name, side) if name else "the class is blank or NaN. Fill it in."
        if cause is None:
            sound_names.append(name)
        else:
            _blame(faults, names.codes == code, cause)
    indexed = all(isinstance(to_id(name), int) for name in sound_names)
    if indexed and columns.order.is_yolo and not side.scored:
        names = _without_negative(names, faults)
    return names, indexed


def _without_negative(names: Coded, faults: dict[int, str]) -> Coded:
    is_negative = np.array([name.startswith("-") for name in names.values], bool)
    if not is_negative.any():
        return names
    _blame(faults, is_negative[names.codes], "the class is negative. Number the classes from 0.")
    return names.mapped(lambda name: "" if name.startswith("-") else name)


def _faults_of_truncation(columns: LabelColumns, contents: list[bytes]) -> dict[int, str]:
    """A file that is cut inside its last number, as in "0 .5 .5 .1 0.", still has five fields."""
    faults = {}
    file = columns.file
    for row in np.flatnonzero(columns.box[:, 3] == 0).tolist():
        is_last_of_file = row + 1 == file.size or file[row + 1] != file[row]
        if is_last_of_file and not contents[file[row]].endswith((b"\r", b"\n")):
            faults[row] = "the file ends in a box of no height, so it may be truncated. Complete the row."
    return faults


def _warnings_of_turning(columns: LabelColumns, origin: str) -> list[CodedWarning]:
    count = count_turned_boxes(columns.outlines)
    if not count:
        return []
    message = (
        f"{origin} has {counted(count, 'turned rectangle')} (oriented boxes). Each was scored as the upright box "
        "around it, so an oriented scorer gives other numbers."
    )
    return [warning_codes.TURNED_BOXES.saying(message)]


def _with_polygons(source: Source, columns: LabelColumns, side: Side) -> Source:
    source = with_shapes(source, columns.outlines, side.reading.geometry)
    # The line has no box of its own, so the object's size is that of its mask.
    return dataclasses.replace(source, unboxed=np.ones(source.image.size, bool))


def _read_as_table(contents: list[bytes], paths: list[str], origin: str, side: Side) -> Source:
    """The files one after the other. Their class numbers stay indices, as in any label file."""
    from detecteval.formats.readers.box_table import as_label_rows, source_of_table
    from detecteval.formats.readers.box_text import read_box_text

    texts = []
    warnings = []
    for content, path in zip(contents, paths, strict=True):
        text, decoding_warnings = decode(content, path, side.options["encoding"])
        texts.append(text + "\n")
        warnings += decoding_warnings
    lines_before = [0, *itertools.accumulate(map(line_count, texts))]

    def locate(line: int) -> str:
        file = bisect.bisect_left(lines_before, line) - 1
        return f"{paths[file]}, line {line - lines_before[file]:,}"

    side = side._replace(reading=side.reading.with_options(split=None))  # the split has chosen the files already
    table = read_box_text("".join(texts), origin, side, locate)
    source = source_of_table(dataclasses.replace(table, warnings=warnings), side)
    return as_label_rows(source)

"""Boxes in text files: one file per image, or one file with an image column."""

import dataclasses
import itertools
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags, Indices
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import decode, read_bytes
from detecteval.formats.readers.box_columns import role_of
from detecteval.formats.readers.empty_rows import without_markers
from detecteval.formats.readers.yolo_rows import (
    Order,
    Row,
    RowFault,
    cells_of,
    chosen_order,
    is_header,
    parse_row,
    split_line,
)
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.identifiers import identifiers, image_names
from detecteval.formats.tables.table import Coded
from detecteval.kernels.scan import scan_table

_KINDS = {"class": "t", "image": "t", None: "-"}


def read_text_boxes(paths: Mapping[str, str], origin: str, side: Side, pose: int = 0) -> Source:
    """`paths` leads from each image's name to its file. `pose` is how many numbers of keypoints follow a box."""
    order = chosen_order(side, pose)
    contents = [read_bytes(path) for path in paths.values()]
    polygons = side.reading.geometry == "segm" and order.is_yolo and not pose
    read = None if polygons else _scanned(contents, list(paths.values()), order)
    read = read or _line_by_line(contents, list(paths.values()), order, side)
    outlines = read.pop("outlines", ())
    file, order, names, in_image = (read.pop(key) for key in ("file", "order", "names", "in_image"))
    faults: dict[int, str] = read.setdefault("faults", {})

    def blame(rows: Flags, fault: str) -> None:
        for row in np.flatnonzero(rows).tolist():
            faults.setdefault(row, fault)

    images, image = (list(paths), file) if in_image is None else image_names(Coded(*in_image))
    names = identifiers(names).mapped(lambda name: str(to_id(name) if name else ""))
    for (values, codes), what in (((images, image), "image"), (names, "class")):
        if "" in values:
            blame(codes == values.index(""), f"the {what} is blank or NaN. Fill it in.")
    boxless = np.isnan(read["box"][:, 0])
    of_boxes = [names.values[code] for code in np.unique(names.codes[~boxless])] if boxless.any() else names.values
    indexed = all(isinstance(to_id(name), int) for name in of_boxes if name and not _is_fraction(name))
    for code, name in enumerate(names.values):
        if _is_fraction(name):
            blame(
                names.codes == code, f"the class is {name}. Give the columns' order with {spell(side.columns_option)}."
            )
    if order.is_yolo and not side.scored:
        if negative := [name for name in names.values if indexed and name.startswith("-")]:
            rows = np.array([name in negative for name in names.values])[names.codes]
            blame(rows, "the class is negative. Number the classes from 0.")
            names = names.mapped(lambda name: "" if name in negative else name)
        for row in np.flatnonzero(read["box"][:, 3] == 0).tolist():
            if (row + 1 == file.size or file[row + 1] != file[row]) and contents[file[row]][-1:] not in b"\r\n":
                faults.setdefault(row, "the file ends in a box of no height, so it may be truncated. Complete the row.")
    source = Source(
        origin=origin,
        format="yolo" if order.is_yolo else "text",
        images=[Key(None, to_name(name)) for name in images],
        classes=[Key(to_id(name)) if indexed else Key(None, name or None) for name in names.values],
        indexed=indexed,
        image=image,
        label=names.codes,
        layout=order.layout,
        **read,
    )
    if in_image is not None and boxless.any():
        return without_markers(source, classless="class" not in order.roles)
    if not polygons:
        return source
    from detecteval.formats.source.shapes import with_shapes

    # The line has no box of its own, so the object's size is that of its mask.
    return dataclasses.replace(with_shapes(source, outlines, "segm"), unboxed=np.ones(image.size, bool))


def _is_fraction(name: str) -> bool:
    return bool(re.fullmatch(r"-?\d*[.,]\d+(e-?\d+)?", name))


def _scanned(contents: list[bytes], paths: list[str], order: Order) -> dict[str, Any] | None:
    if order.pose or {"difficult", "crowd"} & set(order.roles) or "class" not in order.roles:
        return None
    text = b"\n".join(contents)
    found = scan_table(text, " ", "".join(_KINDS.get(role, "n") for role in order.roles)) if text.isascii() else None
    if found is None:
        return None
    offsets, columns = found
    of_role = dict(zip(order.roles, columns, strict=True))
    if any(re.search(r"[#,;]", value) for role in ("class", "image") if role in of_role for value in of_role[role][0]):
        return None
    starts = np.array([0, *itertools.accumulate(len(content) + 1 for content in contents)])
    file: Indices = np.repeat(np.arange(len(paths), dtype=np.int32), np.diff(np.searchsorted(offsets, starts)))

    def place(row: int) -> str:
        before = read_bytes(paths[file[row]])[: offsets[row] - starts[file[row]] + 1]
        return f"{paths[file[row]]}, line {len(before.splitlines())}"

    return {
        "order": order,
        "file": file,
        "names": Coded(*of_role["class"]),
        "in_image": of_role.get("image"),
        "box": np.column_stack([columns[index] for index in order.box]),
        "score": of_role.get("score"),
        "place": place,
    }


def _line_by_line(contents: list[bytes], paths: list[str], order: Order, side: Side) -> dict[str, Any]:
    rows: list[Row] = []
    places: list[tuple[int, int]] = []
    faults: dict[int, str] = {}
    warnings: list[CodedWarning] = []
    for index, content in enumerate(contents):
        text, decoding = decode(content, paths[index], side.options["encoding"])
        warnings += decoding
        lines = [
            (number, line)
            for number, line in enumerate(text.splitlines(), 1)
            if line.strip(" \t,;\x1a") and line.lstrip()[:1] != "#"
        ]
        if lines and is_header(titles := split_line(lines[0][1])):
            stated = order if side.columns else Order.of(tuple(map(role_of, titles)))
            if stated is None or not (side.columns or "class" in stated.roles) or (rows and stated[:3] != order[:3]):
                raise InputError(
                    f"{paths[index]}: the header {lines[0][1][:60]!r} is unknown or unlike the other files'. "
                    f"Give {spell(side.columns_option)}."
                )
            order, lines = stated, lines[1:]
        for number, line in lines:
            try:
                row = parse_row(cells_of(line, order), order)
            except RowFault as fault:
                faults[len(rows)], row = str(fault), Row(None, "", [math.nan] * 4, math.nan)
            rows.append(row)
            places.append((index, number))
    if order.is_yolo and not order.pose and _are_poses(rows):
        raise InputError(
            f"{paths[places[0][0]]}: these rows look like boxes with keypoints, not polygons. "
            "Give the data.yaml, which has kpt_shape."
        )
    score = np.array([row.score for row in rows])
    sixth = ~np.isnan(score) & (order.is_yolo and not side.scored)
    if sixth.any() and sixth.sum() + len(faults) < len(rows):
        cause = "6 fields, where other boxes have 5; it may be a polygon cut short, or a prediction. Mend the line."
        faults |= dict.fromkeys(np.flatnonzero(sixth).tolist(), cause)
    first_image = next((row.image for row in rows if row.image), "")
    return {
        "order": order,
        "file": np.array([index for index, _ in places], np.int32),
        "names": Coded.of([row.name for row in rows]),
        "in_image": Coded.of([row.image or first_image for row in rows]) if "image" in order.roles else None,
        "box": np.array([row.box for row in rows], np.float64).reshape(-1, 4),
        "score": score if "score" in order.roles or sixth.any() else None,
        "difficult": np.array([row.difficult for row in rows], bool),
        "crowd": np.array([row.crowd for row in rows], bool),
        "place": lambda row: f"{paths[places[row][0]]}, line {places[row][1]}",
        "outlines": [row.extra for row in rows],
        "faults": faults,
        "warnings": warnings,
    }


def _are_poses(rows: list[Row]) -> bool:
    """A box with keypoints can have as many numbers as a polygon. Its points lie in the box, or end in 0, 1 or 2."""
    if not rows or len({len(row.extra or ()) for row in rows}) != 1 or not rows[0].extra:
        return False
    numbers = np.array([row.extra for row in rows])
    rest = numbers[:, 4:]
    if rest.shape[1] % 3 == 0 and np.isin(rest[:, 2::3], (0, 1, 2)).all() and (rest[:, 2::3] == 2).any():
        return True
    centre, size = numbers[:, None, :2], numbers[:, None, 2:4]
    for stride in (stride for stride in (2, 3) if rest.shape[1] % stride == 0 and rest.shape[1] > 2 * stride):
        points = rest.reshape(len(rows), -1, stride)[..., :2]
        inside = (np.abs(points - centre) <= 0.55 * size).all(axis=2) | (points == 0).all(axis=2)
        # A polygon's second point lies beside its first; a box's size is unrelated to its centre.
        apart = np.abs(size - centre).max(axis=2)[:, 0] > 2 * np.ptp(points, axis=1).max(axis=1)
        if (inside.all() and apart.any()) or (inside.mean() > 0.7 and apart.mean() > 0.1):
            return True
    return False

"""LabelMe JSON: one file per image."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.problems import InputError
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.folders import with_suffix
from detecteval.formats.files.json_text import parse_json
from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.builder import SourceBuilder
from detecteval.formats.source.image_files import images_among, with_images_beside
from detecteval.formats.source.outlines import corners_of, is_turned
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import files_of_split, refuse_split_of_one_file

Shape = dict[str, Any]
NumberedShape = tuple[int, Shape]  # with its place in the file's list

_DOT = "point"
_REGIONS = ("polygon", "mask")
_ORIENTED = ("rotation", "oriented_rectangle")
_KINDS_WITH_AREA = ("rectangle", "circle", *_REGIONS, *_ORIENTED)


def read(path: Path, side: Side) -> Source:
    builder = SourceBuilder(str(path), "labelme", side)
    if path.is_dir():
        files, warnings = files_of_split(path, ".json", side)
        builder.warnings += warnings
        annotations = with_suffix(files, ".json")
    else:
        refuse_split_of_one_file(path, side)
        files = {}
        annotations = {path.stem: str(path)}
    for name, file in annotations.items():
        _add_image(builder, name, file, side)
    source = builder.build(lists_images=False)
    if side.seeks_images:
        return with_images_beside(source, annotations, images_among(files))
    return source


def _add_image(builder: SourceBuilder, name: str, file: str, side: Side) -> None:
    text, warnings = read_text(Path(file), side.options["encoding"])
    builder.warnings += warnings
    document = parse_json(text, file)
    shapes = document.get("shapes") if isinstance(document, dict) else None
    if not isinstance(shapes, list) or not all(isinstance(shape, dict) for shape in shapes):
        raise InputError(f'{file}: has no list of "shapes", so it is not LabelMe JSON. Move it away, or give it alone.')
    builder.start_image(name, document.get("imageWidth"), document.get("imageHeight"), document.get("imagePath"))
    for parts in _objects(shapes, builder):
        _add_object(builder, parts, file)


def _objects(shapes: list[Shape], builder: SourceBuilder) -> list[list[NumberedShape]]:
    """Polygons and masks with one label and group id are parts of one object."""
    objects: dict[int | str, list[NumberedShape]] = {}
    for number, shape in enumerate(shapes):
        kind = shape.get("shape_type") or "polygon"
        if kind not in _KINDS_WITH_AREA and not (kind == _DOT and builder.geometry.takes_points):
            builder.skip(str(kind))
            continue
        key: int | str = number
        if kind in _REGIONS and shape.get("group_id") is not None:
            key = str((shape.get("label"), shape["group_id"]))  # as text, since either could be a list
        objects.setdefault(key, []).append((number, shape))
    return list(objects.values())


def _add_object(builder: SourceBuilder, parts: list[NumberedShape], file: str) -> None:
    """Its first part gives its class, score and flags."""
    number, shape = parts[0]
    flags = shape.get("flags")
    details = flags | shape if isinstance(flags, dict) else shape
    builder.add(
        f"{file}, shapes[{number}]",
        number + 1,
        shape.get("label"),
        corners_of([point for _, part in parts for point in _outline(part)]),
        score=shape.get("score"),
        details=details,
    )
    if builder.geometry.takes_corners:
        _set_corners(builder, shape, len(parts))
    elif builder.geometry.takes_points:
        _set_point(builder, shape)
    elif shape.get("shape_type") in _ORIENTED and is_turned(_outline(shape)):
        builder.turned += 1


def _set_corners(builder: SourceBuilder, shape: Shape, part_count: int) -> None:
    """A circle counts as the square around it. Some tools give a rectangle all four corners."""
    kind = shape.get("shape_type")
    if part_count > 1:
        builder.refuse_as_oriented(f"its group has {part_count} parts")
    elif kind == "mask":
        builder.refuse_as_oriented("it is a mask")
    elif kind not in ("rectangle", "circle") or is_turned(_outline(shape)):
        builder.set_corners(_outline(shape))


def _set_point(builder: SourceBuilder, shape: Shape) -> None:
    kind = shape.get("shape_type")
    if kind not in (_DOT, "circle") or _outline(shape) == [None]:
        return
    x, y = map(number_of, shape["points"][0])
    builder.set_point(x, y, _radius(shape["points"]) if kind == "circle" else math.nan)


def _outline(shape: Shape) -> list[Any]:
    """Points that span the shape. A broken shape gives one that is no point, which makes its object a fault."""
    points = shape.get("points")
    if not isinstance(points, list) or not all(map(_is_pair, points)):
        return [None]
    if shape.get("shape_type") == _DOT:
        return points if len(points) == 1 else [None]
    if len(points) < 2:
        return [None]
    if shape.get("shape_type") == "mask":  # its points lie in its first pixel and in its last
        left, top, right, bottom = np.trunc(corners_of(points)).tolist()
        return [[left, top], [right + 1, bottom + 1]]
    if shape.get("shape_type") != "circle":
        return points
    x, y = map(number_of, points[0])
    radius = _radius(points)
    return [[x - radius, y - radius], [x + radius, y + radius]]


def _radius(points: list[Any]) -> float:
    """A circle is its centre and a point on its rim."""
    centre, on_rim = ([number_of(value) for value in point] for point in points[:2])
    return math.dist(centre, on_rim)


def _is_pair(point: object) -> bool:
    return isinstance(point, list) and len(point) == 2

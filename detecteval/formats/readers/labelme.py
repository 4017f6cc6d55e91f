"""LabelMe JSON: one file per image."""

import math
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.folders import with_suffix
from detecteval.formats.files.json_text import parse_json
from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.builder import SourceBuilder, corners_of
from detecteval.formats.source.image_files import images_among, with_images_beside
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import files_of_split, no_such_split


def read(path: Path, side: Side) -> Source:
    builder = SourceBuilder(str(path), "labelme")
    if path.is_dir():
        found, builder.warnings = files_of_split(path, ".json", side)
        annotations = with_suffix(found, ".json")
    elif side.options["split"] and not side.scored:
        raise no_such_split(path, (), side)
    else:
        found, annotations = {}, {path.stem: str(path)}
    for name, file in annotations.items():
        text, warnings = read_text(Path(file), side.options["encoding"])
        builder.warnings += warnings
        document = parse_json(text, file)
        shapes = document.get("shapes") if isinstance(document, dict) else None
        if not isinstance(shapes, list) or not all(isinstance(shape, dict) for shape in shapes):
            raise InputError(
                f'{file}: has no list of "shapes", so it is not LabelMe JSON. Move it away, or give it alone.'
            )
        builder.start_image(name, document.get("imageWidth"), document.get("imageHeight"), document.get("imagePath"))
        for (number, shape), *more in _instances(shapes, builder):
            outlines = [_outline(part) for part in (shape, *(part for _, part in more))]
            flags = (shape["flags"] if isinstance(shape.get("flags"), dict) else {}) | shape
            corners = corners_of([point for outline in outlines for point in outline])
            builder.add(
                f"{file}, shapes[{number}]",
                shape.get("label"),
                corners,
                shape.get("score"),
                flags.get("difficult"),
                flags.get("iscrowd"),
            )
    source = builder.build(lists_images=False)
    return with_images_beside(source, annotations, images_among(found)) if side.seeks_images else source


def _instances(shapes: list[dict[str, Any]], builder: SourceBuilder) -> list[list[tuple[int, dict[str, Any]]]]:
    """Polygons with one label and group id are parts of one object."""
    instances: dict[object, list[tuple[int, dict[str, Any]]]] = {}
    for number, shape in enumerate(shapes):
        kind = shape.get("shape_type") or "polygon"
        if kind in ("rectangle", "polygon", "circle", "mask", "rotation", "oriented_rectangle"):
            joined = kind == "polygon" and shape.get("group_id") is not None
            instances.setdefault(str((shape.get("label"), shape["group_id"])) if joined else number, []).append(
                (number, shape)
            )
        else:
            builder.skip(str(kind))
    return list(instances.values())


def _outline(shape: dict[str, Any]) -> list[Any]:
    points = shape.get("points")
    if not isinstance(points, list) or len(points) < 2 or not all(isinstance(p, list) and len(p) == 2 for p in points):
        return [None]
    if shape.get("shape_type") != "circle":
        return points
    (x, y), rim = ([number_of(value) for value in point] for point in points[:2])
    radius = math.dist((x, y), rim)
    return [[x - radius, y - radius], [x + radius, y + radius]]

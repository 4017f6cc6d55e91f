"""CVAT's XML: one file for all images, or for all frames of a video."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.files.markup import read_xml
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.cvat_tracks import frames_of_tracks
from detecteval.formats.source.builder import SourceBuilder
from detecteval.formats.source.outlines import corners_of, turned_points
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import chosen_split

NumberedShape = tuple[int, Element]  # with its place in the image, counted from 1

_BOXES = ("box", "ellipse")
_REGIONS = ("polygon", "mask")
_NO_GROUP = "0"
_QUARTER_TURN = 90
_ROUND_WITHIN = 0.01  # the share by which the two radii of a circle may differ, since files round them
_CORNERS = ("xtl", "ytl", "xbr", "ybr")


def read(path: Path, side: Side) -> Source:
    file = path / "annotations.xml" if path.is_dir() else path
    root, warnings = read_xml(file, side.options["encoding"])
    if root.tag != "annotations":
        raise InputError(f"{path}: this is not CVAT's XML for images. Export the task as 'CVAT for images'.")
    if root.find("track") is not None:
        root.extend(frames_of_tracks(root, path))
    builder = SourceBuilder(str(path), "cvat", side)
    builder.warnings += warnings
    labels = root.findall("meta//labels/label")
    for label in labels:
        name = label.findtext("name", "")
        if name.strip():
            builder.declare_class(name)
    # CVAT's image ids count frames, and are not those of its COCO export, so only names are used.
    images, warnings = _images_of_split(root, path, side)
    builder.warnings += warnings
    every_image = root.findall("image")  # those of other subsets too, so that a split changes no number
    shapes_before = dict(zip(every_image, itertools.accumulate(map(len, every_image), initial=0), strict=False))
    for name, image in images.items():
        builder.start_image(name, image.get("width"), image.get("height"))
        for parts in _objects(image, builder):
            _add_object(builder, parts, f"{path}, image {name}", shapes_before[image])
    return dataclasses.replace(builder.build(lists_images=True), ordered=bool(labels))


def _images_of_split(root: Element, path: Path, side: Side) -> tuple[dict[str, Element], list[CodedWarning]]:
    """By name."""
    images = root.findall("image")
    subsets = dict.fromkeys(filter(None, (image.get("subset") for image in images)))
    split, warnings = chosen_split(subsets, path, side)
    chosen = {}
    for number, image in enumerate(images, 1):
        if split is not None and image.get("subset") != split:
            continue
        name = image.get("name", "").strip()
        if not name or name in chosen:
            remedy = "Give each its own"
            if split is None and "subset" in image.attrib:
                remedy += f", or choose a subset with {spell('split')}"
            raise InputError(f"{path}, image {number}: its name, {name!r}, is blank or repeated. {remedy}.")
        chosen[name] = image
    return chosen, warnings


def _objects(image: Element, builder: SourceBuilder) -> list[list[NumberedShape]]:
    """Polygons and masks of one label and group are one object. Where the group has boxes, only those count."""
    groups: dict[object, list[NumberedShape]] = {}
    for number, shape in enumerate(image, 1):
        if shape.tag in _BOXES or shape.tag in _REGIONS:
            group = shape.get("group_id", _NO_GROUP)
            key = number if group == _NO_GROUP else (shape.get("label"), group)
            groups.setdefault(key, []).append((number, shape))
        elif shape.tag == "points" and builder.geometry.takes_points:
            for index, point in enumerate(shape.get("points", "").split(";")):
                groups[number, index] = [(number, _with_one_point(shape, point))]
        elif shape.tag != "tag":
            builder.skip(shape.tag)
    objects = []
    for members in groups.values():
        boxes = [[(number, shape)] for number, shape in members if shape.tag in _BOXES]
        objects += boxes or [members]
    return objects


def _with_one_point(shape: Element, point: str) -> Element:
    single = Element(shape.tag, shape.attrib | {"points": point})
    single.extend(shape)
    return single


def _add_object(builder: SourceBuilder, parts: list[NumberedShape], image_place: str, shapes_before: int) -> None:
    """Its first part gives its class, score and flags."""
    number, shape = parts[0]
    details = {item.get("name", "").lower(): item.text for item in shape.iterfind("attribute")}
    details.update(shape.attrib)
    builder.add(
        f"{image_place}, shape {number}",
        shapes_before + number,
        shape.get("label"),
        _corners_around([part for _, part in parts]),
        score=details.get("score", details.get("confidence")),
        details=details,
    )
    if builder.geometry.takes_corners:
        _set_corners(builder, shape, len(parts))
    elif builder.geometry.takes_points:
        _set_point(builder, shape)
    elif shape.tag == "box" and number_of(shape.get("rotation", "0")) % _QUARTER_TURN > 0:
        builder.turned += 1


def _set_corners(builder: SourceBuilder, shape: Element, part_count: int) -> None:
    """An ellipse counts as the rectangle around it, which is turned with it."""
    if part_count > 1:
        builder.refuse_as_oriented(f"its group has {part_count} parts")
    elif shape.tag == "mask":
        builder.refuse_as_oriented("it is a mask")
    elif shape.tag == "polygon":
        builder.set_corners(_points(shape))
    elif angle := _angle(shape):
        builder.set_corners(turned_points(*_centre_and_sides(shape), angle))


def _set_point(builder: SourceBuilder, shape: Element) -> None:
    if shape.tag == "points":
        x, y, _, _ = corners_of(_points(shape))
        builder.set_point(x, y)
    elif shape.tag == "ellipse":
        x, y, width, height = _centre_and_sides(shape)
        builder.set_point(x, y, width / 2 if math.isclose(width, height, rel_tol=_ROUND_WITHIN) else math.nan)


def _points(shape: Element) -> list[list[str]]:
    return [point.split(",") for point in shape.get("points", "").split(";")]


def _angle(shape: Element) -> float:
    return math.radians(number_of(shape.get("rotation", "0")))


def _centre_and_sides(shape: Element) -> tuple[float, float, float, float]:
    """Of a box or an ellipse, before it is turned."""
    if shape.tag == "ellipse":
        x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
        return x, y, 2 * across, 2 * down
    left, top, right, bottom = _numbers(shape, *_CORNERS)
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top


def _corners_around(shapes: list[Element]) -> Sequence[object]:
    if len(shapes) == 1:
        return _corners(shapes[0])
    points = []
    for shape in shapes:
        left, top, right, bottom = _corners(shape)
        points += [(left, top), (right, bottom)]
    return corners_of(points)


def _corners(shape: Element) -> Sequence[object]:
    """Of the upright box around the shape. A plain box keeps its text, for a message to quote."""
    if shape.tag in ("polygon", "points"):
        return corners_of(_points(shape))
    if shape.tag == "mask":
        left, top, width, height = _numbers(shape, "left", "top", "width", "height")
        return [left, top, left + width, top + height]
    angle = _angle(shape)
    if shape.tag == "ellipse":
        return _corners_of_ellipse(shape, angle)
    if angle:
        return _corners_of_turned_box(shape, angle)
    return [shape.get(name) for name in _CORNERS]


def _corners_of_ellipse(shape: Element, angle: float) -> list[float]:
    x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
    cos, sin = _absolute_cos_and_sin(angle)
    half_width = math.hypot(across * cos, down * sin)
    half_height = math.hypot(across * sin, down * cos)
    return [x - half_width, y - half_height, x + half_width, y + half_height]


def _corners_of_turned_box(shape: Element, angle: float) -> list[float]:
    left, top, right, bottom = _numbers(shape, *_CORNERS)
    cos, sin = _absolute_cos_and_sin(angle)
    width = (right - left) * cos + (bottom - top) * sin
    height = (right - left) * sin + (bottom - top) * cos
    return [
        (left + right - width) / 2,
        (top + bottom - height) / 2,
        (left + right + width) / 2,
        (top + bottom + height) / 2,
    ]


def _absolute_cos_and_sin(angle: float) -> tuple[float, float]:
    if not math.isfinite(angle):
        return math.nan, math.nan
    return abs(math.cos(angle)), abs(math.sin(angle))


def _numbers(shape: Element, *names: str) -> list[float]:
    return [number_of(shape.get(name)) for name in names]

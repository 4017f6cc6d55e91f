"""CVAT's "for images" XML: one file for all images."""

import dataclasses
import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from detecteval.data.problems import InputError
from detecteval.formats.files.markup import read_xml
from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.builder import SourceBuilder, corners_of
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import chosen_split


def read(path: Path, side: Side) -> Source:
    root, warnings = read_xml(path / "annotations.xml" if path.is_dir() else path, side.options["encoding"])
    if root.tag != "annotations" or root.find("track") is not None:
        raise InputError(f"{path}: this is not CVAT's XML for images. Export the task as 'CVAT for images'.")
    builder = SourceBuilder(str(path), "cvat")
    builder.warnings += warnings
    for label in root.iterfind("meta//labels/label"):
        if (label.findtext("name") or "").strip():
            builder.declare_class(label.findtext("name"))
    seen, images = set(), root.findall("image")
    split, warnings = chosen_split(dict.fromkeys(filter(None, (image.get("subset") for image in images))), path, side)
    builder.warnings += warnings
    # CVAT's image ids count frames, and are not those of its COCO export, so only names are used.
    for number, image in enumerate(images, 1):
        if split not in (None, image.get("subset")):
            continue
        name = image.get("name", "").strip()
        if not name or name in seen:
            remedy = "Give each its own" + ", or choose a subset with --split" * (
                "subset" in image.attrib and not split
            )
            raise InputError(f"{path}, image {number}: its name, {name!r}, is blank or repeated. {remedy}.")
        seen.add(name)
        builder.start_image(name, image.get("width"), image.get("height"))
        for (count, shape), *more in _instances(image, builder):
            details: dict[str, Any] = {item.get("name", "").lower(): item.text for item in shape.iterfind("attribute")}
            details |= shape.attrib
            corners = _corners(shape)
            if more:
                boxes = [corners, *(_corners(part) for _, part in more)]
                corners = corners_of([corner for box in boxes for corner in (box[:2], box[2:])])
            score, flags = details.get("score", details.get("confidence")), map(details.get, ("difficult", "iscrowd"))
            builder.add(f"{path}, image {name}, shape {count}", shape.get("label"), corners, score, *flags)
    return dataclasses.replace(builder.build(lists_images=True), ordered=root.find("meta//labels/label") is not None)


def _instances(image: Element, builder: SourceBuilder) -> list[list[tuple[int, Element]]]:
    """Polygons and masks of one label and group are one object. Where the group has boxes, only those count."""
    groups: dict[object, list[tuple[int, Element]]] = {}
    for count, shape in enumerate(image, 1):
        if shape.tag in ("box", "ellipse", "polygon", "mask"):
            group = shape.get("group_id", "0")
            groups.setdefault(count if group == "0" else (shape.get("label"), group), []).append((count, shape))
        elif shape.tag != "tag":
            builder.skip(shape.tag)
    instances = []
    for members in groups.values():
        boxes = [[member] for member in members if member[1].tag in ("box", "ellipse")]
        instances += boxes or [members]
    return instances


def _corners(shape: Element) -> list[Any]:
    def numbers(*names: str) -> list[float]:
        return [number_of(shape.get(name)) for name in names]

    if shape.tag == "polygon":
        return corners_of([point.split(",") for point in shape.get("points", "").split(";")])
    if shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        return [left, top, left + width, top + height]
    angle = math.radians(number_of(shape.get("rotation", "0")))
    cos, sin = (abs(math.cos(angle)), abs(math.sin(angle))) if math.isfinite(angle) else (math.nan, math.nan)
    if shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        wide, high = math.hypot(across * cos, down * sin), math.hypot(across * sin, down * cos)
        return [x - wide, y - high, x + wide, y + high]
    if not angle:
        return [shape.get(name) for name in ("xtl", "ytl", "xbr", "ybr")]
    left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
    wide, high = ((right - left) * cos + (bottom - top) * sin), ((right - left) * sin + (bottom - top) * cos)
    return [(left + right - wide) / 2, (top + bottom - high) / 2, (left + right + wide) / 2, (top + bottom + high) / 2]

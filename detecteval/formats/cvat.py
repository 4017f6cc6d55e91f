"""CVAT's "for images" XML: one file for all images."""

import dataclasses
import math
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from detecteval.data.problems import InputError
from detecteval.formats.builder import SourceBuilder, corners_of, number_of
from detecteval.formats.markup import read_xml
from detecteval.formats.reading import Side
from detecteval.formats.source import Source


def read_cvat(path: Path, side: Side) -> Source:
    root, notices = read_xml(path / "annotations.xml" if path.is_dir() else path, side.reading.encoding)
    if root.tag != "annotations" or root.find("track") is not None:
        raise InputError(f"{path}: this is not CVAT's XML for images. Export the task as 'CVAT for images'.")
    builder = SourceBuilder(str(path), "cvat")
    builder.notices += notices
    for label in root.iterfind("meta//labels/label"):
        if (label.findtext("name") or "").strip():
            builder.declare_class(label.findtext("name"))
    seen = set()
    # CVAT's image ids count frames, and are not those of its COCO export, so only names are used.
    for number, image in enumerate(root.iterfind("image"), 1):
        name = image.get("name", "").strip()
        if not name or name in seen:
            raise InputError(f"{path}, image {number}: its name, {name!r}, is blank or repeated. Give each its own.")
        seen.add(name)
        builder.start_image(name, image.get("width"), image.get("height"))
        for count, shape in enumerate(image, 1):
            if shape.tag in ("box", "polygon"):
                details: dict[str, Any] = {
                    item.get("name", "").lower(): item.text for item in shape.iterfind("attribute")
                }
                details |= shape.attrib
                score = details.get("score", details.get("confidence"))
                place = f"{path}, image {name}, shape {count}"
                builder.add(
                    place, shape.get("label"), _corners(shape), score, details.get("difficult"), details.get("iscrowd")
                )
            elif shape.tag != "tag":
                builder.skip(shape.tag)
    return dataclasses.replace(builder.build(lists_images=True), ordered=root.find("meta//labels/label") is not None)


def _corners(shape: Element) -> list[Any]:
    if shape.tag == "polygon":
        return corners_of([point.split(",") for point in shape.get("points", "").split(";")])
    corners = [shape.get(name) for name in ("xtl", "ytl", "xbr", "ybr")]
    angle = math.radians(number_of(shape.get("rotation", "0")))
    if not angle:
        return corners
    left, top, right, bottom = map(number_of, corners)
    cos, sin = (abs(math.cos(angle)), abs(math.sin(angle))) if math.isfinite(angle) else (math.nan, math.nan)
    wide, high = ((right - left) * cos + (bottom - top) * sin), ((right - left) * sin + (bottom - top) * cos)
    return [(left + right - wide) / 2, (top + bottom - high) / 2, (left + right + wide) / 2, (top + bottom + high) / 2]

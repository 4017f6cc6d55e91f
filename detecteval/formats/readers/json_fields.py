"""What one JSON record says of its image, class, score and box, under the names that tables have for them."""

import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from detecteval.data.keys import Key, to_id, to_name
from detecteval.formats.readers.box_columns import CLASS_ID, CLASS_NAME, COORDINATES, ROLES, find_box, role_of
from detecteval.formats.source.builder import corners_of
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME
from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import SHAPE_KEYS

Fields = dict[str, Any]  # a record by its keys' plain names


def plain_names(*titles: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(header_key, titles)))


# The layout of a list of four numbers. The plural is torchvision's and MMDetection's, which give corners.
_LAYOUTS = {"bbox": "xywh", "box": "xywh", "boundingbox": "xywh", "bboxes": "xyxy", "boxes": "xyxy"}
_LAYOUTS |= dict.fromkeys(plain_names("xyxy", "bbox_xyxy", "box_xyxy", "boxes_xyxy"), "xyxy")
_LAYOUTS |= dict.fromkeys(plain_names("bbox_xywh", "box_xywh"), "xywh")
_DARKNET = "relativecoordinates"
_CREATE_ML = "coordinates"
_ROBOFLOW = "detectionid"
_POLYGON = "poly"
BOX_KEYS = (*_LAYOUTS, "bndbox", "rect", _DARKNET, _CREATE_ML, _POLYGON)
_CORNER_KEYS = tuple(f"{axis}{corner}" for corner in "1234" for axis in "xy")

_NUMBERING = plain_names("frame", "image_index")
_IMAGE_IDS = plain_names(*IMAGE_ID)
_IMAGE_NAMES = tuple(
    name
    for name in plain_names(*IMAGE_NAME, "image_filename", "img_path", "img_name", "file_path")
    if name not in _NUMBERING
)
CLASS_KEYS = plain_names(*CLASS_ID, "label", "class", *CLASS_NAME)
_SCORES = plain_names(*ROLES["score"])
_SIZES = tuple(zip(plain_names(*ROLES["image_width"]), plain_names(*ROLES["image_height"]), strict=False))
IMAGE_KEYS = frozenset(("id", "width", "height", *_IMAGE_IDS, *_IMAGE_NAMES, *itertools.chain(*_SIZES)))
_DETAILS = {
    "area": ("area",),
    "iscrowd": plain_names(*ROLES["crowd"]),
    "difficult": plain_names(*ROLES["difficult"]),
    **{key: (key,) for key in SHAPE_KEYS.values() if key},
    "segmentation": ("segmentation", "masks"),
}
_SINGULARS = {name + ending: name for name in (*CLASS_KEYS, *_SCORES, "area", "angle") for ending in ("s", "es")}
_KNOWN = frozenset((*BOX_KEYS, *CLASS_KEYS, *_SCORES, *_SINGULARS, "masks"))


class Box(NamedTuple):
    numbers: Any  # as the record has them, so perhaps not four, or not numbers
    layout: str
    outline: list[Any] | None = None  # the points that it is the upright box around


def fields_of(record: Mapping[Any, Any], *, scored: bool) -> Fields:
    """Where both sides share a record, as pred_boxes and gt_boxes, this side's keys take the plain names."""
    fields = {}
    own = {}
    for key, value in record.items():
        name, is_predicted = _plain_name(str(key))
        if is_predicted is None:
            fields[name] = value
        elif is_predicted == scored:
            own[name] = value
    return fields | own if own else fields


@functools.lru_cache(maxsize=1024)
def _plain_name(key: str) -> tuple[str, bool | None]:
    """And whether a prefix marked it as predicted, as true, or as neither."""
    name = header_key(key)
    for prefix, is_predicted in (("predicted", True), ("pred", True), ("gt", False), ("true", False)):
        if name.startswith(prefix) and name.removeprefix(prefix) in _KNOWN:
            return name.removeprefix(prefix), is_predicted
    return name, None


def singular(name: str) -> str:
    return "category" if name == "categories" else _SINGULARS.get(name, name)


def is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple | dict) or (not isinstance(value, str | int | float) and _is_container(value))


def _is_container(value: Any) -> bool:
    return isinstance(value, Mapping) or getattr(value, "ndim", 0) > 0


def plain_value(value: Any) -> Any:
    """Arrays and tensors as lists."""
    return value.tolist() if hasattr(value, "tolist") else value


def _first(fields: Fields, names: Iterable[str]) -> Any:
    """The first single value under these names."""
    for name in names:
        if name in fields and fields[name] is not None and not is_nested(fields[name]):
            return fields[name]
    return None


def image_of(fields: Fields) -> Key | None:
    described = fields.get("image")
    if isinstance(described, Mapping):
        inner = fields_of(described, scored=False)
        return image_of(fields | {"image": None}) or image_of(inner) or unsure_image_of(inner)
    identifier = next((plain_value(fields[name]) for name in _IMAGE_IDS if name in fields), None)
    if isinstance(identifier, list) and len(identifier) == 1:  # torchvision's targets hold it in a tensor
        identifier = identifier[0]
    key = Key(to_id(identifier), to_name(_first(fields, _IMAGE_NAMES)))
    return None if key == Key(None) else key


def unsure_image_of(fields: Fields) -> Key | None:
    """For the record of a whole image, where nothing else names it."""
    key = Key(to_id(_first(fields, ("id",))), to_name(_first(fields, ("name", *_NUMBERING))))
    return None if key == Key(None) else key


def size_of(fields: Fields, *, is_object: bool) -> tuple[Any, Any] | None:
    """The image's width and height. An object's own are those of its box."""
    for width, height in _SIZES if is_object else (*_SIZES, ("width", "height")):
        if width in fields and height in fields:
            return fields[width], fields[height]
    for name in ("image",) if is_object else ("image", "size"):
        if isinstance(fields.get(name), Mapping):
            return size_of(fields_of(fields[name], scored=False), is_object=False)
    return None


def class_of(fields: Fields) -> Key:
    """The first whole number is its id, and the first other text its name."""
    number = name = None
    for title in CLASS_KEYS:
        if title not in fields or is_nested(fields[title]):
            continue
        identifier = to_id(plain_value(fields[title]))
        if isinstance(identifier, int) and not title.endswith("name"):
            number = identifier if number is None else number
        elif identifier is not None and (name is None or title.endswith("name")):
            name = to_name(fields[title])
    return Key(number, name)


def score_of(fields: Fields) -> Any:
    return _first(fields, _SCORES)


def details_of(fields: Fields) -> dict[str, Any]:
    """Under COCO's keys."""
    return {key: fields[name] for key, names in _DETAILS.items() for name in reversed(names) if name in fields}


def box_of(fields: Fields) -> Box | None:
    """From the record's own keys, from a list, or from a dictionary."""
    for name in BOX_KEYS:
        if name in fields and (box := _box_under(name, plain_value(fields[name]))):
            return box
    return _box_of_coordinates(fields, from_centre=_ROBOFLOW in fields)


def _box_under(name: str, value: Any) -> Box | None:
    if isinstance(value, Mapping):
        box = _box_of_coordinates(fields_of(value, scored=False), from_centre=name == _CREATE_ML)
        return box._replace(layout=box.layout.removesuffix("n") + "n") if box and name == _DARKNET else box
    if not isinstance(value, list | tuple) or not value or isinstance(value[0], Mapping):
        return None
    if name == _POLYGON:
        return _box_around(list(value))
    return Box(value, _LAYOUTS[name]) if name in _LAYOUTS else None


def _box_of_coordinates(fields: Fields, *, from_centre: bool) -> Box | None:
    if "x3" in fields:  # then x2 and y2 are not the far corner
        return _box_around([fields.get(name) for name in _CORNER_KEYS])
    found = _coordinate_keys(tuple(fields))
    if found is None:
        return None
    layout, names = found
    if from_centre and names[0] == "x" and layout == "xywh":
        layout = "cxcywh"
    return Box([fields[name] for name in names], layout)


@functools.lru_cache(maxsize=256)
def _coordinate_keys(names: tuple[str, ...]) -> tuple[str, list[str]] | None:
    """The layout that these keys give, and its four keys."""
    if {"x0", "y0", "x1", "y1"} <= set(names):
        return "xyxy", ["x0", "y0", "x1", "y1"]
    box = find_box(set(map(role_of, names)))
    if box is None:
        return None
    layout, roles = box
    return layout, [next(name for name in plain_names(*COORDINATES[role]) if name in names) for role in roles]


def _box_around(numbers: list[Any]) -> Box:
    points = numbers
    if not is_nested(numbers[0]):
        points = [numbers[start : start + 2] for start in range(0, len(numbers), 2)]
    return Box(corners_of(points), "xyxy", points)

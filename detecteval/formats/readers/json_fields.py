"""What one JSON record says of its image, class, score and box, under the names that tables have for them."""

import contextlib
import functools
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from detecteval.data.keys import Key, to_id, to_name
from detecteval.formats.files.numbers import to_flag
from detecteval.formats.readers.box_columns import BOX_MODE, CLASS_ID, CLASS_NAME, RARE_BOXES, ROLES, singular
from detecteval.formats.readers.box_keys import OUTLINE, POLYGON, box_keys
from detecteval.formats.readers.box_sides import SHAPE_FIELDS, displaced, own_fields, unmarked
from detecteval.formats.source.outlines import corners_of
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME
from detecteval.formats.tables.table import header_key

Fields = dict[str, Any]  # a record by its keys' plain names


def plain_names(*titles: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(header_key, titles)))


# The layout of a list of four numbers. The plural is torchvision's and MMDetection's, which give corners.
_LAYOUTS = {"bbox": "xywh", "box": "xywh", "boundingbox": "xywh", "bboxes": "xyxy", "boxes": "xyxy"}
_LAYOUTS |= {
    start + layout: layout
    for start in ("", "bbox", "box", "boxes", "bboxes")
    for layout in ("xyxy", "xywh", "cxcywh", "xyxyn", "xywhn", "cxcywhn")
    if start or not layout.startswith("xywh")  # under a bare xywh, Ultralytics gives the centre
}
BOX_KEYS = (*_LAYOUTS, *plain_names(*RARE_BOXES))
MODE_KEY = header_key(BOX_MODE)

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
_DETAILS = {"area": "area", **SHAPE_FIELDS}  # of two names for one key, the earlier wins
_FLAGS = {"iscrowd": plain_names(*ROLES["crowd"]), "difficult": plain_names(*ROLES["difficult"])}
_ATTRIBUTES = ("attributes", "flags")


class Box(NamedTuple):
    numbers: Any  # as the record has them, so perhaps not four, or not numbers
    layout: str
    outline: list[Any] | None = None  # the points that it is the upright box around
    is_list: bool = False  # then no keys say what its numbers are


def fields_of(record: Mapping[Any, Any], *, scored: bool) -> Fields:
    """Where both sides share a record, only this side's fields."""
    names = names_of(tuple(map(str, record)), scored=scored)
    fields = {name: value for name, value in zip(names, record.values(), strict=True) if name is not None}
    if "name" in record and "name" not in fields and class_column(fields):  # beside lists, it is the image's
        fields["name"] = record["name"]
    return fields


@functools.lru_cache(maxsize=256)
def names_of(keys: tuple[str, ...], *, scored: bool) -> tuple[str | None, ...]:
    """The plain name of each key; None for the other side's."""
    names = [name if is_predicted is None else None for name, is_predicted in map(unmarked, keys)]
    for kind, own in own_fields(keys, scored=scored).items():
        for position, name in (dict.fromkeys(displaced(keys, kind, own)) | own).items():
            names[position] = name
    return tuple(names)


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


def image_named_by(record: Mapping[Any, Any]) -> Key | None:
    """For a dict in memory, where `image` may as well hold the picture itself."""
    single = {header_key(str(key)): plain_value(value) for key, value in record.items() if not is_nested(value)}
    fields = {name: value for name, value in single.items() if isinstance(value, str | int | os.PathLike)}
    return image_of(fields) or unsure_image_of(fields)


def image_nested_in(record: Mapping[Any, Any]) -> Key | None:
    """For a dict in memory that describes its `image` in another, or wraps its id or name in a list or tensor."""
    unwrapped = {}
    for key, value in record.items():
        name = header_key(str(key))
        if (
            name == "image"
            and isinstance(value, Mapping)
            and (image := image_named_by(value) or image_nested_in(value))
        ):
            return image
        if name in _IMAGE_IDS + _IMAGE_NAMES:
            unwrapped[name] = _only_value(value)
    return image_named_by(unwrapped)


def _only_value(values: Any) -> Any:
    """What a flat list holds once, or once for each object. None for anything else, such as a picture."""
    is_flat = isinstance(values, list | tuple) or getattr(values, "ndim", 0) == 1
    if not is_flat or not len(values) or is_nested(values[0]):
        return None
    return values[0] if all(value == values[0] for value in values) else None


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


def class_column(fields: Fields) -> str | None:
    """Only the likeliest counts: beside labels, "classes" or "names" may be the model's list of them."""
    columns = {singular(name): name for name, value in fields.items() if is_column(value)}
    return next((columns[name] for name in CLASS_KEYS if name in columns), None) if columns else None


def is_column(value: Any) -> bool:
    return is_nested(value) and not isinstance(value, Mapping)


def score_of(fields: Fields) -> Any:
    return _first(fields, _SCORES)


def details_of(fields: Fields) -> dict[str, Any]:
    """Under COCO's keys."""
    details = {key: fields[name] for name, key in reversed(_DETAILS.items()) if name in fields}
    return details | flags_of(fields)


def flags_of(fields: Fields) -> dict[str, Any]:
    """Under COCO's keys. One synonym that is set is enough, in the record or among its attributes."""
    attributes = [
        fields_of(fields[name], scored=False) for name in _ATTRIBUTES if isinstance(fields.get(name), Mapping)
    ]
    flags = {}
    for key, names in _FLAGS.items():
        for value in (plain_value(fields[name]) for name in names if name in fields):
            if as_flag(value) is not False:  # what is no flag at all is kept, to be refused
                flags[key] = value
        if any(as_flag(inner.get(name)) for inner in attributes for name in names):
            flags[key] = True
    return flags


def as_flag(value: Any) -> bool | None:
    with contextlib.suppress(ValueError):
        return to_flag(value)
    return None


def box_of(fields: Fields, *, scored: bool, under: str = "") -> Box | None:
    """From a list, from a dictionary, or from the record's own keys. The record may stand `under` a key itself."""
    for name in BOX_KEYS:
        if name in fields and (box := _box_under(name, plain_value(fields[name]), scored=scored)):
            return box
    return _box_of_coordinates(fields, under)


def _box_under(name: str, value: Any, *, scored: bool) -> Box | None:
    if isinstance(value, Mapping):
        return _box_of_coordinates(fields_of(value, scored=scored), name)
    if not isinstance(value, list | tuple) or not value or isinstance(value[0], Mapping):
        return None
    if name == POLYGON:
        return _box_around(list(value))
    return Box(value, _LAYOUTS[name], is_list=True) if name in _LAYOUTS else None


def _box_of_coordinates(fields: Fields, under: str) -> Box | None:
    box = box_keys(tuple(fields), under)
    if box is None:
        return None
    numbers = [fields[key] for key in box.keys]
    return _box_around(numbers) if box.layout == OUTLINE else Box(numbers, box.layout)


def _box_around(numbers: list[Any]) -> Box:
    points = numbers
    if not is_nested(numbers[0]):
        points = [numbers[start : start + 2] for start in range(0, len(numbers), 2)]
    return Box(corners_of(points), "xyxy", points)

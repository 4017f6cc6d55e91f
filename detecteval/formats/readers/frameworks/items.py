"""Telling what has one entry per image from other inputs, such as COCO's results, and making dicts of the entries."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from detecteval.data.problems import InputError, quoted
from detecteval.formats.readers.batch_images import FILE_KEYS
from detecteval.formats.readers.frameworks import (
    hugging_face_labels,
    hugging_face_pipeline,
    supervision_detections,
    torchvision_boxes,
    ultralytics_results,
)
from detecteval.formats.readers.frameworks.restated import Restated
from detecteval.geometry.registry import SHAPE_KEYS

_KINDS = (ultralytics_results, supervision_detections, hugging_face_labels, torchvision_boxes, hugging_face_pipeline)
_SHAPE_KEYS = ("boxes", "masks", "points", *SHAPE_KEYS.values())
_OWN_KEYS = {
    *_SHAPE_KEYS,
    "labels",
    "scores",
    "iscrowd",
    "difficult",
    "area",
    "radii",
    "radius",
    "diameters",
    "diameter",
}
_OWN_KEYS |= {"image_id", "file_name", "path", "orig_size", "size", "width", "height"}


def is_per_image(given: Any) -> bool:
    if not isinstance(given, list | tuple):
        return (
            _is_one_image(given)
            or supervision_detections.is_dataset(given)
            or hugging_face_labels.is_processed_batch(given)
        )
    if not given:
        return False
    first = next((item for item in given if not (isinstance(item, list | tuple) and not item)), given[0])
    if isinstance(first, Restated) or any(kind.recognises(first) for kind in _KINDS):
        return True
    if not isinstance(first, Mapping) or "labels" not in first or "category_id" in first:
        return False
    has_shapes = any(key in item for item in given if isinstance(item, Mapping) for key in _SHAPE_KEYS)
    return has_shapes and not _is_other_json(first)


def _is_one_image(given: Any) -> bool:
    return ultralytics_results.recognises(given) or supervision_detections.recognises(given)


def _is_other_json(item: Mapping[str, Any]) -> bool:
    """Whether it names its image, and has keys that only the reader of any JSON knows."""
    if any(isinstance(box, Mapping) for box in _as_list(item.get("boxes"))[:1]):
        return True
    if any(isinstance(item.get(key), Integral) for key in FILE_KEYS):  # a frame's number
        return True
    foreign = _foreign_part(item)
    if not foreign:
        return False
    from detecteval.formats.readers.box_sides import unmarked
    from detecteval.formats.readers.json_fields import image_named_by

    if any(unmarked(str(key))[1] for key in item):  # beside `pred_boxes`, `boxes` are not the predictions
        return True
    if image_named_by(foreign) and not _has_pixel_masks(item):
        return True
    return image_named_by(item) is not None and any(map(_bears_on_boxes, foreign))


def _foreign_part(item: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in _OWN_KEYS}


def _has_pixel_masks(item: Mapping[str, Any]) -> bool:
    """The reader of any JSON would take them for polygons."""
    masks = item.get("masks")
    return any(hasattr(own, "ndim") for own in (masks, *_as_list(masks)[:1]))


def _bears_on_boxes(key: Any) -> bool:
    from detecteval.formats.readers.box_columns import role_of, singular
    from detecteval.formats.tables.table import header_key
    from detecteval.formats.tables.unused import OF_BOXES

    name = header_key(str(key))
    if name == "name":  # beside lists, it is the image's
        return False
    bearing = {header_key(title) for each in OF_BOXES for title in each.titles}
    return role_of(singular(name)) not in (None, "image") or name in bearing


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else []


def listed(given: Iterator[Any]) -> list[Any]:
    """A stream of Results is kept without the images that each holds."""
    return [
        _as_item(item, f"Item {index}") if ultralytics_results.recognises(item) else item
        for index, item in enumerate(given)
    ]


def as_items(given: Any, name: str) -> Sequence[Mapping[str, Any]]:
    entries = _entries(given)
    if not isinstance(entries, Sequence | Iterator) or isinstance(entries, str):
        raise InputError(f"{name} is {quoted(given)}. Give a list with one dict per image.")
    return [_as_item(entry, f"{name}[{index}]") for index, entry in enumerate(entries)]


def as_named_items(given: Any, name: str) -> Sequence[Mapping[str, Any]]:
    """With `image_id` and `file_name`, where other keys name the images."""
    return list(map(_named, as_items(given, name)))


def _named(item: Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(item, Restated):
        return item
    foreign = _foreign_part(item)
    wrapped = {key: item[key] for key in FILE_KEYS if isinstance(item.get(key), list | tuple)}
    if not foreign and not wrapped:
        return item
    from detecteval.formats.readers.json_fields import image_named_by, image_nested_in

    image = (image_named_by(foreign) if "masks" in item else None) or image_nested_in(foreign | wrapped)
    if image is None:
        return item
    others = {key: value for key, value in item.items() if key not in wrapped}
    return {"image_id": image.id, "file_name": image.name, **others}


def _entries(given: Any) -> Any:
    if supervision_detections.is_dataset(given):
        return supervision_detections.images_of_dataset(given)
    if hugging_face_labels.is_processed_batch(given):
        return hugging_face_labels.images_of_batch(given)
    return [given] if _is_one_image(given) else given


def _as_item(entry: Any, place: str) -> Mapping[str, Any]:
    kind = None if isinstance(entry, Restated) else next((kind for kind in _KINDS if kind.recognises(entry)), None)
    if kind is not None:
        try:
            restated: Restated = kind.restate(entry)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        return restated
    if not isinstance(entry, Mapping):
        raise InputError(
            f"{place} is {quoted(entry)}. Give a list with one dict per image, or with each image's Results, "
            "Detections or output of a pipeline."
        )
    return entry

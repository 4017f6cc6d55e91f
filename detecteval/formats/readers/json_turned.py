"""The turned box of a JSON record. Tools differ in the unit and direction of an angle, so none is guessed."""

import math
from collections.abc import Sequence

from detecteval.data.problems import quoted
from detecteval.formats.readers.box_keys import OUTLINE, POLYGON, box_keys
from detecteval.formats.readers.box_modes import TURNED_MODE, mode_name
from detecteval.formats.readers.json_fields import MODE_KEY, Fields, as_flag, plain_value
from detecteval.formats.readers.json_measures import TURNED_KEY, Measures, Unclear, flat_numbers
from detecteval.formats.tables.shape_titles import ANGLES, DEGREES, RADIANS
from detecteval.geometry.layouts import is_fractional

_OUTLINE_KEYS = (POLYGON, "polygon", "corners", "points", "xyxyxyxy")
_RADIAN_KEYS = ("rbox", "xywhr")  # Ultralytics'
TURNED_KEYS = (TURNED_KEY, *_OUTLINE_KEYS, *_RADIAN_KEYS)
_MASK_KEY = "segmentation"
_CVAT_ANGLE = "rotation"
_AS_TURNED = f"Give {TURNED_KEY}: [centre x, centre y, width, height, radians clockwise], or poly with four corners."


def turned_box(record: Measures, *, masks_are_corners: bool) -> Sequence[float] | None:
    """Five numbers or eight. None: its plain box is all that it has."""
    if own := record.listed(TURNED_KEY):
        return own[1]
    if outline := record.listed(*_OUTLINE_KEYS) or _outline_in_keys(record):
        return _four_corners(*outline)
    if record.has_turned_dictionary:
        return _of_dictionary(record)
    if turned := record.listed(*_RADIAN_KEYS) or _in_place_of_box(record):
        return turned[1]
    if radians := _angle(record):
        return _of_box_and_angle(record, radians)
    if masks_are_corners and _has_own_mask(record.fields):
        return _four_corners(_MASK_KEY, _only_polygon(record.fields))
    return None


def _of_dictionary(record: Measures) -> list[float]:
    if not record.has_box or not any(map(record.has, ANGLES)):
        raise Unclear(f"the turned box needs the keys cx, cy, w, h and {RADIANS} or {DEGREES}.")
    return turned_about_centre(record.box, _angle(record))


def _of_box_and_angle(record: Measures, radians: float) -> list[float]:
    if not record.has_box:
        raise Unclear(f"it has an angle, but no box. {_AS_TURNED}")
    if is_fractional(record.layout):
        raise Unclear("a box in fractions of its image cannot be turned. Give it in pixels, or its four corners.")
    return turned_about_centre(record.box, radians)


def turned_about_centre(box: Sequence[float], radians: float) -> list[float]:
    left, top, width, height = box
    return [left + width / 2, top + height / 2, width, height, radians]


def are_masks_corners(records: Sequence[Fields]) -> bool:
    """Converters of DOTA's labels put the corners there. Among real masks, a few have four corners by chance."""
    polygons = [_only_polygon(fields) for fields in records if _has_own_mask(fields)]
    return 2 * sum(len(_opened(polygon)) == 8 for polygon in polygons) > len(polygons)


def _has_own_mask(fields: Fields) -> bool:
    """A crowd's is a region of any form."""
    return bool(plain_value(fields.get(_MASK_KEY))) and not as_flag(fields.get("iscrowd"))


def _only_polygon(fields: Fields) -> list[float]:
    given = plain_value(fields[_MASK_KEY])
    is_whole = isinstance(given, list | tuple) and (len(given) == 1 or not isinstance(given[0], list | tuple))
    return (flat_numbers(given) if is_whole else None) or []


def _opened(outline: list[float]) -> list[float]:
    """Without a fifth corner that repeats the first."""
    return outline[:8] if len(outline) == 10 and outline[:2] == outline[8:] else outline


def _four_corners(name: str, outline: list[float]) -> list[float]:
    corners = _opened(outline)
    if len(corners) != 8:
        raise Unclear(f"{name} is not one polygon of four corners. {_AS_TURNED}")
    return corners


def _outline_in_keys(record: Measures) -> tuple[str, list[float]] | None:
    box = box_keys(tuple(record.fields))
    if box is None or box.layout != OUTLINE:
        return None
    return f"{box.keys[0]} to {box.keys[-1]}", flat_numbers([record.fields[key] for key in box.keys]) or []


def _in_place_of_box(record: Measures) -> tuple[str, list[float]] | None:
    """More than four numbers under the key of a plain box."""
    given = None if record.has_box else record.listed("bbox", "box", "bboxes", "boxes")
    if given is None:
        return None
    name, numbers = given
    if len(numbers) == 5 and mode_name(record.fields.get(MODE_KEY)) == TURNED_MODE:
        return name, [*numbers[:4], -math.radians(numbers[4])]  # Detectron2 turns anticlockwise
    if len(numbers) == 8 or (len(numbers) == 5 and name == "boxes"):  # the latter is a batch's form
        return given
    if len(numbers) == 5:
        raise Unclear(
            f"{name} is {quoted(numbers)}, and tools differ in what five numbers mean. {_AS_TURNED} "
            "For Detectron2's, add bbox_mode: 4."
        )
    raise Unclear(f"{name} is {quoted(numbers)}. {_AS_TURNED}")


def _angle(record: Measures) -> float:
    if record.has(RADIANS):
        return record.number(RADIANS)
    if record.has(DEGREES):
        return math.radians(record.number(DEGREES))
    angle = record.number("angle") if record.has("angle") else 0
    if not angle:
        return 0
    name = record.name_of("angle")
    if name == _CVAT_ANGLE and name not in record.fields:
        return math.radians(angle)
    raise Unclear(
        f"{name} is {angle:g}, and nothing says in what unit. If it is clockwise about the centre, name it {DEGREES} "
        f"or {RADIANS}; otherwise give poly, with the four corners."
    )

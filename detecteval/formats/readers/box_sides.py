"""Telling true fields from predicted ones where they share a record or a table, as `label` and `pred_class` do."""

import functools
from collections.abc import Sequence

from detecteval.formats.readers.box_columns import BOX_MODE, WHOLE_BOX, role_of, singular
from detecteval.formats.readers.box_keys import box_keys, is_coordinate
from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import BOX_STAND_INS

_PREDICTED = ("pred", "predicted", "prediction")
_TRUE = ("gt", "true", "truth", "groundtruth", "actual")
IS_PREDICTED_BY_MARK = {mark: mark in _PREDICTED for mark in (*_PREDICTED, *_TRUE)}
_NOT_FIELDS = ("predictionname",)  # which is rather that of a model
_KINDS = ("class", "score", "area", "crowd", "difficult", BOX_MODE)
# The names under which a record may hold a mask or keypoints, each with COCO's key for it.
SHAPE_FIELDS = {key: key for key in BOX_STAND_INS.values()} | {"masks": "segmentation"}
_IMAGE_SIDES = ("width", "height")


@functools.lru_cache(maxsize=1024)
def kind_of(name: str) -> str | None:
    """What a field gives, whichever synonym it has. All the fields of a box are of one kind."""
    role = role_of(singular(name))
    if role == WHOLE_BOX or is_coordinate(name):
        return WHOLE_BOX
    return role if role in _KINDS else SHAPE_FIELDS.get(name)


@functools.lru_cache(maxsize=1024)
def unmarked(title: str) -> tuple[str, bool | None]:
    """Its plain name, and whether a word before or after that marks it as predicted, as true, or as neither."""
    name = header_key(title)
    if kind_of(name) or name in _NOT_FIELDS:
        return name, None
    for mark in (*_PREDICTED, *_TRUE):
        for bare in name.removeprefix(mark), name.removesuffix(mark):
            if bare != name and kind_of(bare):
                return bare, mark in _PREDICTED
    return name, None


def side_marks(*, scored: bool) -> tuple[str, ...]:
    return _PREDICTED if scored else _TRUE


def own_fields(titles: Sequence[str], *, scored: bool) -> dict[str, dict[int, str]]:
    """For each kind that titles marked for this side give in full: their positions and plain names."""
    own: dict[str, dict[int, str]] = {}
    for position, (name, is_predicted) in enumerate(map(unmarked, titles)):
        if is_predicted == scored and (kind := kind_of(name)):
            own.setdefault(kind, {})[position] = name
    box_names = tuple(own.get(WHOLE_BOX, {}).values())
    if all(map(is_coordinate, box_names)) and box_keys(box_names) is None:
        own.pop(WHOLE_BOX, None)
    return own


def displaced(titles: Sequence[str], kind: str, own: dict[int, str]) -> list[int]:
    """Where the unmarked titles of that kind stand. Beside this side's `own`, they are the other side's."""
    plain = {position: name for position, (name, mark) in enumerate(map(unmarked, titles)) if mark is None}
    if set(own.values()) == {"name"}:  # it may be the name of anything, so it does not come before a label
        return [position for position, name in plain.items() if name == "name"]
    other_box = box_keys(tuple(plain.values()))
    in_boxes = (*own.values(), *(other_box.keys if other_box else ()))
    of_image = [name for name in _IMAGE_SIDES if name not in in_boxes]
    return [position for position, name in plain.items() if kind_of(name) == kind and name not in of_image]

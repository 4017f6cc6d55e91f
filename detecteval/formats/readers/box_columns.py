"""What the columns of boxes may be called, and which four of them make the box, and in what order they stand."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.source.request import Side
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME
from detecteval.formats.tables.lines import FEWEST_FIELDS
from detecteval.formats.tables.shape_titles import ANGLES, CORNER_TITLES, CORNERS, IN_DEPTH, measure_of, shape_role_of
from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import POINTS, SOLID_BOXES, TURNED_BOXES, geometry_named
from detecteval.options.values import listed

Roles = tuple[str | None, ...]  # of a row's columns; None is one to pass over

ONLY_CLASS = "object"  # where there is no class column
TRAILING_DIFFICULT = "(difficult)"  # the title of the column that is added for rows which end in that word
CLASS_NAME = ("class_name", "category_name", "label_name", "class", "label", "category", "cls", "name", "finding_label")
CLASS_ID = ("category_id", "class_id", "label_id", "class_index", "cls_id")
_SIDES = {
    "xmin": ("xmin", "x1", "left", "xtl", "bbox_xmin", "bbox_x1", "bbox_left"),
    "ymin": ("ymin", "y1", "top", "ytl", "bbox_ymin", "bbox_y1", "bbox_top"),
    "xmax": ("xmax", "x2", "right", "xbr", "bbox_xmax", "bbox_x2"),
    "ymax": ("ymax", "y2", "bottom", "ybr", "bbox_ymax", "bbox_y2"),
    "x": ("x", "bbox_x", "box_x"),
    "y": ("y", "bbox_y", "box_y"),
    "w": ("w", "bbox_width", "bbox_w", "box_width", "box_w", "width"),
    "h": ("h", "bbox_height", "bbox_h", "box_height", "box_h", "height"),
    "cx": ("cx", "x_center", "center_x", "x_centre", "centre_x", "xc"),
    "cy": ("cy", "y_center", "center_y", "y_centre", "centre_y", "yc"),
}
_SIDES_AS_FRACTIONS = {
    f"{role}n": tuple(name + ending for name in names for ending in ("n", "_norm")) for role, names in _SIDES.items()
}
COORDINATES = _SIDES | _SIDES_AS_FRACTIONS
WHOLE_BOX = "bbox"  # the role of a column whose cells hold whole boxes
ONE_BOX = ("bbox", "box")  # titles under which four numbers are x, y, w and h, as in COCO
BOX_MODE = "bbox_mode"
PREDICTED_BOXES = ("prediction_string", "pred_string", "predictions", "detections")
ANY_BOXES = ("boxes_string", "boxes", "bboxes", "bounding_box", "bounding_boxes", "annotations", "objects")
RARE_BOXES = ("bndbox", "rect", "relative_coordinates", "coordinates", "poly")
BOX_ROLES = frozenset((*COORDINATES, WHOLE_BOX))
NUMBERS = COORDINATES | {
    "score": ("score", "confidence", "conf", "probability", "prob", "confidence_score"),
    "area": ("area",),
    "image_width": ("image_width", "img_width", "img_w"),
    "image_height": ("image_height", "img_height", "img_h"),
}
TEXTS = {
    "image": IMAGE_NAME + IMAGE_ID,
    "class": CLASS_NAME + CLASS_ID,
    "crowd": ("iscrowd", "crowd", "is_group_of"),
    "difficult": ("difficult", "is_difficult", "ignore", TRAILING_DIFFICULT),
    WHOLE_BOX: (*ONE_BOX, *PREDICTED_BOXES, *ANY_BOXES, *RARE_BOXES),
    BOX_MODE: (BOX_MODE,),
}
ROLES = NUMBERS | TEXTS
_ROLE_OF = {header_key(name): role for role, names in ROLES.items() for name in names}
_SINGULARS = {
    header_key(name) + ending: header_key(name)
    for name in (*ROLES["class"], *ROLES["score"], *ROLES["crowd"], *ROLES["difficult"], "area", "angle")
    for ending in ("s", "es")
} | {"categories": "category", "probabilities": "probability", "difficulties": "difficult"}
_BOXES = (
    ("xyxy", ("xmin", "ymin", "xmax", "ymax")),
    ("xyxy", ("x", "y", "xmax", "ymax")),
    ("cxcywh", ("cx", "cy", "w", "h")),
    ("xywh", ("xmin", "ymin", "w", "h")),
    ("xywh", ("x", "y", "w", "h")),
)
_TITLE_WITH_FIELDS = re.compile(
    r"(?:b?box(?:es)?|boundingbox)?(?:(?P<layout>xyxy|xywh|cxcywh)(?P<ending>n?)|[\[(](?P<fields>[\w,;]+)[\])])"
)
_YOLO_ROLES = ("class", "cxn", "cyn", "wn", "hn")
_OF_SHAPES = (
    " A point has x,y and perhaps z and radius or diameter; a solid box adds zmin,zmax or z,d or cz,d; "
    "an oriented box adds angle, or has corners."
)


def role_of(title: str) -> str | None:
    return _ROLE_OF.get(header_key(title)) or (WHOLE_BOX if fields_in_title(title) else None)


def measured_role_of(title: str) -> str | None:
    """Its role among the numbers of any shape, whatever unit the title adds."""
    role = role_of(measure_of(title).name)
    return role if role in COORDINATES else shape_role_of(title)


def singular(name: str) -> str:
    """What each item is, in a list of that name."""
    return _SINGULARS.get(name, name)


def fields_in_title(title: str) -> list[str]:
    """What a title such as "Bbox [x,y,w,h]" or "box_xyxy" says of the numbers in its cells, if anything."""
    match = _TITLE_WITH_FIELDS.fullmatch(header_key(title))
    if match is None:
        return []
    if match["layout"]:
        return [role + match["ending"] for role in next(roles for name, roles in _BOXES if name == match["layout"])]
    fields = re.split("[,;]", match["fields"])
    return fields if find_box([_ROLE_OF.get(field) for field in fields]) else []


def with_fields_as_titles(header: Sequence[str]) -> list[str]:
    """NIH's header has "Bbox [x,y,w,h]" without quotes, and so over four columns."""
    titles = list(header)
    for start in (column for column, title in enumerate(header) if "[" in title or "(" in title):
        fields = fields_in_title(",".join(header[start : start + 4]))
        if len(fields) == len(header[start : start + 4]):
            titles[start : start + 4] = fields
    return titles


def find_box(roles: Collection[str | None]) -> tuple[str, list[str]] | None:
    """The layout that these roles give, and its four roles in order. Pixels come before fractions."""
    for ending in ("", "n"):
        for layout, needed in _BOXES:
            if all(role + ending in roles for role in needed):
                return layout + ending, [role + ending for role in needed]
    return None


def gives_points(titles: Sequence[str]) -> bool:
    roles = set(map(measured_role_of, titles))
    return any({kind + "x" + ending, kind + "y" + ending} <= roles for kind in ("", "c") for ending in ("", "n"))


def advice_on_shape(titles: Sequence[str]) -> str:
    """A sentence for a refusal, where these columns seem to be those of another shape than a plain box."""
    roles = set(map(measured_role_of, titles))
    if find_box(roles) is None and gives_points(titles):
        return (
            f" If they are points, give {spell('iou_type', POINTS)} with {spell('within', placeholder='D')} or "
            f"{spell('within', 'radius')}."
        )
    if not roles.isdisjoint(IN_DEPTH):
        return f" If they are solid boxes, give {spell('iou_type', SOLID_BOXES)}."
    if not roles.isdisjoint((*ANGLES, "x3", "x3n")):
        return f" If they are oriented boxes, give {spell('iou_type', TURNED_BOXES)}."
    return ""


class Order(NamedTuple):
    """What each field of a row is."""

    roles: Roles
    layout: str
    box: tuple[int, ...]  # where its four numbers stand
    is_yolo: bool = False  # then a longer line is a polygon, or a box with `pose` numbers after it
    pose: int = 0
    may_have_score: bool = False  # in YOLO's order, though `roles` has none
    is_plain: bool = True  # otherwise it has the columns of another shape, and `box` has all its numbers

    @classmethod
    def of(cls, roles: Roles) -> "Order | None":
        """None if the roles make no box, or if one is repeated."""
        box = find_box(roles)
        if box is None or any(roles.count(role) > 1 for role in roles if role):
            return None
        layout, box_roles = box
        return cls(roles, layout, tuple(map(roles.index, box_roles)))


def named_columns(side: Side) -> list[str]:
    """Those that the user named, where "corners" stands for eight."""
    return [title for name in listed(side.columns) for title in (CORNERS if name.lower() == "corners" else [name])]


def named_roles(side: Side) -> Roles:
    """The roles of the columns that the user named."""
    names = named_columns(side)
    if not side.reads_coordinates:
        return tuple(map(role_of, names))
    return tuple(role_of(name) or measured_role_of(name) for name in names)


def chosen_order(side: Side, pose: int = 0) -> Order:
    """The order that the user named, or else YOLO's."""
    if side.columns is None:
        roles = (*_YOLO_ROLES, "score") if side.needs_scores else _YOLO_ROLES
        may_have_score = side.scored and not side.needs_scores
        return Order(roles, layout="cxcywhn", box=(1, 2, 3, 4), is_yolo=True, pose=pose, may_have_score=may_have_score)
    names = named_columns(side)
    named = named_roles(side)
    order = _order_of_shape(named, side) if side.reads_coordinates else Order.of(named)
    has_unknown_name = any(name != "_" and role is None for name, role in zip(names, named, strict=True))
    if order is None or has_unknown_name:
        raise InputError(
            f"{spell(side.columns_option)} is {','.join(names)!r}. "
            "Give four box columns (xmin,ymin,xmax,ymax or x,y,w,h or "
            "cx,cy,w,h; with n appended for fractions), and any of class, image, score, "
            "difficult, crowd and _, each once." + (_OF_SHAPES if side.reads_coordinates else advice_on_shape(names))
        )
    return order


def _order_of_shape(roles: Roles, side: Side) -> Order | None:
    """Whether the roles make a whole shape is left to its reader, which knows what is missing."""
    named = [role for role in roles if role]
    plain = Order.of(roles)
    if plain is not None and all(role in ROLES for role in named):
        return plain
    lacks_use = not CORNER_TITLES.isdisjoint(named) and not geometry_named(side.reading.geometry).takes_corners
    if lacks_use or len(set(named)) < len(named):
        return None
    numbers = tuple(column for column, role in enumerate(roles) if role in COORDINATES or role in CORNER_TITLES)
    return Order(roles, layout="", box=numbers, is_plain=False) if numbers else None


def looks_numeric(cell: str) -> bool:
    """Whether it starts as a number or a list of numbers does."""
    return bool(re.match(r"[\s\[(]*[+-]?[.,]?\d|(nan|inf)$", cell.lower()))


def may_be_box(cell: str, role: str | None) -> bool:
    """For the cell of a coordinate, or of whole boxes."""
    return looks_numeric(cell) or (role == WHOLE_BOX and bool(re.search(r"\d[\s,;)]", cell)))


def is_header(cells: Sequence[str], width: int = FEWEST_FIELDS) -> bool:
    return len(cells) >= min(width, FEWEST_FIELDS) and not any(map(looks_numeric, cells))


def are_positions(cells: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, as the titles of a DataFrame without names are."""
    return all(cell == str(column) for column, cell in enumerate(cells))


def fault_of_class(name: str, side: Side) -> str | None:
    """A class that is a fraction shows that the columns stand in another order."""
    if re.fullmatch(r"-?\d*[.,]\d+(e-?\d+)?", name):
        return f"the class is {name}. Give the columns' order with {spell(side.columns_option)}."
    return None

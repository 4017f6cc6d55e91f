"""What the columns of boxes may be called, and which four of them make the box."""

from collections.abc import Collection

from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME
from detecteval.formats.tables.table import header_key

ONLY_CLASS = "object"  # where there is no class column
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
COORDINATES = _SIDES | {
    f"{role}n": tuple(name + ending for name in names for ending in ("n", "_norm")) for role, names in _SIDES.items()
}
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
    "difficult": ("difficult", "ignore"),
    "bbox": ("bbox", "box"),
}
ROLES = NUMBERS | TEXTS
_ROLE_OF = {header_key(name): role for role, names in ROLES.items() for name in names}
_BOXES = (
    ("xyxy", ("xmin", "ymin", "xmax", "ymax")),
    ("xyxy", ("x", "y", "xmax", "ymax")),
    ("cxcywh", ("cx", "cy", "w", "h")),
    ("xywh", ("xmin", "ymin", "w", "h")),
    ("xywh", ("x", "y", "w", "h")),
)


def role_of(title: str) -> str | None:
    return _ROLE_OF.get(header_key(title))


def find_box(roles: Collection[str | None]) -> tuple[str, list[str]] | None:
    """The layout that these roles give, and its four roles in order. Pixels come before fractions."""
    for ending in ("", "n"):
        for layout, needed in _BOXES:
            if all(role + ending in roles for role in needed):
                return layout + ending, [role + ending for role in needed]
    return None

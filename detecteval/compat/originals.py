"""pycocotools' own classes, which `install` hides, and whether a caller has changed what an object does."""

from typing import Any

from pycocotools import _mask, cocoeval
from pycocotools.coco import COCO as OriginalCOCO
from pycocotools.cocoeval import COCOeval as OriginalCOCOeval

__all__ = ["OriginalCOCO", "OriginalCOCOeval", "is_changed", "is_known", "is_mask_iou_changed"]

_KNOWN_PACKAGES = ("pycocotools", __package__)


def is_changed(subject: Any, *names: str) -> bool:
    """Whether a subclass, or a patch on the object or on any of its classes, defines one of these.

    Every shortcut asks this about the methods that it passes by, and otherwise calls them as pycocotools would.
    """
    if not isinstance(subject, OriginalCOCO | OriginalCOCOeval) or not vars(subject).keys().isdisjoint(names):
        return True
    namespaces = map(vars, type(subject).__mro__[:-1])
    return any(not is_known(space[name], name) for space in namespaces for name in names if name in space)


def is_known(method: Any, name: str) -> bool:
    """Whether it is pycocotools' or ours. A wrapper can borrow a function's name and module, but not its globals."""
    package = getattr(method, "__globals__", {}).get("__package__")
    return package in _KNOWN_PACKAGES and method.__name__ == name


def is_mask_iou_changed() -> bool:
    return cocoeval.maskUtils.iou is not _mask.iou

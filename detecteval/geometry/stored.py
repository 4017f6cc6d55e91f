"""Each kind of shape as named arrays, for saving. The names are part of the saved format."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Array, Floats
from detecteval.data.columns import Shapes
from detecteval.data.masks import Masks
from detecteval.geometry.base import GatheredShapes
from detecteval.geometry.oriented_rows import Quadrilaterals
from detecteval.geometry.points import Points
from detecteval.geometry.segmentations import Segmentations
from detecteval.kernels import loops

_Form = tuple[type, tuple[int | None, ...]]  # an array's type, and its shape after the rows; None is any length
_FORMS: dict[str, dict[str, _Form]] = {
    "bbox": {},
    "segm": {"span": (np.int64, (2,)), "size": (np.int64, (2,))},
    "keypoints": {"keypoints": (np.float64, (None, 3))},
    "obb": {"corners": (np.float64, (8,)), "area": (np.float64, ()), "box": (np.float64, (4,))},
    "box3d": {"corners": (np.float64, (6,))},
    "point": {"centre": (np.float64, (3,)), "radius": (np.float64, ())},
}


def as_arrays(geometry: str, shapes: Shapes | None) -> dict[str, Array]:
    """Empty where there are none, or where only their boxes are compared."""
    names = _FORMS[geometry]
    if shapes is None or not names:
        return {}
    if isinstance(shapes, np.ndarray):
        return dict.fromkeys(names, shapes)
    arrays = {name: getattr(shapes, name) for name in names}
    return (arrays | {"codes": shapes.codes}) if isinstance(shapes, Masks) else arrays


def arrays_of_gathered(shapes: GatheredShapes) -> list[Array]:
    """All that tells one side's shapes from others, with the polygons that are still to be drawn."""
    waiting = shapes.polygons if isinstance(shapes, Segmentations) else ()
    return [*as_arrays(shapes.geometry.name, shapes.columns).values(), *waiting]


def marks_of(geometry: str, shapes: Shapes | None, rows: int) -> Floats:
    """One number per shape that changes with what its box does not show, such as its depth."""
    if geometry == "segm" and isinstance(shapes, Masks):
        return np.asarray(shapes.area, np.float64)
    marks = np.zeros(rows)
    for name, array in as_arrays(geometry, shapes).items():
        if name == "radius":  # it is read only where the options ask for it
            continue
        numbers = array[..., :2] * (array[..., 2:] > 0) if name == "keypoints" else array
        marks += np.nansum(np.abs(numbers), axis=tuple(range(1, numbers.ndim)))
    return marks


def of_arrays(geometry: str, arrays: Mapping[str, Array], rows: int) -> Any:
    """Raises ValueError unless they are `rows` sound shapes."""
    forms = _FORMS[geometry]
    if not forms or not (rows or arrays):
        return None
    for name, (dtype, shape) in forms.items():
        lengths = zip((rows, *shape), arrays[name].shape, strict=True)
        if arrays[name].dtype != dtype or any(wanted not in (length, None) for wanted, length in lengths):
            raise ValueError(name)
    own = {name: arrays[name] for name in forms}
    if geometry == "segm":
        return _masks(arrays["codes"], **own)
    if geometry == "point":
        _require_finite(np.nan_to_num(own["centre"][:, 2], posinf=np.inf, neginf=-np.inf), own["centre"][:, :2])
        return Points(**own)
    _require_finite(*own.values())
    return Quadrilaterals(**own) if geometry == "obb" else next(iter(own.values()))


def _require_finite(*arrays: Array) -> None:
    if not all(map(limits.are_coordinates, arrays)):
        raise ValueError("coordinates")


def _masks(codes: Array, span: Array, size: Array) -> Masks:
    """They are measured anew, since pycocotools and the kernels trust their codes."""
    lies_in_codes = (span[:, 0] >= 0) & (span[:, 0] <= span[:, 1]) & (span[:, 1] <= codes.size)
    has_size = ((size > 0) & (size <= limits.IMAGE_SIDE)).all(axis=1) & (size.prod(axis=1) <= limits.MASK_PIXELS)
    if codes.dtype != np.uint8 or codes.ndim != 1 or not (lies_in_codes & has_size).all():
        raise ValueError("masks")
    area, box = loops.measure_masks(codes, span, size)
    if (area < 0).any():
        raise ValueError("masks")
    return Masks(codes, span, size, area, box)

"""What follows for a whole side from the formats that its objects have."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.readers.frameworks.hugging_face_labels import padding_warnings
from detecteval.formats.readers.frameworks.restated import TURNED_KEY, Restated
from detecteval.geometry.base import Geometry


def layout_of_side(items: Sequence[Mapping[str, Any]], name: str, usual: str, option: str, stated: str | None) -> str:
    """That of its objects, or else the `usual` one. `stated` is what the user gave as `option`, for this very side."""
    for index, item in enumerate(items):
        if isinstance(item, Restated) and stated not in (None, item.own_format) and _has_rows(item):
            remedy = "Leave it out."
            if option == "box_format":
                remedy = f"Leave it out; {spell('truth_box_format')} serves the truth alone."
            raise InputError(
                f"{name}[{index}] has its own format, {item.own_format}, which {spell(option, stated)} "
                f"contradicts. {remedy}"
            )
    if not any(isinstance(item, Restated) for item in items):
        return usual
    layouts = {item.layout if isinstance(item, Restated) else usual for item in items if _has_rows(item)}
    if len(layouts) > 1:
        raise InputError(
            f"{name}: its boxes are of several formats ({', '.join(sorted(layouts))}). Convert them to one."
        )
    return layouts.pop() if layouts else "xyxy"


def _has_rows(item: Mapping[str, Any]) -> bool:
    labels = item.get("labels")
    return labels is not None and 0 not in (labels.shape if hasattr(labels, "shape") else np.shape(labels))


def warnings_of_side(items: Sequence[Mapping[str, Any]], name: str, geometry: Geometry) -> Iterator[CodedWarning]:
    restated = [item for item in items if isinstance(item, Restated)]
    yield from dict.fromkeys(warning for item in restated for warning in item.warnings)
    yield from padding_warnings(restated)
    if geometry.is_plain_box and any(item.get(TURNED_KEY) is not None and _has_rows(item) for item in restated):
        yield warning_codes.TURNED_BOXES.saying(
            f"The boxes of {name} are turned, but are scored by the upright boxes around them."
        )

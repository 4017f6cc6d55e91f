"""faster-coco-eval's `lvis_style`: an image judges only the classes that were checked in it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.compat.dataset import categories_of, images_of
from detecteval.data.problems import InputError

EXCUSED_AREA = -np.inf  # outside every size range, so the result is ignored unless it matches
FREQUENCIES = ("r", "c", "f")


class Federation:
    """Both questions take the ids of an image and a class."""

    def __init__(self, truth: Any, present: Iterable[tuple[Any, Any]]) -> None:
        self._images = images_of(truth)
        self._present = set(present)

    def is_checked(self, image: Any, label: Any) -> bool:
        return (image, label) in self._present or label in self._images[image].get("neg_category_ids", ())

    def is_partial(self, image: Any, label: Any) -> bool:
        return label in self._images[image].get("not_exhaustive_category_ids", ())


def frequencies_of(truth: Any, params: Any) -> list[str]:
    """Of each evaluated class."""
    if not params.useCats:
        raise InputError("lvis_style judges each category by itself. Set params.useCats to 1.")
    stated: dict[Any, Any] = {category["id"]: category.get("frequency") for category in categories_of(truth)}
    for label in params.catIds:
        if stated.get(label) not in FREQUENCIES:
            raise InputError(f"Category {label} has no frequency r, c or f. Give lvis_style only with LVIS's truth.")
    return [stated[label] for label in params.catIds]

"""The options that say how to read the two sides."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from detecteval.data.problems import InputError
from detecteval.geometry.layouts import LAYOUTS
from detecteval.options.values import choice, whole_number

FORMATS = ("coco", "yolo", "darknet", "text", "voc", "imagenet", "cvat", "labelme", "table", "openimages")


@dataclass(frozen=True, kw_only=True)
class Reading:
    truth_format: str | None = None
    pred_format: str | None = None
    truth_columns: Any = None
    pred_columns: Any = None
    box_format: str | None = None
    names: Any = None
    images: Any = None
    split: str | None = None
    class_offset: int = 0
    rename: Mapping[Any, Any] | None = None
    only_images: Any = None
    only_classes: Any = None
    skip_invalid: bool = False
    encoding: str | None = None
    groups: Any = None

    # What the scoring needs of the boxes.
    geometry: str = "bbox"
    federated: bool = False
    needs_pixels: bool = False
    uses_sizes: bool = True

    @classmethod
    def of(cls, given: Mapping[str, Any], **needs: Any) -> "Reading":
        """From a public function's arguments."""
        chosen = {
            field.name: given[field.name] for field in dataclasses.fields(cls) if given.get(field.name) is not None
        }
        for name, allowed in (("truth_format", FORMATS), ("pred_format", FORMATS), ("box_format", LAYOUTS)):
            if name in chosen:
                choice(name, chosen[name], allowed)
        if not isinstance(chosen.get("rename", {}), Mapping):
            raise InputError("rename must map the predictions' classes to the truth's, as in {'auto': 'car'}.")
        chosen["class_offset"] = whole_number("class_offset", chosen.get("class_offset", 0), least=None)
        return cls(**chosen, **needs)

    def side(self, *, scored: bool) -> "Side":
        form, columns = (self.pred_format, self.pred_columns) if scored else (self.truth_format, self.truth_columns)
        return Side(scored=scored, format=form, columns=columns, reading=self)

    def settings(self) -> dict[str, Any]:
        """Those that were given and shape the numbers."""
        given = {
            "truth_columns": self.truth_columns and ",".join(listed(self.truth_columns)),
            "pred_columns": self.pred_columns and ",".join(listed(self.pred_columns)),
            "box_format": self.box_format,
            "split": self.split,
            "class_offset": self.class_offset,
            "rename": self.rename and {str(old): str(new) for old, new in self.rename.items()},
            "skip_invalid": self.skip_invalid,
        }
        return {name: value for name, value in given.items() if value}


@dataclass(frozen=True, kw_only=True)
class Side:
    """What one reader needs to know."""

    scored: bool
    format: str | None
    columns: Any
    reading: Reading
    name: str = "the truth"  # for messages, where there is no path
    offset: int = 0  # to add to class numbers before they are named
    pose: int = 0  # how many numbers of keypoints follow a box in the truth's text files

    @property
    def seeks_images(self) -> bool:
        """Whether image files beside the annotations may tell which images there are."""
        return not self.scored and self.reading.images is None

    @property
    def flag(self) -> str:
        return "--pred" if self.scored else "--truth"


def listed(value: Any) -> list[str]:
    """Items given as a list, or as text with commas between them."""
    items = value.split(",") if isinstance(value, str) else value if hasattr(value, "__iter__") else [value]
    return [str(item).strip() for item in items]

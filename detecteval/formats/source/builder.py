"""Collecting a side object by object, for the formats that are trees: VOC, CVAT and LabelMe."""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.keys import Key, last_part, stem_of, to_name
from detecteval.data.problems import CodedWarning, counted, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import number_of, to_flag
from detecteval.formats.source.mixed_shapes import with_some_shapes
from detecteval.formats.source.outlines import pairs_of, warnings_of_turned
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.geometry.registry import geometry_named

_FLAG_OF_NAME = {
    "iscrowd": "crowd",
    "crowd": "crowd",
    "isgroupof": "crowd",
    "difficult": "difficult",
    "ignore": "difficult",
}


def _flags_among(details: Mapping[str, object]) -> dict[str, object]:
    """`difficult` and `crowd`, from attributes that people name as they like."""
    flags = {"difficult": details.get("difficult"), "crowd": details.get("iscrowd")}
    for name, value in details.items():
        flag = _FLAG_OF_NAME.get(re.sub(r"[\s_-]", "", name.lower()))
        with contextlib.suppress(ValueError):  # under these names, it may be no flag at all
            if flag and to_flag(value):
                flags[flag] = True
    return flags


class SourceBuilder:
    """Takes values as the file spells them. Those that cannot be read become the Source's faults."""

    def __init__(self, origin: str, format_name: str, side: Side) -> None:
        self.warnings: list[CodedWarning] = []
        self.geometry = geometry_named(side.reading.geometry)
        self.turned = 0  # how many rotated boxes were added as the upright ones around them
        self._origin = origin
        self._side = side
        self._format = format_name
        self._classes: dict[str | None, int] = {}
        self._skipped: Counter[str] = Counter()
        # Per image:
        self._images: list[Key] = []
        self._aliases: list[Key] = []
        self._sizes: list[tuple[float, float]] = []
        # Per object:
        self._image: list[int] = []
        self._label: list[int] = []
        self._box: list[list[float]] = []
        self._score: list[float] = []
        self._difficult: list[bool] = []
        self._crowd: list[bool] = []
        self._details: list[Mapping[str, object]] = []
        self._places: list[str] = []
        self._numbers: list[int] = []
        self._faults: dict[int, str] = {}
        self._shapes: dict[int, list[float]] = {}  # of the objects that are more than their boxes

    def start_image(self, name: str, width: object, height: object, stated_path: object = None) -> None:
        """`name` comes from the annotation's own file name, and `stated_path` from inside it, where it may be stale."""
        name = to_name(name) or ""
        stated = last_part(to_name(stated_path) or "")
        stated_stem = stem_of(stated)
        if stated and stated_stem == name.rpartition("/")[2]:
            name += stated.removeprefix(stated_stem)  # the image's suffix
        self._images.append(Key(None, name))
        self._aliases.append(Key(None, stated or name))
        self._sizes.append((number_of(width), number_of(height)))

    def declare_class(self, name: object) -> int:
        return self._classes.setdefault(to_name(name), len(self._classes))

    def skip(self, kind: str) -> None:
        """Counts a shape that is no object, such as a point or a line."""
        self._skipped[kind] += 1

    def add(
        self,
        place: str,
        number: int,
        name: object,
        corners: Sequence[object],
        score: object,
        details: Mapping[str, object],
    ) -> None:
        """One object of the latest image, with its `number` in its file. `details` are its flags and attributes."""
        flags = _flags_among(details)
        if self._side.wanted_attributes:
            self._details.append(details)
        row = len(self._places)
        box = [number_of(value) for value in corners]
        if any(map(math.isnan, box)):
            self._faults[row] = f"the corners are {quoted(list(corners))}. Give four numbers."
        self._difficult.append(self._flag(flags["difficult"], row))
        self._crowd.append(self._flag(flags["crowd"], row))
        if to_name(name) is None:
            self._faults[row] = "the class name is missing. Add it."
        self._image.append(len(self._images) - 1)
        self._label.append(-1 if row in self._faults else self.declare_class(name))
        self._box.append(box)
        self._score.append(number_of(score))
        self._places.append(place)
        self._numbers.append(number)

    def set_corners(self, points: Sequence[Any]) -> None:
        """Makes the latest object the quadrilateral with these x, y pairs. Only if the geometry takes corners."""
        pairs = pairs_of(points)
        if len(pairs) > 4 and pairs[0] == pairs[-1]:  # a closed outline
            pairs.pop()
        if len(pairs) == 4:
            self._shapes[len(self._places) - 1] = [number for pair in pairs for number in pair]
        else:
            self.refuse_as_oriented(f"the outline has {counted(len(pairs), 'corner')}")

    def refuse_as_oriented(self, cause: str) -> None:
        """Makes a fault of the latest object."""
        self._faults.setdefault(
            len(self._places) - 1,
            f"{cause}, so it is no oriented box. Give the four corners of one, or leave out {spell('iou_type')} "
            "to compare the upright boxes around the shapes.",
        )

    def set_point(self, x: float, y: float, radius: float = math.nan) -> None:
        """Makes the latest object a point in the plane. Only if the geometry takes points."""
        self._shapes[len(self._places) - 1] = [x, y, math.nan, radius]

    def _flag(self, value: object, row: int) -> bool:
        try:
            return to_flag(value)
        except ValueError as error:
            self._faults[row] = f"a flag is {error}. Give 0 or 1."
            return False

    def build(self, *, lists_images: bool) -> Source:
        score = np.array(self._score, np.float64)
        turned = self.turned if self.geometry.is_plain_box else 0
        source = Source(
            origin=self._origin,
            format=self._format,
            images=self._images,
            aliases=self._aliases,
            lists_images=lists_images,
            sizes=np.array(self._sizes).reshape(-1, 2),
            classes=[Key(None, name) for name in self._classes if name is not None],
            image=np.array(self._image, np.int32),
            label=np.array(self._label, np.int32),
            box=np.array(self._box, np.float64).reshape(-1, 4),
            layout="xyxy",
            score=None if np.isnan(score).all() else score,
            difficult=np.array(self._difficult, bool),
            crowd=np.array(self._crowd, bool),
            attributes=self._side.attributes_of(self._details, self._origin),
            ids=np.array(self._numbers, np.int64),
            place=self._places.__getitem__,
            faults=self._faults,
            warnings=self.warnings + self._warnings_of_skipped() + warnings_of_turned(turned, self._origin),
        )
        return with_some_shapes(source, self._shapes, self._side)

    def _warnings_of_skipped(self) -> list[CodedWarning]:
        if not self._skipped:
            return []
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self._skipped.items())
        wanted = "points, boxes nor polygons" if self.geometry.takes_points else "boxes nor polygons"
        message = (
            f"{counted(self._skipped.total(), 'shape')} of {self._origin} left out, being neither {wanted} "
            f"({kinds}). Convert them if they are objects."
        )
        return [warning_codes.SHAPES_SKIPPED.saying(message)]

"""Collecting a side object by object, for the formats that are trees: VOC, CVAT and LabelMe."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.keys import Key, stem_of, to_name
from detecteval.data.problems import CodedWarning, counted, quoted
from detecteval.formats.files.numbers import number_of, to_flag
from detecteval.formats.source.source import Source


def corners_of(points: Sequence[Any]) -> list[float]:
    """The box around x, y pairs; NaN where they are not such."""
    try:
        array = np.array([[number_of(x), number_of(y)] for x, y in points])
        return [*array.min(axis=0).tolist(), *array.max(axis=0).tolist()]
    except (TypeError, ValueError):
        return [math.nan] * 4


class SourceBuilder:
    def __init__(self, origin: str, form: str) -> None:
        self._origin, self._format = origin, form
        self._names: list[tuple[str, str]] = []
        self._sizes: list[tuple[float, float]] = []
        self._classes: dict[str | None, int] = {}
        self._rows: list[tuple[float, ...]] = []
        self._places: list[str] = []
        self._faults: dict[int, str] = {}
        self._skipped: Counter[str] = Counter()
        self.warnings: list[CodedWarning] = []

    def start_image(self, name: str, width: Any, height: Any, stated: Any = None) -> None:
        """`name` comes from the annotation's own file name, and `stated` from inside it, where it is often stale."""
        name, stated = to_name(name) or "", (to_name(stated) or "").replace("\\", "/").rpartition("/")[2]
        if stated and stem_of(stated) == name.rpartition("/")[2]:
            name += stated.removeprefix(stem_of(stated))
        self._names.append((name, stated or name))
        self._sizes.append((number_of(width), number_of(height)))

    def declare_class(self, name: Any) -> int:
        return self._classes.setdefault(to_name(name), len(self._classes))

    def skip(self, kind: str) -> None:
        self._skipped[kind] += 1

    def add(
        self, place: str, name: Any, corners: Sequence[Any], score: Any = None, difficult: Any = None, crowd: Any = None
    ) -> None:
        """One object of the latest image."""
        row, box, flags = len(self._rows), [number_of(value) for value in corners], [False, False]
        if any(map(math.isnan, box)):
            self._faults[row] = f"the corners are {quoted(list(corners))}. Give four numbers."
        try:
            flags = [to_flag(difficult), to_flag(crowd)]
        except ValueError as error:
            self._faults[row] = f"a flag is {error}. Give 0 or 1."
        if to_name(name) is None:
            self._faults[row] = "the class name is missing. Add it."
        label = -1 if row in self._faults else self.declare_class(name)
        self._rows.append((len(self._names) - 1, label, *box, number_of(score), *flags))
        self._places.append(place)

    def build(self, *, lists_images: bool) -> Source:
        table = np.array(self._rows, np.float64).reshape(-1, 9)
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self._skipped.items())
        message = (
            f"{counted(self._skipped.total(), 'shape')} of {self._origin} left out, being neither boxes nor polygons "
            f"({kinds}). Convert them if they are objects."
        )
        return Source(
            origin=self._origin,
            format=self._format,
            images=[Key(None, name) for name, _ in self._names],
            aliases=[Key(None, stated) for _, stated in self._names],
            lists_images=lists_images,
            sizes=np.array(self._sizes).reshape(-1, 2),
            classes=[Key(None, name) for name in self._classes if name is not None],
            image=table[:, 0].astype(np.int32),
            label=table[:, 1].astype(np.int32),
            box=table[:, 2:6].copy(),
            layout="xyxy",
            score=None if np.isnan(table[:, 6]).all() else table[:, 6].copy(),
            difficult=table[:, 7] > 0,
            crowd=table[:, 8] > 0,
            place=self._places.__getitem__,
            faults=self._faults,
            warnings=self.warnings + [warning_codes.SHAPES_SKIPPED.saying(message)] * bool(self._skipped),
        )

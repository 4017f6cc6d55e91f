"""The values of the option `strata`."""

import itertools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.options.values import refusal, text

AREA = "area"
_COCO_SIZES = (32.0**2, 96.0**2)


class StrataColumn(NamedTuple):
    """An attribute of the objects. With `edges`, its numbers fall into ranges."""

    name: str
    edges: tuple[float, ...] = ()

    @classmethod
    def parse(cls, given: str) -> "StrataColumn":
        name, colon, edges = (part.strip() for part in given.rpartition(":"))
        if not colon or (edges and edges[0] not in "+-.0123456789"):  # a name may hold a colon
            name, edges = given.strip(), ""
        try:
            numbers = sorted({float(edge) for edge in edges.split(",")}) if edges else []
        except ValueError:
            numbers = [math.nan]
        if not name or not all(map(math.isfinite, numbers)):
            raise refusal("strata", given, "an attribute and perhaps its edges, such as occluded or area:1024,9216")
        if name.lower() == AREA:
            return cls(AREA, tuple(numbers) or _COCO_SIZES)
        return cls(name, tuple(numbers))

    def __str__(self) -> str:
        return f"{self.name}:{','.join(self._edge_texts())}" if self.edges else self.name

    def ranges(self) -> list[str]:
        """The names of the ranges, rising. Each includes its lower edge."""
        edges = self._edge_texts()
        if not edges:
            return []
        return [f"<{edges[0]}", *(f"{low}-{high}" for low, high in itertools.pairwise(edges)), f">={edges[-1]}"]

    def _edge_texts(self) -> list[str]:
        return [repr(edge).removesuffix(".0") for edge in self.edges]


def checked_strata(option: str, value: Any) -> tuple[StrataColumn, ...]:
    given = value if isinstance(value, list | tuple) else [value]
    columns = tuple(StrataColumn.parse(text(option, item)) for item in given)
    names = [column.name for column in columns]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{spell(option)} names {name!r} twice. Give it once, with all its edges.")
    return columns


def read_from_files(columns: Iterable[StrataColumn]) -> list[StrataColumn]:
    """All but the area, which every object has."""
    return [column for column in columns if column.name != AREA]

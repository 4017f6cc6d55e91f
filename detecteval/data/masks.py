"""Masks as columns."""

from dataclasses import dataclass
from typing import Any

from detecteval.data.arrays import Array, Floats, Integers, ReadOnlyArrays


@dataclass(frozen=True, eq=False, repr=False)
class Masks(ReadOnlyArrays):
    """In COCO's compressed run-length code, already checked."""

    code: Array  # of bytes objects
    size: Integers  # height and width
    area: Floats
    box: Floats  # tight; x, y, width, height

    def __getitem__(self, rows: Any) -> "Masks":
        return Masks(self.code[rows], self.size[rows], self.area[rows], self.box[rows])

    def encoded(self, rows: Any) -> list[dict[str, Any]]:
        """As pycocotools takes them."""
        return [
            {"size": size, "counts": code} for size, code in zip(self.size[rows].tolist(), self.code[rows], strict=True)
        ]

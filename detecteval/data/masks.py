"""Masks as columns."""

from dataclasses import dataclass
from typing import Any

from detecteval.data.arrays import Bytes, Floats, Integers, ReadOnlyArrays


@dataclass(frozen=True, eq=False, repr=False)
class Masks(ReadOnlyArrays):
    """In COCO's compressed run-length code, already checked."""

    codes: Bytes  # shared with every selection of rows
    span: Integers  # where each row's code begins and ends
    size: Integers  # height and width
    area: Floats
    box: Floats  # tight; x, y, width, height

    def __getitem__(self, rows: Any) -> "Masks":
        return Masks(self.codes, self.span[rows], self.size[rows], self.area[rows], self.box[rows])

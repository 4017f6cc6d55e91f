"""The masks or keypoints that the scanner found."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from detecteval.data.arrays import spans_of
from detecteval.kernels.scan import ShapeScan


@dataclass(frozen=True, eq=False, repr=False)
class ScannedShapes:
    """Iterates as the records' values would. Readers that know it take the columns, and only the `others` singly."""

    columns: ShapeScan
    are_keypoints: bool

    def others(self) -> Iterator[tuple[int, Any]]:
        """The rows that the scanner left as text, and their values."""
        rows = np.flatnonzero((self.columns.lists == 0) & (self.columns.size[:, 0] == 0))
        return zip(rows.tolist(), parsed_texts(self.columns.texts), strict=True)

    def __iter__(self) -> Iterator[Any]:
        scan, others = self.columns, parsed_texts(self.columns.texts)
        lists = (scan.numbers[begin:end].tolist() for begin, end in spans_of(scan.list_length))
        for count, size, (begin, end) in zip(scan.lists, scan.size.tolist(), spans_of(scan.code_length), strict=True):
            if count:
                yield next(lists) if self.are_keypoints else [next(lists) for _ in range(count)]
            else:
                yield {"size": size, "counts": scan.codes[begin:end].tobytes().decode()} if size[0] else next(others)


def parsed_texts(texts: bytes) -> Iterator[Any]:
    """A megabyte at a time, since parsed JSON takes many times the room of its text."""
    start = 0
    while start < len(texts):
        end = texts.index(b"\0", min(start + 2**20, len(texts) - 1))
        yield from json.loads(b"[" + texts[start:end].replace(b"\0", b",") + b"]")
        start = end + 1

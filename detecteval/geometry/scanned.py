"""The shapes that the scanner read from a COCO file."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, spans_of
from detecteval.kernels.scan import ShapeScan

_KEY_OF_MASKS = "segmentation"  # under any other key, the scanner decodes flat lists
_TEXT_AT_ONCE = 2**20


class ScannedShapes:
    """Iterates as the records' values would. A geometry that knows it takes `columns`, and the `undecoded` singly."""

    def __init__(self, columns: ShapeScan, record_key: str) -> None:
        self.columns = columns
        self._has_flat_lists = record_key != _KEY_OF_MASKS

    def undecoded(self) -> Iterator[tuple[int, Any]]:
        """The rows that the scanner left as text, and their values."""
        scan = self.columns
        rows = np.flatnonzero((scan.lists == 0) & (scan.size[:, 0] == 0))
        return zip(rows.tolist(), parsed_texts(scan.texts), strict=True)

    def as_rows(self) -> Floats | None:
        """If every record has a flat list, and all of one length."""
        lengths = self.columns.list_length
        if not self._has_flat_lists or self.columns.texts or not lengths.size or lengths.min() < lengths.max():
            return None
        return self.columns.numbers.reshape(lengths.size, -1)

    def __iter__(self) -> Iterator[Any]:
        scan = self.columns
        texts = parsed_texts(scan.texts)
        lists = (scan.numbers[begin:end].tolist() for begin, end in spans_of(scan.list_length))
        code_spans = spans_of(scan.code_length)
        for list_count, size, (begin, end) in zip(scan.lists, scan.size.tolist(), code_spans, strict=True):
            if list_count and self._has_flat_lists:
                yield next(lists)
            elif list_count:
                yield [next(lists) for _ in range(list_count)]
            elif size[0]:
                yield {"size": size, "counts": scan.codes[begin:end].tobytes().decode()}
            else:
                yield next(texts)


def parsed_texts(texts: bytes) -> Iterator[Any]:
    """JSON texts that each end in a zero byte. They are parsed in pieces, since objects take many times the room."""
    start = 0
    while start < len(texts):
        end = texts.index(b"\0", min(start + _TEXT_AT_ONCE, len(texts) - 1))
        items = texts[start:end].replace(b"\0", b",")
        yield from json.loads(b"[" + items + b"]")
        start = end + 1

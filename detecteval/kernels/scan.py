"""The scanners: shortcuts through regular files. Where they decline, the general readers in `formats` decide."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from detecteval.kernels.engine import native, thread_count

if TYPE_CHECKING:  # a scan starts before NumPy is loaded
    from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers

BLOCK_SIZE = 256 * 1024
SCANNED = ["scanned"]
NO_ID, OTHER_ID = -1, -2
Request = tuple[Path, bool, str]  # the `source`, `scored` and `shape` of a call to `scan_coco`
_under_way: ContextVar[dict[Request, Any] | None] = ContextVar("under_way", default=None)


class ShapeScan(NamedTuple):
    """Each record's value under the key `shape`: lists of numbers, a run-length code or, failing those, JSON text."""

    lists: Indices  # per record: one flat list, or any number of polygons of three points or more
    code_length: Indices  # per record
    size: Indices  # per record: the height and width that go with its code, or zeros
    list_length: Indices
    numbers: Floats
    codes: Bytes
    texts: bytes  # each is followed by a zero byte


class CocoScan(NamedTuple):
    rest: bytes  # the JSON text with SCANNED in place of the records; still to be parsed, and so checked
    images: list[bytes]  # the JSON text of `image_id` or of `image_id,file_name`
    classes: list[bytes]
    image: Indices
    label: Indices
    box: Floats
    score: Floats
    area: Floats
    crowd: Flags
    difficult: Flags
    ids: Integers  # of annotations: a whole number that is not negative, NO_ID or OTHER_ID
    other_ids: bytes  # the JSON text of each OTHER_ID, followed by a comma
    shapes: ShapeScan


def scan_coco(
    source: Path | bytes, *, scored: bool, shape: str = "", as_text: bool = False, block_size: int = BLOCK_SIZE
) -> CocoScan | None:
    """The records of UTF-8 COCO JSON as columns, or None: no kernel, or not valid JSON of the regular shape."""
    module = native()
    if module is None:
        return None
    started = _claim_scan(source, scored, shape)
    if started is None:
        columns = _scanner(source, scored, shape, as_text, block_size).finish(thread_count())
    else:
        columns = started.finish(1)  # the other cores are already at it
        if scored:  # the predictions come last
            module.return_free_memory()
    if columns is None:
        return None
    *of_records, of_shapes = columns
    return CocoScan._make([*of_records, ShapeScan(*of_shapes)])


def _claim_scan(source: Path | bytes, scored: bool, shape: str) -> Any:
    """The scanner that `scanning_ahead` started for this request, or None. Each is handed out once."""
    under_way = _under_way.get()
    if not under_way or not isinstance(source, Path):
        return None
    return under_way.pop((source, scored, shape), None)


def _scanner(
    source: Path | bytes, scored: bool, shape: str, as_text: bool = False, block_size: int = BLOCK_SIZE
) -> Any:
    module = native()
    assert module is not None
    quoted_key = f'"{shape}"' if shape else ""
    return module.CocoScanner(source, scored, quoted_key, as_text, block_size)


@contextlib.contextmanager
def scanning_ahead(requests: Sequence[Request]) -> Iterator[None]:
    """Starts on these files, in order, on all cores but one. `scan_coco` joins in when it is asked for one of them."""
    spare = thread_count() - 1
    is_nested = _under_way.get() is not None
    module = native()
    if not requests or not spare or module is None or is_nested:
        yield
        return
    under_way = {request: _scanner(*request) for request in requests}
    ahead = module.ScanAhead(tuple(under_way.values()), spare)
    token = _under_way.set(under_way)
    try:
        yield
    finally:
        _under_way.reset(token)
        ahead.stop()


def scan_table(
    text: bytes, separator: str, kinds: str, *, block_size: int = BLOCK_SIZE
) -> tuple[Integers, list[Any]] | None:
    """Where each row of UTF-8 text starts, and its columns; or None: no kernel, or not regular rows.

    `kinds` has a letter per column: n gives an array of numbers, t the distinct texts and each row's code, - nothing.
    """
    module = native()
    if module is None:
        return None
    scanned = module.scan_table(text, separator, kinds, thread_count(), block_size)
    if not scanned:
        return None
    row_starts, raw_columns = scanned
    columns = []
    for kind, column in zip(kinds, raw_columns, strict=True):
        if kind == "t":
            texts, codes = column
            columns.append(([value.decode() for value in texts], codes))
        else:
            columns.append(column)
    return row_starts, columns

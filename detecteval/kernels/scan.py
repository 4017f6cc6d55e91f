"""The scanners: shortcuts through regular files. Where they decline, the general readers in `formats` decide."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from detecteval.kernels.engine import native, thread_count

if TYPE_CHECKING:  # a scan starts before NumPy is loaded
    from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers

BLOCK_SIZE = 256 * 1024
SCANNED = ["scanned"]
Request = tuple[Path, bool, str]  # the `source`, `scored` and `shape` of a call to `scan_coco`
_under_way: ContextVar[dict[Request, Any] | None] = ContextVar("under_way", default=None)


class ShapeScan(NamedTuple):
    """Each record's value under the key `shape`: lists of numbers, a run-length code or, failing those, JSON text."""

    lists: Indices  # per record: one of keypoints, or any number of polygons of three points or more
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
    shapes: ShapeScan


def scan_coco(
    source: Path | bytes, *, scored: bool, shape: str = "", as_text: bool = False, block_size: int = BLOCK_SIZE
) -> CocoScan | None:
    """The records of UTF-8 COCO JSON as columns, or None: no kernel, or not valid JSON of the regular shape."""
    if native() is None:
        return None
    under_way = _under_way.get()
    if under_way and isinstance(source, Path) and (started := under_way.pop((source, scored, shape), None)):
        columns = started.finish(1)
    else:
        columns = _scanner(source, scored, shape, as_text, block_size).finish(thread_count())
    return None if columns is None else CocoScan._make([*columns[:-1], ShapeScan(*columns[-1])])


def _scanner(
    source: Path | bytes, scored: bool, shape: str, as_text: bool = False, block_size: int = BLOCK_SIZE
) -> Any:
    module = native()
    assert module is not None
    return module.CocoScanner(source, scored, shape and f'"{shape}"', as_text, block_size)


@contextlib.contextmanager
def scanning_ahead(requests: Sequence[Request]) -> Iterator[None]:
    """Starts on these files, in order, on all cores but one. `scan_coco` joins in when it is asked for one of them."""
    spare = thread_count() - 1
    if not requests or not spare or native() is None or _under_way.get() is not None:
        yield
        return
    under_way = {request: _scanner(*request) for request in requests}
    scanners = list(under_way.values())

    def work() -> None:
        for scanner in scanners:
            with contextlib.suppress(MemoryError):  # the scan then declines, and the reader meets the shortage itself
                scanner.work_in_background(spare)

    thread, token = threading.Thread(target=work), _under_way.set(under_way)
    try:
        with contextlib.suppress(RuntimeError):  # no thread can be had, so `scan_coco` does it all
            thread.start()
        yield
    finally:
        _under_way.reset(token)
        for scanner in scanners:
            scanner.abandon()
        if thread.is_alive():
            thread.join()


def scan_table(
    text: bytes, separator: str, kinds: str, *, start: int = 0, block_size: int = BLOCK_SIZE
) -> tuple[Integers, list[Any]] | None:
    """Where each row of UTF-8 text starts, and its columns; or None: no kernel, or not regular rows.

    `kinds` has a letter per column: n gives an array of numbers, t the distinct texts and each row's code, - nothing.
    """
    module = native()
    found = module and module.scan_table(text, start, separator, kinds, thread_count(), block_size)
    if not found:
        return None
    columns = [
        ([value.decode() for value in column[0]], column[1]) if kind == "t" else column
        for kind, column in zip(kinds, found[1], strict=True)
    ]
    return found[0], columns

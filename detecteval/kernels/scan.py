"""The scanners: shortcuts through regular files. Where they decline, the general readers in `formats` decide."""

from pathlib import Path
from typing import Any, NamedTuple

from detecteval.data.arrays import Flags, Floats, Indices, Integers
from detecteval.kernels.engine import native, thread_count

BLOCK_SIZE = 256 * 1024
SCANNED = ["scanned"]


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
    shapes: bytes  # the JSON text of each record's `shape` key, followed by a zero byte


def scan_coco(source: Path | bytes, *, scored: bool, shape: str = "", block_size: int = BLOCK_SIZE) -> CocoScan | None:
    """The records of UTF-8 COCO JSON as columns, or None: no kernel, or not valid JSON of the regular shape."""
    module = native()
    if module is None:
        return None
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    columns = module.scan_coco(source, size, scored, shape and f'"{shape}"', thread_count(), block_size)
    return None if columns is None else CocoScan(*columns)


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

"""The scanners: shortcuts through regular files. Where they decline, the general readers in `formats` decide."""

from pathlib import Path
from typing import NamedTuple

from detecteval.data.arrays import Flags, Floats, Indices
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


def scan_coco(source: Path | bytes, *, scored: bool, block_size: int = BLOCK_SIZE) -> CocoScan | None:
    """The records of UTF-8 COCO JSON as columns, or None: no kernel, or not valid JSON of the regular shape."""
    module = native()
    if module is None:
        return None
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    columns = module.scan_coco(source, size, scored, thread_count(), block_size)
    return None if columns is None else CocoScan(*columns)

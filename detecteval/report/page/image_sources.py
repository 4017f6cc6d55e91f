"""Where the page finds each image: as a reduced copy within it, or as a file beside it."""

import base64
import io
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from detecteval.data.progress import announce

PAGE_BYTES = 18_000_000  # as an attachment, it is then under the 25 MB that mail commonly allows
_FEW_IMAGES = 100
_SIDE_OF_FEW = 1280
_SIDE_OF_MANY = 800
_JPEG_QUALITY = 70
_BATCH = 16
_BYTES_AROUND_A_COPY = 200  # at most, of the element that holds it
_BROWSERS_SHOW = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".avif")


class Embedded(NamedTuple):
    image: int  # its place in the page
    size: tuple[int, int]  # of the original
    jpeg: str  # in base64


def links_to(files: Sequence[str | None], folder: Path) -> list[str | None]:
    """Relative to the page's folder, so that both can be moved together."""
    start = os.path.realpath(folder)
    ways: dict[str, str | None] = {}  # by the folder of a file
    links = []
    for file in files:
        parent, name = os.path.split(file or "")
        if parent not in ways:
            ways[parent] = _way_to(parent, start)
        is_linked = ways[parent] is not None and name.lower().endswith(_BROWSERS_SHOW)
        links.append(f"{ways[parent]}/{quote(os.fsencode(name))}" if is_linked else None)
    return links


def _way_to(folder: str, start: str) -> str | None:
    try:
        way = Path(os.path.relpath(os.path.realpath(folder), start))
    except ValueError:  # on another drive
        return None
    return quote(os.fsencode(way.as_posix()))


def embedded_copies(files: Sequence[str | None], room: int) -> list[Embedded]:
    """Of the first files, as many as take at most `room` bytes in the page."""
    present = [(image, file) for image, file in enumerate(files) if file]
    side = _SIDE_OF_FEW if len(present) <= _FEW_IMAGES else _SIDE_OF_MANY
    copies: list[Embedded] = []
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for start in range(0, len(present), _BATCH):
            announce(f"Embedding image {start + 1:,}")
            batch = present[start : start + _BATCH]
            for copy in filter(None, pool.map(lambda entry: _copy(entry[0], entry[1], side), batch)):
                room -= len(copy.jpeg) + _BYTES_AROUND_A_COPY
                if room < 0:
                    return copies
                copies.append(copy)
    return copies


def _copy(image: int, file: str, side: int) -> Embedded | None:
    """The copy has none of the file's metadata."""
    from detecteval.report.pictures import open_picture

    picture = open_picture(file, side)
    if picture is None:
        return None
    jpeg = io.BytesIO()
    picture.pixels.info.clear()
    picture.pixels.save(jpeg, "JPEG", quality=_JPEG_QUALITY, optimize=True)
    return Embedded(image, picture.size, base64.b64encode(jpeg.getvalue()).decode())

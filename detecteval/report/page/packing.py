"""The page's data as text: JSON whose arrays are bytes beside it. `script/unpack.js` reads it."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array

_ALIGNMENT = 8  # a typed array must begin at a multiple of its items' size
_FASTEST = 1


@dataclass
class Noisy:
    """An array that is not worth the time to compress."""

    values: Array


class Packed(NamedTuple):
    """Each part in base64."""

    document: str
    deflated: str
    plain: str


def pack(content: object) -> Packed:
    buffers = {"deflated": bytearray(), "plain": bytearray()}

    def reference(given: Array | Noisy) -> dict[str, list[str | int]]:
        part, values = ("plain", given.values) if isinstance(given, Noisy) else ("deflated", given)
        values = _as_browsers_have_it(values)
        buffer = buffers[part]
        start = len(buffer)
        buffer += values.tobytes() + bytes(-values.nbytes % _ALIGNMENT)
        return {"$": [values.dtype.str[1:], part, start, values.size]}

    text = json.dumps(content, default=reference, separators=(",", ":"), allow_nan=False)
    return Packed(
        document=_as_text(zlib.compress(text.encode(), _FASTEST)),
        deflated=_as_text(zlib.compress(buffers["deflated"], _FASTEST)),
        plain=_as_text(buffers["plain"]),
    )


def single_precision(values: Array) -> Array:
    """Enough to draw with."""
    largest = np.finfo(np.float32).max
    return np.asarray(values.clip(-largest, largest), "<f4")


def _as_browsers_have_it(values: Array) -> Array:
    if values.dtype.kind == "f":
        return values.astype(values.dtype.newbyteorder("<"), copy=False)
    return values.astype("i1" if values.dtype.itemsize == 1 else "<i4", copy=False)


def _as_text(content: bytes | bytearray) -> str:
    return base64.b64encode(content).decode()

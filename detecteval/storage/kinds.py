"""The kinds of value in a saved file. Each writes itself as JSON and arrays, and checks itself when it is read.

The kernels trust their indices, so every column says how long it is and what its values count among.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Array

_ALIGNMENT = 8
_NUMBERS = ("|b1", "|i1", "|u1", "<i4", "<i8", "<f8")


class Damaged(ValueError):
    """What was read cannot have been written so."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Damaged(what)


class Writer:
    """Lays arrays end to end."""

    def __init__(self) -> None:
        self.pieces: list[bytes | memoryview] = []
        self._length = 0

    def add(self, array: Array) -> list[Any]:
        dtype = array.dtype.newbyteorder("<")
        entry = [dtype.str, list(array.shape), self._length]
        content = np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data
        padding = bytes(-len(content) % _ALIGNMENT)
        self.pieces += [content, padding]
        self._length += len(content) + len(padding)
        return entry


class Reader:
    """The arrays, and the lengths that are known so far, by name."""

    def __init__(self, content: bytes, lengths: Mapping[str, int] | None = None) -> None:
        self._content = content
        self.lengths = dict(lengths or {})

    def array(self, entry: Any) -> Array:
        dtype, shape, start = entry
        require(dtype in _NUMBERS, "an array is of no known type")
        require(all(type(side) is int and side >= 0 for side in (*shape, start)), "an array has no place")
        count = math.prod(shape)
        require(start + count * np.dtype(dtype).itemsize <= len(self._content), "an array is cut short")
        require(start % _ALIGNMENT == 0 and max(shape, default=0) < 2**31, "an array has no place")
        array: Array = np.frombuffer(self._content, dtype, count, start).reshape(shape)
        require(dtype != "|b1" or array.view(np.uint8).max(initial=0) <= 1, "a flag is neither set nor clear")
        return array

    def measure(self, name: str | int | None, length: int) -> None:
        """The first length of a name sets it. A number is a fixed length, and None is any."""
        wanted = self.lengths.setdefault(name, length) if isinstance(name, str) else name
        require(wanted in (length, None), f"the {name} are not equally many throughout")

    def apart(self, names: Iterable[str]) -> "Reader":
        """For a part in which these lengths are its own, as are all that it is the first to set."""
        return Reader(self._content, {name: own for name, own in self.lengths.items() if name not in names})


class Kind:
    def written(self, value: Any, writer: Writer) -> Any:
        raise NotImplementedError

    def read(self, entry: Any, reader: Reader) -> Any:
        raise NotImplementedError


class Plain(Kind):
    """What JSON holds as it is."""

    def __init__(self, *types: type) -> None:
        self._types = types

    def written(self, value: Any, writer: Writer) -> Any:
        return value

    def read(self, entry: Any, reader: Reader) -> Any:
        require(type(entry) in self._types, "a value is of the wrong type")
        return entry


TEXT = Plain(str)
FLAG = Plain(bool)
WHOLE = Plain(int)
NUMBER = Plain(int, float)
ID = Plain(int, str, type(None))
JSON = Plain(dict)


class Maybe(Kind):
    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    def written(self, value: Any, writer: Writer) -> Any:
        return None if value is None else self._kind.written(value, writer)

    def read(self, entry: Any, reader: Reader) -> Any:
        return None if entry is None else self._kind.read(entry, reader)


class Several(Kind):
    def __init__(self, kind: Kind, length: str | int | None = None, container: type = tuple) -> None:
        self._kind = kind
        self._length = length
        self._container = container

    def written(self, value: Any, writer: Writer) -> Any:
        return [self._kind.written(item, writer) for item in value]

    def read(self, entry: Any, reader: Reader) -> Any:
        require(type(entry) is list, "a list is missing")
        reader.measure(self._length, len(entry))
        return self._container(self._kind.read(item, reader) for item in entry)


class Keyed(Kind):
    """A mapping, as pairs, since its keys need not be text."""

    def __init__(self, kind: Kind, key: Kind = TEXT) -> None:
        self._kind = kind
        self._key = key

    def written(self, value: Any, writer: Writer) -> Any:
        return [[self._key.written(key, writer), self._kind.written(item, writer)] for key, item in value.items()]

    def read(self, entry: Any, reader: Reader) -> Any:
        return {self._key.read(key, reader): self._kind.read(item, reader) for key, item in entry}


class Record(Kind):
    """The fields are read in order, from the attributes of their names; `parts` gives them where those differ."""

    def __init__(
        self, build: Callable[..., Any], parts: Callable[[Any], Mapping[str, Any]] | None = None, /, **fields: Kind
    ) -> None:
        self._build = build
        self._parts = parts or (lambda value: {name: getattr(value, name) for name in fields})
        self._fields = fields

    def written(self, value: Any, writer: Writer) -> Any:
        parts = self._parts(value)
        return {name: kind.written(parts[name], writer) for name, kind in self._fields.items()}

    def read(self, entry: Any, reader: Reader) -> Any:
        return self._build(**{name: kind.read(entry[name], reader) for name, kind in self._fields.items()})


class Apart(Kind):
    """One of several parts, each with its own lengths of these names."""

    def __init__(self, kind: Kind, *names: str) -> None:
        self._kind = kind
        self._names = names

    def written(self, value: Any, writer: Writer) -> Any:
        return self._kind.written(value, writer)

    def read(self, entry: Any, reader: Reader) -> Any:
        return self._kind.read(entry, reader.apart(self._names))


class Column(Kind):
    """An array of numbers. With `among`, they run from `least` to just under that length or number."""

    def __init__(
        self,
        dtype: type,
        *shape: str | int | None,
        among: str | int | None = None,
        least: int = 0,
        finite: bool = False,
    ) -> None:
        self._dtype: np.dtype[Any] = np.dtype(dtype)
        self._shape = shape
        self._among = among
        self._least = least
        self._finite = finite

    def written(self, value: Any, writer: Writer) -> Any:
        return writer.add(np.asarray(value, self._dtype))

    def read(self, entry: Any, reader: Reader) -> Any:
        array = reader.array(entry)
        require(array.dtype == self._dtype and array.ndim == len(self._shape), "an array has the wrong form")
        for name, length in zip(self._shape, array.shape, strict=True):
            reader.measure(name, length)
        require(not self._finite or limits.are_coordinates(array), "a number is NaN or infinite")
        if self._among is not None and array.size:
            count = reader.lengths[self._among] if isinstance(self._among, str) else self._among
            require(self._least <= array.min() and array.max() < count, f"a number lies beyond the {self._among}")
        return array


class Values(Kind):
    """An array of numbers, or of names and ids, which is stored as its distinct values and a code for each cell."""

    def __init__(self, *shape: str | int | None) -> None:
        self._shape = shape
        self._codes = Apart(
            Record(dict, dict, values=Several(ID, "values"), codes=Column(np.int32, *shape, among="values")), "values"
        )

    def written(self, value: Any, writer: Writer) -> Any:
        if value.dtype.kind not in "OU":
            return writer.add(value)
        code_of: dict[Any, int] = {}
        codes = [code_of.setdefault(cell, len(code_of)) for cell in value.ravel().tolist()]
        return self._codes.written({"values": code_of, "codes": np.reshape(codes, value.shape)}, writer)

    def read(self, entry: Any, reader: Reader) -> Any:
        if isinstance(entry, dict):
            coded = self._codes.read(entry, reader)
            array = np.array(coded["values"], object)[coded["codes"]]
        else:
            array = reader.array(entry)
        for name, length in zip(self._shape, array.shape, strict=True):
            reader.measure(name, length)
        return array

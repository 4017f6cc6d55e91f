"""Keeping predictions on disk between the first look at them and their matching, so that a file is read once.

A worker on another machine does not see the caller's shelf. It reads the file again, and refuses one that changed.
"""

import contextlib
import dataclasses
import functools
import hashlib
import os
import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array
from detecteval.data.problems import InputError
from detecteval.formats.loader import Loader
from detecteval.formats.source.source import Source
from detecteval.options.inputs import PredictionsInput


class Ticket(NamedTuple):
    """What it takes to get one input's rows back."""

    name: str  # serves in messages where there is no path
    fingerprint: bytes
    copy: Path | None


@contextlib.contextmanager
def new_shelf() -> Iterator[Path | None]:
    """A folder that only this user can reach; None where there is no room for one."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="detecteval-", ignore_cleanup_errors=True)
    except OSError:
        yield None
        return
    with folder as name:
        yield Path(name)


def put_aside(source: Source, given: PredictionsInput, name: str, shelf: Path | None) -> Ticket:
    """`source` was read from `given`. What is in memory already needs no copy."""
    is_path = isinstance(given, str | os.PathLike)
    return Ticket(name, _fingerprint(source), _copied(source, shelf) if shelf and is_path else None)


def _copied(source: Source, shelf: Path) -> Path | None:
    copy = shelf / uuid.uuid4().hex
    try:
        with copy.open("xb") as file:
            pickle.dump(source.portable(), file, pickle.HIGHEST_PROTOCOL)
    except OSError:  # another machine, or a full disk
        with contextlib.suppress(OSError):
            copy.unlink()
        return None
    return copy


def taken_back(loader: Loader, given: PredictionsInput, ticket: Ticket) -> Source:
    """The rows as they were at the first look."""
    if ticket.copy is None or not ticket.copy.exists():
        return _read_again(loader, given, ticket)
    with ticket.copy.open("rb") as file:
        source: Source = pickle.load(file)  # this run wrote it, in a folder of its own

    @functools.cache
    def exact_place() -> Callable[[int], str]:
        """A copy does not know its lines, so a message that names one has to look in the file."""
        try:
            return _read_again(loader, given, ticket).place
        except InputError:
            return source.place

    return dataclasses.replace(source, place=lambda row: exact_place()(row))


def _read_again(loader: Loader, given: PredictionsInput, ticket: Ticket) -> Source:
    if isinstance(given, str | os.PathLike) and Path(given).is_fifo():
        raise InputError(f"{given}: this is a pipe, and here it would have to be read twice. Save it to a file first.")
    source = loader.read(given, ticket.name)
    if _fingerprint(source) != ticket.fingerprint:
        raise InputError(f"{source.origin}: it changed while it was being evaluated. Run again once it is complete.")
    return source


def _fingerprint(source: Source) -> bytes:
    digest = hashlib.sha256(repr((list(source.images), list(source.classes), source.layout)).encode())
    for column in (source.image, source.label, source.box, source.score, source.sizes, *_arrays_of_shapes(source)):
        if column is not None:
            digest.update(np.ascontiguousarray(column).data)
    return digest.digest()


def _arrays_of_shapes(source: Source) -> list[Array]:
    if source.shapes is None:
        return []
    from detecteval.geometry.stored import arrays_of_gathered

    return arrays_of_gathered(source.shapes)

"""Writing a file whole or not at all. Streams, pipes and devices are written to, and never replaced."""

import contextlib
import errno
import os
import re
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from detecteval.data.problems import InputError

_DESCRIPTOR = r"(?:/dev|/proc/{process}(?:/task/\d+)?)/fd/(\d+)"
_STANDARD_STREAMS = (1, 2)
_REMEDIES = {
    errno.ENOSPC: "Free some space, or choose another place.",
    errno.ELOOP: "Mend the links, or choose another place.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
}


def json_bytes(document: object) -> bytes:
    import msgspec.json

    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def cannot_write(place: object, error: OSError) -> InputError:
    remedy = _REMEDIES.get(error.errno or 0, "Choose another place.")
    if sys.platform == "win32" and error.errno == errno.EACCES:  # an open file cannot be replaced there
        remedy = "Close any program that has it open, or choose another place."
    return InputError(f"{place}: cannot be written ({error.strerror}). {remedy}")


def status_of(path: Path) -> os.stat_result | None:
    """None if nothing is there yet. Refuses a path at which nothing can be, such as a loop of links."""
    try:
        return path.stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise cannot_write(path, error) from None


def real_place(path: Path) -> Path:
    """Where an output goes, for checks and writing alike. The system finds nothing at nope/../a, though a may exist."""
    return path if status_of(path) else Path(os.path.realpath(path))


def refuse_shared_places(outputs: Iterable[Path], others: Iterable[Path]) -> None:
    """All are files to be written. So no output may be one of `others`, or hold one, or lie under one."""
    taken = {Path(os.path.realpath(other)): other for other in others}
    for output in outputs:
        place = Path(os.path.realpath(output))
        for other_place, other in taken.items():
            if place.is_relative_to(other_place) or other_place.is_relative_to(place):
                raise InputError(f"Two outputs would go to {min(output, other)}. Give each its own place.")


def is_stream(path: Path) -> bool:
    """Whether writing to it adds to what is there."""
    status = status_of(path)
    return status is not None and (not stat.S_ISREG(status.st_mode) or _descriptor_of(path, status) is not None)


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file, then swap, so that a failure leaves what was there."""
    try:
        if is_stream(path):
            _add_to(path, content)
        else:
            _swap_in(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise cannot_write(path, error) from None


def _descriptor_of(path: Path, status: os.stat_result) -> int | None:
    """Ours that `path` means: by name, as /dev/stdout and /dev/fd/3 do, or as the file that a stream is sent to."""
    while True:  # the links end, since the path has a status
        path = Path(os.path.realpath(path.parent), path.name)
        if named := re.fullmatch(_DESCRIPTOR.format(process=os.getpid()), path.as_posix()):
            return int(named[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    for descriptor in _STANDARD_STREAMS:
        with contextlib.suppress(OSError):  # it is closed
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def _add_to(path: Path, content: bytes) -> None:
    """Through the descriptor, since opening its file anew would write at another position than the shell does."""
    descriptor = _descriptor_of(path, path.stat())
    with (
        contextlib.suppress(BrokenPipeError),  # the reader has seen enough
        path.open("wb") if descriptor is None else open(descriptor, "wb", closefd=False) as stream,
    ):
        stream.write(content)


def _swap_in(target: Path, content: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):  # a swap would not ask the file
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

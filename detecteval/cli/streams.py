"""Writing names in any script to a stream in any encoding, which its reader may have closed."""

import contextlib
import errno
import os
from typing import TextIO

from detecteval.data.problems import InputError

# A terminal that reports ASCII merely has no locale set, and shows UTF-8 all the same.
_SHOWS_UTF8 = ("ascii", "ansi_x3.4-1968", "utf-8")
_CLOSED = (errno.EPIPE, errno.EBADF, errno.ECONNRESET, errno.EINVAL)  # the last is how Windows says it
_LAST_STANDARD_DESCRIPTOR = 2


def fill_closed_descriptors() -> None:
    """After `>&-`, the next file to be opened would become the standard output."""
    with contextlib.suppress(OSError):
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _LAST_STANDARD_DESCRIPTOR:
            pass
        os.close(descriptor)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def write(stream: TextIO | None, text: str) -> None:
    """`| head` closes the pipe early, which is no error and must not change the exit status. A full disk is one."""
    if stream is None:
        return
    try:
        _write_encoded(stream, text)
        stream.flush()
    except OSError as error:
        # Python would try the rest again on its way out, and then exit with 120.
        with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
        if error.errno not in _CLOSED:
            raise InputError(
                f"the output cannot be written ({error.strerror}). Free some space, or send it elsewhere."
            ) from None


def _write_encoded(stream: TextIO, text: str) -> None:
    """What the encoding cannot hold goes out as UTF-8; only a terminal with a legacy code page gets escapes."""
    encoding = stream.encoding or "utf-8"
    if _can_encode(text, encoding):
        stream.write(text)
    elif stream.isatty() and encoding.lower() not in _SHOWS_UTF8:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
    else:
        stream.flush()
        stream.buffer.write(text.encode("utf-8", "surrogateescape"))


def _can_encode(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return False
    return True

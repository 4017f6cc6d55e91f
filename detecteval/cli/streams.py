"""Writing names in any script to a stream in any encoding."""

from typing import TextIO

# A terminal that reports ASCII merely has no locale set, and shows UTF-8 all the same.
_SHOWS_UTF8 = ("ascii", "ansi_x3.4-1968", "utf-8")


def write(stream: TextIO, text: str) -> None:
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

"""Writing names in any script to a stream in any encoding."""

from typing import TextIO


def write(stream: TextIO, text: str) -> None:
    """What the encoding cannot hold goes out as UTF-8; only a terminal with a legacy code page gets escapes."""
    encoding = stream.encoding or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        if stream.isatty() and encoding.lower() not in ("ascii", "ansi_x3.4-1968", "utf-8"):
            text = text.encode(encoding, "backslashreplace").decode(encoding)
        else:
            stream.flush()
            stream.buffer.write(text.encode("utf-8", "surrogateescape"))
            return
    stream.write(text)

"""From a path to bytes and to text: gzip, byte order marks and legacy encodings."""

import codecs
import re
import zlib
from pathlib import Path

from detecteval.data import limits, warning_codes
from detecteval.data.problems import CodedWarning, InputError

_GZIP = b"\x1f\x8b"
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def unreadable(path: object, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: no such file or folder. Check the path.")
    if isinstance(error, IsADirectoryError):
        return InputError(f"{path}: this is a folder. Give a file here.")
    return InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.")


def read_bytes(path: Path | str) -> bytes:
    """The file's content, unpacked if it is gzip."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123  (pathlib doubles the cost of small files)
            data = file.read()
    except OSError as error:
        raise unreadable(path, error) from None
    return _unpack(data, path) if data.startswith(_GZIP) else data


def _unpack(packed: bytes, path: object) -> bytes:
    room = limits.unpacked_room(len(packed))
    # Measure first, keeping nothing: a file that is refused must not fill the memory.
    for keep in (False, True):
        parts, size, rest = [], 0, memoryview(packed)
        stream = zlib.decompressobj(wbits=31)
        try:
            while rest:
                if stream.eof:
                    stream = zlib.decompressobj(wbits=31)
                piece = rest[: 2**14]
                part = stream.decompress(piece)
                rest = rest[len(piece) - len(stream.unused_data) :]
                size += len(part)
                if size > room:
                    raise InputError(
                        f"{path}: unpacks to over {limits.PACKING_RATIO} times its size, which is the limit. "
                        "If the file is sound, unpack it yourself."
                    )
                if keep:
                    parts.append(part)
        except zlib.error as error:
            raise InputError(f"{path}: the gzip data is damaged ({error}). Copy or pack the file again.") from None
        if not stream.eof:
            raise InputError(f"{path}: the gzip data is truncated at byte {len(packed):,}. Copy the file again.")
    return b"".join(parts)


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def first_text(path: Path) -> str:
    """Enough of a file's start to tell its format. Whatever is wrong with the file is left for its reader to say."""
    try:
        with path.open("rb") as file:
            start = file.read(8192)
        start = zlib.decompressobj(wbits=31).decompress(start, 8192) if start.startswith(_GZIP) else start
    except (OSError, zlib.error):
        return ""
    return start.decode(_unicode_form(start) or "utf-8", "replace").lstrip()


def _unicode_form(data: bytes) -> str | None:
    return next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)


def read_text(path: Path, encoding: str | None = None) -> tuple[str, list[CodedWarning]]:
    return decode(read_bytes(path), str(path), encoding)


def decode(data: bytes, origin: str, encoding: str | None = None) -> tuple[str, list[CodedWarning]]:
    """The text of a file. `encoding` serves where it is not Unicode; without, a guess is named in a warning."""
    marked = _unicode_form(data)
    try:
        return data.decode(marked or "utf-8"), []
    except UnicodeDecodeError as error:
        if marked or (error.reason == "unexpected end of data" and _is_clearly_utf8(data[: error.start])):
            raise InputError(
                f"{origin}, byte {error.start:,}: the {error.encoding} text is truncated or damaged. Save it again."
            ) from None
    chosen = encoding or _guess_legacy(data)
    try:
        text = data.decode(chosen)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{origin}: not text in UTF-8 or {chosen} ({error}). Save it as UTF-8, or give --encoding."
        ) from None
    if encoding:
        return text, []
    sample = re.search(r"\w*[^\x00-\x7f]\w*", text)
    message = (
        f"{origin} is not UTF-8 and was read as {chosen.upper()}, which gives {sample[0][:20] if sample else ''!r}. "
        "If that is garbled, give --encoding or save the file as UTF-8."
    )
    return text, [warning_codes.ENCODING_GUESSED.saying(message)]


def _is_clearly_utf8(valid: bytes) -> bool:
    """A letter or two of a legacy encoding can be valid UTF-8 by chance."""
    return len(valid) - len(valid.decode()) > 4


def _unmarked_utf16(data: bytes) -> str | None:
    start = data[:400]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 4 and min(even, odd) <= len(start) // 16:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _guess_legacy(data: bytes) -> str:
    """A few class names are too little text for a statistical detector, so the clear cases come first."""
    words = list(dict.fromkeys(re.findall(rb"[A-Za-z]*[\x80-\xff][\x40-\x7e\x80-\xff]*", data[:2_000_000])))[:2000]
    sample = b" ".join(words)
    if re.fullmatch(rb"(?:[\x00-\x7f]|[\xb0-\xc8][\xa1-\xfe])*", sample):  # the common Hangul syllables
        return "cp949"
    foreign = sum(byte > 127 for byte in sample)
    if not re.search(rb"[\x80-\xff]{3}", sample) and 2 * foreign <= len(re.findall(rb"[A-Za-z]", sample)) + 2:
        return "cp1252"
    if re.fullmatch(rb"(?:[\x00-\x7f]|[\xb0-\xd7][\xa1-\xfe])*", sample):  # the common Chinese characters
        return "gb18030"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=["cp949", "gb18030", "cp932", "big5", "cp1252", "cp1251"]).best()
    return best.encoding if best else "cp1252"

"""From a path to bytes and to text: gzip, Unicode and legacy encodings."""

import io
import json
import os
import re
import zlib
from pathlib import Path

from detecteval.data import limits, warning_codes
from detecteval.data.files_read import note_read
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.options.values import SAVED_HEAD, SAVED_SUFFIX

_GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
PARQUET_SUFFIXES = (".parquet", ".pq")
BINARY_TABLE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", *PARQUET_SUFFIXES)
TABLE_SUFFIXES = (".csv", ".tsv", *BINARY_TABLE_SUFFIXES)
_FIRST_NAME_AT = 30  # in a ZIP archive
_CHUNK_BYTES = 2**20
_START_BYTES = 8192
_SAMPLE_BYTES = 2_000_000
_CANDIDATES = ("cp1252", "cp949", "gb18030", "cp932", "big5", "utf-16-le", "utf-16-be")
_LONGEST_WORD = 20
_MULTIBYTE_BY_CHANCE = 4  # continuation bytes: a legacy letter or two can be valid UTF-8


def unreadable(path: object, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: no such file or folder. Check the path.")
    return InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.")


def unreadable_file(path: Path | str, error: OSError) -> InputError:
    if os.path.isdir(path):  # noqa: PTH112  (on Windows the error does not tell: it is one of permissions)
        return InputError(f"{path}: this is a folder. Give a file here.")
    return unreadable(path, error)


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, looking through `.gz`."""
    return _without_gz(path).suffix.lower()


def plain_stem(path: Path) -> str:
    """The name without its `plain_suffix`, and without `.gz`."""
    return _without_gz(path).stem


def _without_gz(path: Path) -> Path:
    return Path(path.stem) if path.suffix.lower() == ".gz" else path


def read_bytes(path: Path | str) -> bytes:
    """The file's content, unpacked if it is gzip."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123  (pathlib doubles the cost of small files)
            note_read(file.fileno())
            data = file.read()
    except OSError as error:
        raise unreadable_file(path, error) from None
    if data.startswith(ZIP_MAGIC) and data.startswith(SAVED_HEAD.encode(), _FIRST_NAME_AT):
        raise InputError(
            f"{path}: this is a saved result, which can only stand for all of one model's predictions, or give "
            f"{spell('thresholds_from')}. Give it there, alone, under a name that ends in {SAVED_SUFFIX}."
        )
    return _unpack(data, path) if data.startswith(_GZIP_MAGIC) else data


def _unpack(packed: bytes, path: object) -> bytes:
    import gzip

    room = limits.unpacked_room(len(packed))
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
            # Measure first, keeping nothing: a file that is refused must not fill the memory.
            while file.read(_CHUNK_BYTES):
                if file.tell() > room:
                    raise InputError(
                        f"{path}: unpacks to over {limits.PACKING_RATIO} times its size, which is the limit. "
                        "If the file is sound, unpack it yourself."
                    )
            size = file.tell()
            file.seek(0)
            return file.read(size)
    except EOFError:
        raise InputError(f"{path}: the gzip data is truncated at byte {len(packed):,}. Copy the file again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is damaged ({error}). Copy or pack the file again.") from None


def first_text(path: Path) -> str:
    """Enough of a file's start to tell its format. Whatever is wrong with the file is left for its reader to say."""
    try:
        with path.open("rb") as file:
            note_read(file.fileno())
            start = file.read(_START_BYTES)
        if start.startswith(_GZIP_MAGIC):
            import gzip

            with gzip.open(path) as unpacked:
                start = unpacked.read(_START_BYTES)
    except (OSError, EOFError, zlib.error):
        return ""
    return start.decode(json.detect_encoding(start), "replace").lstrip()


def read_text(path: Path, encoding: str | None = None) -> tuple[str, list[CodedWarning]]:
    return decode(read_bytes(path), str(path), encoding)


def decode(data: bytes, origin: str, encoding: str | None = None) -> tuple[str, list[CodedWarning]]:
    """The text of a file. `encoding` serves where it is not Unicode; without, a guess is named in a warning."""
    # This tells UTF-8, -16 and -32 apart by a byte order mark or by the first letter, in any text.
    form = json.detect_encoding(data)
    if form == "utf-8" and _has_utf16_line_break(data):
        sample = data[:_START_BYTES]
    else:
        try:
            return data.decode(form), []
        except UnicodeDecodeError as error:
            if form != "utf-8" or _is_truncated_utf8(error):
                raise InputError(
                    f"{origin}, byte {error.start:,}: the {error.encoding} text is truncated or damaged. Save it again."
                ) from None
            sample = _words_beyond_ascii(data, error.start)

    chosen = encoding or _guess_encoding(sample)
    remedy = f"Save it as UTF-8, or give {spell('encoding')}."
    if chosen is None:
        raise InputError(f"{origin}: not text in UTF-8 or another known encoding. {remedy}")
    try:
        text = data.decode(chosen)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{origin}: not text in UTF-8 or {chosen} ({error}). {remedy}") from None
    return text, [] if encoding else [_guess_warning(text, origin, chosen)]


def _has_utf16_line_break(data: bytes) -> bool:
    """Unmarked UTF-16 that starts with a letter beyond Latin passes for UTF-8, and can even be valid as such."""
    start = data[:_START_BYTES]
    return b"\n\0" in start or b"\0\n" in start


def _is_truncated_utf8(error: UnicodeDecodeError) -> bool:
    if error.reason != "unexpected end of data":
        return False
    valid = error.object[: error.start]
    return len(valid) - len(valid.decode()) > _MULTIBYTE_BY_CHANCE


def _words_beyond_ascii(data: bytes, first: int) -> bytes:
    """The distinct words from byte `first` on. Among numbers and markup, a detector overlooks a few class names."""
    stretch = data[max(0, first - _LONGEST_WORD) : first + _SAMPLE_BYTES]
    words = re.findall(rb"[A-Za-z]{0,%d}[\x80-\xff][\x40-\xff]*" % _LONGEST_WORD, stretch)
    return b"".join(word + b"\n" for word in dict.fromkeys(words))


def _guess_encoding(sample: bytes) -> str | None:
    import chardet

    candidates = list(_CANDIDATES)
    if re.search(rb"[\x80-\xff]{2}", sample):  # or the lone accent of "café" is taken for Cyrillic
        candidates.append("cp1251")
    guess = chardet.detect(sample, include_encodings=candidates, empty_input_encoding="cp1252", compat_names=False)
    return guess["encoding"]


def _guess_warning(text: str, origin: str, encoding: str) -> CodedWarning:
    word = re.search(rf"\w{{0,{_LONGEST_WORD}}}[^\x00-\x7f]\w*", text)
    example = word[0][:_LONGEST_WORD] if word else ""
    return warning_codes.ENCODING_GUESSED.saying(
        f"{origin} is not UTF-8 and was read as {encoding.upper()}, which gives {example!r}. "
        f"If that is garbled, give {spell('encoding')} or save the file as UTF-8."
    )

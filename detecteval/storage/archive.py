"""The file around a saved form: a ZIP archive of one JSON text and one block of arrays, each with its checksum."""

import contextlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from detecteval.data import VERSION, limits
from detecteval.data.problems import InputError
from detecteval.options.values import SAVED_HEAD
from detecteval.storage.kinds import Damaged, Kind, Reader, Writer, require

FORMAT = 1  # a change to any kind's fields needs a new number, and a migration of the JSON of the older ones

_CONTENTS = "contents.json"
_ARRAYS = "arrays.bin"
_LONGEST_HEAD = 4096
_LFS_POINTER = b"version https://git-lfs"
# What a file that was cut, changed or made up can raise, in the archive, the JSON or a class that is built from them.
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
)


def packed(kind: Kind, value: Any, holds: str) -> bytes:
    """The same value gives the same bytes. The arrays hardly shrink, so only the text is compressed."""
    writer = Writer()
    contents = json.dumps(kind.written(value, writer), separators=(",", ":"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(
            zipfile.ZipInfo(SAVED_HEAD), json.dumps({"format": FORMAT, "holds": holds, "version": VERSION})
        )
        archive.writestr(zipfile.ZipInfo(_CONTENTS), contents, zipfile.ZIP_DEFLATED, compresslevel=1)
        with archive.open(zipfile.ZipInfo(_ARRAYS), "w", force_zip64=True) as arrays:
            arrays.writelines(writer.pieces)
    return buffer.getvalue()


def unpacked(kind: Kind, file: IO[bytes], holds: str, origin: str) -> Any:
    file.seek(0)
    if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
        raise InputError(f"{origin}: this is only Git LFS's pointer to the file. Fetch it with 'git lfs pull'.")
    size = file.seek(0, io.SEEK_END)
    with refusing_damage(origin), zipfile.ZipFile(file) as archive:
        _refuse_other_format(json.loads(_member(archive, SAVED_HEAD, _LONGEST_HEAD, origin)), holds, origin)
        contents = json.loads(_member(archive, _CONTENTS, min(limits.unpacked_room(size), limits.SAVED_TEXT), origin))
        return kind.read(contents, Reader(_member(archive, _ARRAYS, limits.unpacked_room(size), origin)))


class _Refusal(InputError):
    """One that is worded already."""


@contextlib.contextmanager
def refusing_damage(origin: str) -> Iterator[None]:
    try:
        yield
    except _Refusal as refusal:
        raise InputError(*refusal.args) from None
    except _SIGNS_OF_DAMAGE as error:
        cause = f" ({error})" if isinstance(error, Damaged | zipfile.BadZipFile) else ""
        raise InputError(
            f"{origin}: this is damaged, or no saved result{cause}. Copy it again as a binary file, or save it anew."
        ) from None


def _member(archive: zipfile.ZipFile, name: str, room: int, origin: str) -> bytes:
    entry = archive.getinfo(name)
    require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "it is packed in another way")
    room = min(room, limits.SAVED_BYTES)
    if entry.file_size > room:
        raise _Refusal(
            f"{origin}: its part {name} would unpack to {entry.file_size:,} bytes; the limit is {room:,}. Save it anew."
        )
    with archive.open(entry) as member:
        return member.read(room + 1)  # an entry may understate its size, and a whole read would unpack it all


def _refuse_other_format(head: dict[str, Any], holds: str, origin: str) -> None:
    if head["format"] > FORMAT:
        raise _Refusal(
            f"{origin}: a newer detecteval ({head['version']}) saved this, in format {head['format']}; "
            f"{VERSION} reads up to format {FORMAT}. Upgrade detecteval."
        )
    require(head["format"] == FORMAT and head["holds"] == holds, f"it holds no {holds}")

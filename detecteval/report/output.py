"""Writing files whole or not at all."""

import os
import shutil
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError


def json_bytes(document: Any) -> bytes:
    import msgspec.json

    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.")


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file, then swap, so that a failure leaves what was there."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
            path.write_bytes(content)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(6).hex()}.part")
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from None

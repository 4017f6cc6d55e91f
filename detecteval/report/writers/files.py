"""Writing files whole or not at all."""

import os
import shutil
from collections.abc import Iterable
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


_INVENTORY = ".detecteval-files"


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]], *, last: str) -> None:
    """Replaces what an earlier call wrote there, and touches nothing else. Nothing moves until all is written."""
    import tempfile

    try:
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        ours = set((folder / _INVENTORY).read_text("utf-8").splitlines()) if (folder / _INVENTORY).is_file() else set()
        with tempfile.TemporaryDirectory(dir=folder if folder.is_dir() else folder.parent, prefix=".part") as scratch:
            draft, names = Path(scratch) / "new", []
            for name, content in files:
                if (folder / name).exists() and name not in ours:
                    raise InputError(
                        f"{folder / name}: exists, and is not from an earlier report. Choose another folder."
                    )
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
                names.append(name)
            (draft / _INVENTORY).write_text("\n".join(names), "utf-8")
            if not folder.exists():
                draft.rename(folder)
                return
            for name in sorted([_INVENTORY, *names], key=lambda name: name == last):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(folder / name)
        for stale in (folder / name for name in ours.difference(names)):
            if folder in stale.resolve().parents:
                stale.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None

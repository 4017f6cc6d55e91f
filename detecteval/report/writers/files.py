"""Writing files whole or not at all."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from detecteval.data.problems import InputError

# Lists the files that `write_folder` wrote, which are the only ones that it may replace or remove.
_INVENTORY = ".detecteval-files"


def json_bytes(document: object) -> bytes:
    import msgspec.json

    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.")


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file, then swap, so that a failure leaves what was there."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
            path.write_bytes(content)
        else:
            _swap_in(path.resolve(), content)
    except OSError as error:
        raise cannot_write(path, error) from None


def _swap_in(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]], *, last: str) -> None:
    """Replaces what an earlier call wrote there, and touches nothing else. Nothing moves until all is written."""
    import tempfile

    try:
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        earlier = _inventory_of(folder)
        same_disk = folder if folder.is_dir() else folder.parent
        with tempfile.TemporaryDirectory(dir=same_disk, prefix=".part") as scratch:
            draft = Path(scratch) / "new"
            names = _write_draft(draft, files, folder, earlier)
            _move_in(draft, folder, names, last)
        _remove(folder, earlier.difference(names))
    except OSError as error:
        raise cannot_write(folder, error) from None


def _inventory_of(folder: Path) -> set[str]:
    inventory = folder / _INVENTORY
    if not inventory.is_file():
        return set()
    return set(inventory.read_text("utf-8").splitlines())


def _write_draft(draft: Path, files: Iterable[tuple[str, bytes]], folder: Path, earlier: Collection[str]) -> list[str]:
    """Returns the files' names. Refuses one that would replace a file of the user's in `folder`."""
    names = []
    for name, content in files:
        if (folder / name).exists() and name not in earlier:
            raise InputError(f"{folder / name}: exists, and is not from an earlier report. Choose another folder.")
        path = draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        names.append(name)
    (draft / _INVENTORY).write_text("\n".join(names), "utf-8")
    return names


def _move_in(draft: Path, folder: Path, names: list[str], last: str) -> None:
    if not folder.exists():
        draft.rename(folder)
        return
    for name in sorted([_INVENTORY, *names], key=lambda name: name == last):
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(target)


def _remove(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        stale = folder / name
        if folder in stale.resolve().parents:  # an edited inventory must not reach outside the folder
            stale.unlink(missing_ok=True)

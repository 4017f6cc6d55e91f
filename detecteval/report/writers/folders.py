"""Replacing the files of an earlier report, and no others. However that ends, the next run accepts the folder."""

import contextlib
import os
import shutil
import signal
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from detecteval.data.files_read import was_read
from detecteval.data.problems import InputError, examples
from detecteval.report.writers.files import cannot_write, real_place, refuse_shared_places

# Lists the files that `write_folder` wrote, which are the only ones that it may replace or remove.
_INVENTORY = ".detecteval-files"
_SCRATCH = ".detecteval-part-"
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


def write_folder(
    folder: Path, files: Mapping[str, bytes], *, last: str, read: Collection[int] = (), outputs: Iterable[Path] = ()
) -> None:
    """Nothing moves until all is written. `read` marks the run's inputs, and `outputs` are its other files."""
    folder = real_place(folder)
    refuse_shared_places(outputs, [folder / name for name in (*files, _INVENTORY)])
    try:
        earlier = _inventory_of(folder)
        inputs = {name for name in earlier if was_read(folder / name, read)}
        _refuse_losses(folder, files, earlier, inputs)
        new = {name: files[name] for name in sorted(files, key=lambda name: name == last)}
        _replace(Path(os.path.realpath(folder)), new, earlier, inputs)
    except OSError as error:
        raise cannot_write(folder, error) from None


def _inventory_of(folder: Path) -> set[str]:
    inventory = folder / _INVENTORY
    if not inventory.is_file():
        return set()
    return set(inventory.read_text("utf-8", "replace").replace("\0", "").splitlines()) - {""}


def _refuse_losses(folder: Path, files: Mapping[str, bytes], earlier: set[str], inputs: set[str]) -> None:
    if lost := sorted(inputs.intersection(files)):
        raise InputError(
            f"{folder}: the report would replace {examples(lost)}, among the inputs of this run. "
            "Choose another folder, or give a copy."
        )
    for name in files:
        path = folder / name
        if name not in earlier and os.path.lexists(path):
            raise InputError(f"{path}: exists, and is not from an earlier report. Choose another folder.")


def _replace(folder: Path, new: Mapping[str, bytes], earlier: set[str], kept: set[str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    for leftover in folder.glob(f"{_SCRATCH}*"):  # of a run that was killed
        shutil.rmtree(leftover, ignore_errors=True)
    same_disk = folder if folder.is_dir() else folder.parent
    with _signals_deferred(), _scratch_in(same_disk) as scratch:
        draft = scratch / "new"
        for name, content in {**new, _INVENTORY: _listing([*new, *kept])}.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if not folder.exists():
            draft.rename(folder)
            return
        # While old and new files are mixed, the inventory lists both.
        both = scratch / "both"
        both.write_bytes(_listing({*earlier, *new}))
        both.replace(folder / _INVENTORY)
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
        _remove(folder, earlier.difference(new, kept))
        (draft / _INVENTORY).replace(folder / _INVENTORY)


@contextlib.contextmanager
def _scratch_in(parent: Path) -> Iterator[Path]:
    """Not tempfile's: that folder is private, and on Windows its files stay so when they are moved out."""
    scratch = parent / f"{_SCRATCH}{os.urandom(4).hex()}"
    scratch.mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _listing(names: Iterable[str]) -> bytes:
    return "\n".join(sorted(names)).encode()


def _remove(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        stale = folder / name
        if folder in Path(os.path.realpath(stale)).parents:  # an edited inventory must not reach outside the folder
            stale.unlink(missing_ok=True)


@contextlib.contextmanager
def _signals_deferred() -> Iterator[None]:
    """Those that would end the program take effect afterwards. Only the main thread can arrange that."""
    received: list[int] = []
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in numbers
        if is_main and signal.getsignal(number) is not None  # None: not Python's, and so not to be restored
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)

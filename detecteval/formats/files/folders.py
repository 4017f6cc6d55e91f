"""Listing the files of a folder."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from detecteval.formats.files.decoding import unreadable

_HIDDEN_PREFIXES = (".", "__MACOSX", "Thumbs.db", "desktop.ini")  # what macOS and Windows leave, and hide


class PickedFiles:
    """Files that a pattern or a list picks, to be read as if they were alone in their folder."""

    def __init__(self, origin: str, paths: Iterable[Path], format_name: str = "yolo") -> None:
        self.origin = origin
        self.format = format_name
        absolute = sorted(map(os.path.abspath, paths))  # a worker may have another working directory
        names = below_shared_folder([Path(path) for path in absolute])
        self.files = dict(zip(names, absolute, strict=True))


def below_shared_folder(files: Sequence[PurePath]) -> list[str]:
    """Each path from the deepest folder that holds them all. Files on several drives share none, and stay whole."""
    folders = (file.parent.parts for file in files)
    depth = 0
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1:
            break
        depth += 1
    return [type(file)(*file.parts[depth:]).as_posix() for file in files]


def files_under(folder: Path) -> dict[str, str]:
    """Each file's name relative to `folder`, with its path; sorted. Hidden files and folders are left out."""
    files: dict[str, str] = {}
    visited = set()
    pending = [(str(folder), "")]
    while pending:
        path, prefix = pending.pop()
        real_path = os.path.realpath(path)
        if real_path in visited:  # a link may lead in a circle
            continue
        visited.add(real_path)
        for entry in _visible_entries(path):
            if _is_folder(entry):
                pending.append((entry.path, f"{prefix}{entry.name}/"))
            else:
                files[prefix + entry.name] = entry.path
    return dict(sorted(files.items()))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # such as a link to itself, which matters only to whoever opens it
        return False


def is_hidden(name: str) -> bool:
    return name.startswith(_HIDDEN_PREFIXES)


def _visible_entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if not is_hidden(entry.name)]
    except OSError as error:
        raise unreadable(folder, error) from None


def folders_in(folder: Path) -> dict[str, Path]:
    """By name, sorted; none if it is no folder."""
    for _, subfolders, _ in os.walk(folder):
        return {name: folder / name for name in sorted(subfolders)}
    return {}


def with_suffix(files: dict[str, str], suffix: str) -> dict[str, str]:
    """The files that end in `suffix` or in `suffix`.gz, by their names without it."""
    packed_suffix = suffix + ".gz"
    by_stem = {}
    for name, path in files.items():
        lowered = name.lower()
        if lowered.endswith(suffix):
            by_stem[name[: -len(suffix)]] = path
        elif lowered.endswith(packed_suffix):
            by_stem[name[: -len(packed_suffix)]] = path
    return by_stem

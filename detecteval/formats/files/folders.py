"""Listing the files of a folder."""

import os
from pathlib import Path

from detecteval.formats.files.decoding import unreadable


def files_under(folder: Path) -> dict[str, str]:
    """Each file's name relative to `folder`, with its path; sorted. Hidden files and folders are left out."""
    found: dict[str, str] = {}
    seen = set()
    pending = [(str(folder), "")]
    while pending:
        path, prefix = pending.pop()
        if (real := os.path.realpath(path)) in seen:  # a link may lead in a circle
            continue
        seen.add(real)
        try:
            entries = list(os.scandir(path))
        except OSError as error:
            raise unreadable(path, error) from None
        for entry in entries:
            if not entry.name.startswith((".", "__MACOSX")):
                if entry.is_dir():
                    pending.append((entry.path, f"{prefix}{entry.name}/"))
                else:
                    found[prefix + entry.name] = entry.path
    return dict(sorted(found.items()))


def folders_in(folder: Path) -> dict[str, Path]:
    """By name, sorted; none if it is no folder."""
    return {name: folder / name for name in sorted(next(os.walk(folder), ("", []))[1])}


def with_suffix(files: dict[str, str], suffix: str) -> dict[str, str]:
    """The files that end in `suffix` or in `suffix`.gz, by their names without it."""
    endings = suffix, suffix + ".gz"
    return {
        name[: -len(endings[lowered.endswith(".gz")])]: path
        for name, path in files.items()
        if (lowered := name.lower()).endswith(endings)
    }

"""Telling DOTA's files from other text. Detection asks this of every text file, so it imports little."""

import re
from collections.abc import Iterable
from pathlib import Path

from detecteval.formats.files.decoding import first_text, plain_stem
from detecteval.formats.files.folders import files_under, folders_in, with_suffix
from detecteval.formats.files.numbers import number_of
from detecteval.geometry.layouts import SURELY_PIXELS

HEADER = r"""(?i)(?<![^\r\n])[ \t]*['"]?(imagesource|gsd|acquisition dates?)['"]?[ \t]*:[^\r\n]*"""
FILE_OF_CLASS = r"(?i)(?P<run>(.*/)?Task1_)(?P<label>[^/]+)"

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eE][-+]?\d+)?"
_GAP = r'"?[ \t,;]+"?'
_CORNERS = rf"{_NUMBER}(?:{_GAP}{_NUMBER}){{7}}"
_LABEL_ROW = rf'"?(?P<corners>{_CORNERS}){_GAP}(?!(?i:difficult|nan|inf|null|none)\b)[^\s,;]*?(?![eE][-+]?\d)[^\W\d]'
_NUMBERED_LABEL_ROW = rf"{_CORNERS}({_GAP}\d+){{1,2}}"
_RESULT_ROW = rf'.+?{_GAP}(?P<corners>{_CORNERS})[\s",;]*'
_PLAIN_RESULT_ROW = rf"\S+\s+[01]\.\d+([eE]-\d+)?\s+(?P<corners>{_NUMBER}(\s+{_NUMBER}){{7}})"
_FOUR_NUMBERS = rf"\d({_GAP}{_NUMBER}){{3}}"
_LABEL_FOLDER = r"(?i).*labelTxt.*|annfiles"
_YOLO_FOLDER = "labels"
_SPLIT = r"(?i)train|val|test"
_LINES_SEEN = 5
_LONGEST_LINE = 400  # a longer one is a polygon, or no row at all
_FEWEST_IN_PIXELS = 3  # of a row's eight numbers; YOLO's rows may end in a track's id


def is_dota(stem: str, start: str) -> bool:
    """`start` is that of the file's text."""
    if not start:
        return bool(re.fullmatch(FILE_OF_CLASS, stem))
    return holds_labels(start) or holds_results(stem, start)


def holds_labels(start: str) -> bool:
    """Rows that are all numbers could be YOLO's, so they need the header."""
    lines = _first_lines(start)
    if any(re.match(HEADER, line) for line in lines):
        return True
    corners = [row["corners"] for line in lines if (row := re.match(_LABEL_ROW, line))]
    return any(_are_pixels(numbers) or "." not in numbers for numbers in corners)


def holds_results(stem: str, start: str) -> bool:
    """Whether rows are a name, a score and corners. Without Task1 in the file's name, they must be spelt plainly."""
    form = _RESULT_ROW if re.fullmatch(FILE_OF_CLASS, stem) else _PLAIN_RESULT_ROW
    rows = (re.fullmatch(form, line) for line in _first_lines(start))
    return any(row and _are_pixels(row["corners"]) for row in rows)


def _first_lines(start: str) -> list[str]:
    lines = [line.strip() for line in start.splitlines() if line.strip(" \t,;") and not line.startswith("#")]
    return [line for line in lines[:_LINES_SEEN] if len(line) <= _LONGEST_LINE]


def _are_pixels(numbers: str) -> bool:
    cells = re.split(r",?[ \t;]+" if re.search(r"[ \t;]", numbers) else ",", numbers.replace('"', ""))
    return sum(number_of(cell) > SURELY_PIXELS for cell in cells) >= _FEWEST_IN_PIXELS


def first_telling(paths: Iterable[Path]) -> Path | None:
    """The first text file that shows a format, as an empty one or a note does not."""
    for path in paths:
        start = first_text(path)
        if re.search(_FOUR_NUMBERS, start) or re.search(HEADER, start):
            return path
    return None


def are_dota(paths: list[Path]) -> bool:
    path = first_telling(paths) or paths[0]
    return is_dota(plain_stem(path), first_text(path))


def label_folders(subfolders: dict[str, Path]) -> list[Path]:
    """Where there is YOLO's folder, the others are only what it was converted from."""
    if _YOLO_FOLDER in subfolders:
        return [subfolders[_YOLO_FOLDER]]
    return [path for name, path in subfolders.items() if re.fullmatch(_LABEL_FOLDER, name)]


def is_dota_root(root: Path) -> bool:
    """Whether it is or has a folder of DOTA's labels, perhaps in a split."""
    subfolders = folders_in(root)
    splits = [path for name, path in subfolders.items() if re.match(_SPLIT, name)]
    itself = [root] if re.fullmatch(_LABEL_FOLDER, root.name) else []
    folders = label_folders(subfolders) or [path for split in splits for path in label_folders(folders_in(split))]
    shown = (_shows_labels(folder) for folder in folders or itself)
    return next((answer for answer in shown if answer is not None), False)


def _shows_labels(folder: Path) -> bool | None:
    """None if its files show nothing. DOTA's own names of folders vouch for numbered classes."""
    if folder.name == _YOLO_FOLDER:  # its subfolders may hold the originals of converted labels
        path = first_telling(folder.glob("*.txt"))
        return path is not None and holds_labels(first_text(path))
    path = first_telling(map(Path, with_suffix(files_under(folder), ".txt").values()))
    if path is None:
        return None
    start = first_text(path)
    rows = _first_lines(start)
    return holds_labels(start) or any(re.fullmatch(_NUMBERED_LABEL_ROW, row) and _are_pixels(row) for row in rows)

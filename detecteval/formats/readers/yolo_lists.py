"""The labels of images that are listed one by one, as in Darknet's valid.txt."""

import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from detecteval.data import warning_codes
from detecteval.data.keys import has_image_suffix, stem_of
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.files.decoding import read_text
from detecteval.formats.readers.yolo_paths import DataSetFiles, label_folders, stated_path
from detecteval.formats.source.request import Side

_LABEL_SUFFIXES = (".txt", ".txt.gz", ".TXT")


def files_of_list(listing: Path, side: Side) -> DataSetFiles:
    text, warnings = read_text(listing, side.options["encoding"])
    lines = [stated_path(line) for line in text.splitlines() if line.strip()]
    stated = [path for path in lines if has_image_suffix(path.name)] or lines
    files = files_of_images(stated, functools.partial(possible_folders, stating_file=listing), listing)
    return files._replace(warnings=[*warnings, *_warnings_of_other_lines(lines, stated, listing), *files.warnings])


def _warnings_of_other_lines(lines: list[Path], images: list[Path], listing: Path) -> list[CodedWarning]:
    others = [
        line.as_posix() for line in lines if not has_image_suffix(line.name) and not line.as_posix().startswith("#")
    ]
    if len(images) == len(lines) or not others:
        return []
    message = f"{counted(len(others), 'line')} of {listing} left out, naming no image file ({examples(others)})."
    return [warning_codes.DATA_UNUSED.saying(message)]


def possible_folders(stated: Path, stating_file: Path) -> Iterator[Path]:
    """The likeliest first. Paths start from the folder in which the tool ran, often on another machine."""
    beside = stating_file.parent
    for start in range(len(stated.parts) + 1):
        yield beside.joinpath(*stated.parts[start:])
    yield stated
    yield beside / ".." / stated


def files_of_images(stated: list[Path], places: Callable[[Path], Iterable[Path]], origin: Path) -> DataSetFiles:
    """`places` gives the folders that a stated one may mean."""
    by_folder = defaultdict(list)
    for path in dict.fromkeys(stated):
        by_folder[path.parent].append(path)
    # Ultralytics names its predictions after the folders too, where there are several.
    needs_folders = len(by_folder) > 1 or len({path.stem for path in stated}) < len(set(stated))
    labels: dict[str, str] = {}
    images = {}
    lost = []
    for stated_folder, paths in by_folder.items():
        folder, label_of = _located(paths, places(stated_folder))
        for path in paths:
            name = path.as_posix() if needs_folders else path.name
            images[name] = "" if folder is None else str(folder / path.name)
            if path in label_of:
                labels.setdefault(stem_of(name), label_of[path])
        if folder is None:
            lost += paths
    if stated and not labels:
        raise InputError(
            f"{origin}: no label file was found for any of its images, such as {stated[0]}. Check the paths."
        )
    return DataSetFiles(labels, images, warnings=_warnings_of_lost(lost, origin))


def _located(images: list[Path], folders: Iterable[Path]) -> tuple[Path | None, dict[Path, str]]:
    """The first folder with any of these images or of their labels; and each image's label file, if it has one."""
    for folder in folders:
        labels = _labels_of(images, folder)
        if labels or (_is_folder(folder) and any(_is_file(folder / image.name) for image in images)):
            return folder, labels
    return None, {}


def _labels_of(images: list[Path], folder: Path) -> dict[Path, str]:
    labels: dict[Path, str] = {}
    for place in filter(_is_folder, label_folders(folder)):
        for suffix in _LABEL_SUFFIXES:
            files = {image: str(place / (image.stem + suffix)) for image in images if image not in labels}
            labels |= {image: file for image, file in files.items() if _is_file(file)}
    return labels


def _warnings_of_lost(images: list[Path], origin: Path) -> list[CodedWarning]:
    if not images:
        return []
    folders = examples(list(dict.fromkeys(image.parent.as_posix() for image in images)))
    message = (
        f"{counted(len(images), 'image')} of {origin} counted as empty, since neither images nor labels were found "
        f"in {folders}. If they have objects, mend the paths."
    )
    return [warning_codes.IMAGES_ASSUMED_EMPTY.saying(message)]


# Unlike Path's methods, these take any text, however long.
_is_file = os.path.isfile
_is_folder = os.path.isdir

"""The files of a YOLO or Darknet data set, and the rule that leads from an image to its labels."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from detecteval.data.keys import has_image_suffix, stem_of
from detecteval.data.problems import CodedWarning
from detecteval.formats.files.decoding import first_text
from detecteval.formats.files.folders import files_under, with_suffix
from detecteval.formats.source.class_names import Names
from detecteval.formats.source.image_files import images_among, with_image_files, with_images_beside
from detecteval.formats.source.image_paths import IMAGE_FOLDERS, LABEL_FOLDER
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source

_STEMS_OF_NOTES = re.compile(r"classes|names|labels|train|val|valid|test|readme.*|license|notes", re.IGNORECASE)
_STEMS_OF_LISTS = re.compile(r"(?=\D*(20\d\d|\dk)?$).*(image|img|file|list|train|val|test).*", re.IGNORECASE)
_ROW_OF_BOX = re.compile(r"\W*\S+([ \t,;]+-?[\d.e+-]+){4}")


class DataSetFiles(NamedTuple):
    labels: dict[str, str]  # by image stem
    images: dict[str, str]  # empty where the data set does not list them
    names: Names | None = None
    pose: int = 0  # how many numbers of keypoints follow a box
    some_images: dict[str, str] | None = None  # beside the labels, but too few to be the list
    class_count: int = 0
    warnings: Sequence[CodedWarning] = ()

    def with_images(self, source: Source, path: Path, side: Side) -> Source:
        """`source` holds the labels of the data set at `path`."""
        if self.images and not side.scored:
            return with_image_files(source, self.images, f"the images of {path}")
        if self.some_images and side.seeks_images:
            return with_images_beside(source, self.labels, self.some_images)
        return source

    def joined(self, other: "DataSetFiles", prefix: str) -> "DataSetFiles":
        """With the labels and images of `other`, whose names get the `prefix`."""
        return self._replace(
            labels=self.labels | {prefix + name: file for name, file in other.labels.items()},
            images=self.images | {prefix + name: file for name, file in other.images.items()},
            warnings=[*self.warnings, *other.warnings],
        )


def label_folders(images: Path) -> list[Path]:
    """Where the labels of a folder of images may be; each image takes the first that has its own."""
    return list(dict.fromkeys([label_twin(images), images]))


def label_twin(images: Path) -> Path:
    """The path with labels for its last folder called images (Ultralytics) or JPEGImages (Darknet), if it has one."""
    return _with_last_replaced(images, IMAGE_FOLDERS, LABEL_FOLDER)


def image_twins(labels: Path) -> list[Path]:
    """The folders whose `label_twin` this is."""
    twins = [_with_last_replaced(labels, (LABEL_FOLDER,), name) for name in IMAGE_FOLDERS]
    return [twin for twin in twins if twin != labels]


def _with_last_replaced(path: Path, old: Sequence[str], new: str) -> Path:
    parts = path.parts
    for position in reversed(range(len(parts))):
        if parts[position] in old:
            return Path(*parts[:position], new, *parts[position + 1 :])
    return path


def stated_path(text: str) -> Path:
    """A path that may have been written on Windows."""
    return Path(text.strip().strip('"').replace("\\", "/"))


def lists_images(file: Path) -> bool:
    """Whether its first line is the path of an image."""
    if not file.is_file():  # a pipe cannot be looked into
        return False
    lines = (line for line in first_text(file).splitlines() if line.strip() and not line.startswith("#"))
    line = next(lines, "")
    return has_image_suffix(stated_path(line).name) and not _ROW_OF_BOX.search(line)


def label_files(files: dict[str, str]) -> dict[str, str]:
    """Lists of names or images lie among the labels. They are told by content, since an image may be called test."""
    return {stem: path for stem, path in with_suffix(files, ".txt").items() if _holds_labels(stem, path)}


def _holds_labels(stem: str, path: str) -> bool:
    """Only files with a telling name are opened, since there may be a million others."""
    name = stem.rpartition("/")[2]
    if _STEMS_OF_NOTES.fullmatch(name):
        return _starts_with_box(path)
    return not (_STEMS_OF_LISTS.fullmatch(name) and lists_images(Path(path)))


def _starts_with_box(path: str) -> bool:
    lines = first_text(Path(path)).splitlines()[:2]  # the first may be a header
    return any(map(_ROW_OF_BOX.match, lines))


def files_of_image_tree(folder: Path, labels: dict[str, str]) -> DataSetFiles:
    """The images under `folder`. One that has none of `labels` may have its own beside it, or just a caption."""
    files = files_under(folder) if folder.is_dir() else {}
    images = images_among(files)
    unlabelled = set(map(stem_of, images)) - labels.keys()
    texts = with_suffix(files, ".txt")
    beside = {stem: path for stem, path in texts.items() if stem in unlabelled and _starts_with_box(path)}
    return DataSetFiles(labels | beside, images)

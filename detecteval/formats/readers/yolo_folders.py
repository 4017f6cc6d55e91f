"""Where a YOLO data set keeps its labels, images and names, as its folders or a list of its images show."""

import re
from pathlib import Path
from typing import NamedTuple

from detecteval.data.keys import stem_of
from detecteval.data.problems import InputError
from detecteval.formats.files.decoding import read_bytes, read_text
from detecteval.formats.files.folders import files_under, folders_in, with_suffix
from detecteval.formats.source.class_names import Names, read_names
from detecteval.formats.source.image_files import images_among, images_under
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import no_such_split, usual_splits, wanted_split

_NAME_FILES = [stem + suffix for stem in ("classes", "names", "labels", "_darknet") for suffix in (".txt", ".labels")]
_STEMS_OF_LISTS = re.compile(r"(.*/)?(classes|names|labels|train|val|valid|test|readme.*|license|notes)", re.IGNORECASE)
_ROW_OF_BOX = rb"\W*\S+(\s+-?[\d.,e+-]+){4,}\s*(\n|$)"


class DataSetFiles(NamedTuple):
    labels: dict[str, str]  # by image stem
    images: dict[str, str]  # empty where the data set does not list them
    names: Names | None = None
    pose: int = 0  # how many numbers of keypoints follow a box
    some_images: dict[str, str] | None = None  # beside the labels, but too few to be the list
    class_count: int = 0


def label_folder(root: Path, side: Side) -> Path:
    """The folder with the labels of the wanted split, or of the only one."""
    asked = side.options["split"]
    if asked:  # it may lie deeper, as val/day does
        for folder in (root / "labels" / asked, root / asked / "labels", root / asked):
            if folder.is_dir():
                return folder
    folders = _folders_of_splits(root)
    split = wanted_split(folders, side)
    if split:
        return folders[split]
    present = usual_splits(folders)
    if len(present) == 1 and asked is None:
        return folders[present[0]]
    if present or (asked and not side.scored):
        raise no_such_split(root, present, side)
    return subfolder_or_itself(root, "labels")


def _folders_of_splits(root: Path) -> dict[str, Path]:
    """By name, each folder that may hold a split: NAME, NAME/labels or labels/NAME."""
    folders = {name: subfolder_or_itself(path, "labels") for name, path in folders_in(root).items()}
    labels = root / "labels"
    if usual_splits(folders) and labels.is_dir() and label_files(files_under(labels)):
        folders = {name: path for name, path in folders.items() if path.name == "labels"}  # the others hold none
    return folders | folders_in(labels)


def subfolder_or_itself(folder: Path, name: str) -> Path:
    return folder / name if (folder / name).is_dir() else folder


def labels_beside(images: Path) -> Path:
    """Ultralytics finds labels by replacing the last folder called images."""
    return _with_last_replaced(images, "images", "labels")


def _with_last_replaced(path: Path, old: str, new: str) -> Path:
    parts = list(reversed(path.parts))
    if old in parts:
        parts[parts.index(old)] = new
    return Path(*reversed(parts))


def label_files(files: dict[str, str]) -> dict[str, str]:
    """Lists of names or images lie among the labels. They are told by content, since an image may be called test."""
    return {
        stem: path
        for stem, path in with_suffix(files, ".txt").items()
        if not _STEMS_OF_LISTS.fullmatch(stem) or re.match(_ROW_OF_BOX, read_bytes(path))
    }


def files_in_folder(folder: Path, root: Path, side: Side) -> DataSetFiles:
    """`folder` holds the labels. It is the data set's `root`, or lies under it."""
    files = files_under(folder)
    labels = label_files(files)
    names_file = _names_file(folder, root, labels)
    names = None if names_file is None else read_names(names_file, side.options["encoding"])
    image_folder = root / _with_last_replaced(folder.relative_to(root), "labels", "images")
    if image_folder != folder and image_folder.is_dir():
        return DataSetFiles(labels, images_under(image_folder), names)
    images = images_among(files)
    if labels.keys() <= set(map(stem_of, images)):
        return DataSetFiles(labels, images, names)
    return DataSetFiles(labels, {}, names, some_images=images)


def _names_file(folder: Path, root: Path, labels: dict[str, str]) -> Path | None:
    for place in dict.fromkeys((folder, root)):
        candidates = sorted(place.glob("*.names")) + [place / name for name in _NAME_FILES]
        for file in candidates:
            if file.is_file() and str(file) not in labels.values():
                return file
    return None


def files_of_list(listing: Path, side: Side) -> DataSetFiles:
    """From a text file of image paths, which are often relative to some other folder than its own."""
    text, _ = read_text(listing, side.options["encoding"])
    stated = [stated_path(line) for line in text.splitlines() if line.strip()]
    stems_are_distinct = len({path.stem for path in stated}) == len(set(stated))
    folders = {folder: locate_folder(folder, listing) for folder in {path.parent for path in stated}}
    labels: dict[str, str] = {}
    images = {}
    for path in stated:
        name = path.name if stems_are_distinct else path.as_posix()
        folder = folders[path.parent]
        images[name] = str(folder / path.name)
        label = _label_of(path.stem, folder)
        if label is not None:
            labels.setdefault(stem_of(name), str(label))
    if stated and not labels:
        raise InputError(
            f"{listing}: no label file was found for any of its images, such as {stated[0]}. Check the paths."
        )
    return DataSetFiles(labels, images)


def _label_of(stem: str, image_folder: Path) -> Path | None:
    for folder in (labels_beside(image_folder), image_folder):
        label = folder / f"{stem}.txt"
        if label.is_file():
            return label
    return None


def stated_path(text: str) -> Path:
    """A path that may have been written on Windows."""
    return Path(text.strip().replace("\\", "/"))


def locate_folder(stated: Path, stating_file: Path) -> Path:
    """The longest end of the `stated` folder that lies beside the file, as images or as labels."""
    for start in range(len(stated.parts)):
        place = stating_file.parent.joinpath(*stated.parts[start:])
        if place.is_dir() or labels_beside(place).is_dir():
            return place
    return stating_file.parent

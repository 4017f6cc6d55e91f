"""The files that describe a data set: Ultralytics' data.yaml and Darknet's .data."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from detecteval.data.keys import to_id
from detecteval.data.problems import CodedWarning, InputError, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import plain_suffix, read_text
from detecteval.formats.files.folders import files_under
from detecteval.formats.readers.yolo_folders import (
    DataSetFiles,
    files_in_folder,
    files_of_list,
    label_files,
    labels_beside,
    locate_folder,
    stated_path,
    subfolder_or_itself,
)
from detecteval.formats.source.class_names import parse_names, read_names
from detecteval.formats.source.image_files import images_under
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import no_such_split, usual_splits, wanted_split

YAML_SUFFIXES = (".yaml", ".yml")
_MOST_UNNAMED = 10_000  # a larger `nc` is passed over, so that one number cannot fill the memory

Settings = dict[Any, Any]


def files_of_yaml(path: Path, side: Side) -> DataSetFiles:
    settings, warnings = _read_settings(path, side)
    entries = _entries_of_split(settings, path, side)
    roots = _possible_roots(settings, path)
    labels: dict[str, str] = {}
    images: dict[str, str] = {}
    for entry in entries:
        part = _files_of_entry(entry.replace("\\", "/"), roots, path, side)
        prefix = f"{entry.strip('./')}/" if len(entries) > 1 else ""  # two parts may hold the same name
        labels |= {prefix + name: file for name, file in part.labels.items()}
        images |= {prefix + name: file for name, file in part.images.items()}
    names = parse_names(settings["names"], str(path), warnings) if settings.get("names") else None
    return DataSetFiles(labels, images, names, _pose_numbers(settings, path), class_count=_class_count(settings))


def _read_settings(path: Path, side: Side) -> tuple[Settings, list[CodedWarning]]:
    from detecteval.formats.files.markup import read_yaml

    content, warnings = read_yaml(path, side.options["encoding"])
    return content if isinstance(content, dict) else {}, warnings


def _entries_of_split(settings: Settings, path: Path, side: Side) -> list[str]:
    """The folders, or the lists of images, that make up the wanted split."""
    keys = [key for key, value in settings.items() if value and isinstance(key, str)]
    entries = settings.get(wanted_split(keys, side))
    if isinstance(entries, str):
        return [entries]
    if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries):
        return entries
    others = [key for key in usual_splits(keys) if settings[key] != entries]
    raise no_such_split(path, others, side)


def _possible_roots(settings: Settings, path: Path) -> list[Path]:
    """The stated root is often that of the machine that trained, so the file's own folder is tried as well."""
    stated = settings["path"] if isinstance(settings.get("path"), str) else ""
    folder = path.parent
    return [folder / stated, folder, folder.parent / stated, folder.parent / "datasets" / stated]


def _files_of_entry(entry: str, roots: list[Path], path: Path, side: Side) -> DataSetFiles:
    for place in _possible_places(entry, roots):
        if place.is_file():
            return files_of_list(place, side)
        labels = place / "labels" if (place / "labels").is_dir() else labels_beside(place)
        if labels.is_dir():
            images = images_under(subfolder_or_itself(place, "images")) if place.is_dir() else {}
            return DataSetFiles(label_files(files_under(labels)), images)
        if place.is_dir():
            raise InputError(f"{path}: the labels of {place} belong in {labels}, which is missing. Put them there.")
    raise InputError(f"{path}: neither images nor labels are at {roots[0] / entry}. Mend `path` or the split's entry.")


def _possible_places(entry: str, roots: list[Path]) -> Iterator[Path]:
    """The entry under each root, and then ever shorter ends of it. One bare folder name is too little to go by."""
    parts = Path(entry).parts
    ends = [Path(*parts[start:]) for start in range(1, len(parts))]
    telling_ends = [end for end in ends if len(end.parts) > 1 or end.suffix]
    for end in (Path(entry), *telling_ends):
        for root in roots:
            yield root / end


def _class_count(settings: Settings) -> int:
    count = to_id(settings.get("nc"))
    return count if isinstance(count, int) and count <= _MOST_UNNAMED else 0


def pose_in(names: object, side: Side) -> int:
    """A YAML file that is read for its names alone may still say how long a row is."""
    if not isinstance(names, str | os.PathLike):
        return 0
    path = Path(names)
    if plain_suffix(path) not in YAML_SUFFIXES:
        return 0
    settings, _ = _read_settings(path, side)
    return _pose_numbers(settings, path)


def _pose_numbers(settings: Settings, path: Path) -> int:
    shape = settings.get("kpt_shape")
    if not shape:
        return 0
    sides = [to_id(value) for value in shape[:3]] if isinstance(shape, list) else []
    match sides:
        case [int(keypoints), int(numbers_each)] if numbers_each in (2, 3):
            return keypoints * numbers_each
    raise InputError(f"{path}: kpt_shape is {quoted(sides)}. Give the number of keypoints and 2 or 3, as in [17, 3].")


def files_of_darknet(path: Path, side: Side) -> DataSetFiles:
    named_files = _files_named_in(path, side)
    asked = side.options["split"]
    listing = named_files.get(wanted_split(named_files, side) or asked or "train")
    if listing is not None:
        files = files_of_list(listing, side)
    elif asked:
        raise InputError(f"{path}: names no list of images for {spell('split', asked)}. Give train or valid.")
    else:
        files = files_in_folder(path.parent, path.parent, side)
    if "names" in named_files:
        return files._replace(names=read_names(named_files["names"], side.options["encoding"]))
    return files


def _files_named_in(path: Path, side: Side) -> dict[str, Path]:
    """Of the lines `key = value`, those whose value leads to a file."""
    text, _ = read_text(path, side.options["encoding"])
    stated = {}
    for line in text.splitlines():
        key, _, value = line.partition("=")
        stated[key.strip()] = stated_path(value)
    located = {key: locate_folder(value.parent, path) / value.name for key, value in stated.items()}
    return {key: file for key, file in located.items() if file.is_file()}

"""Ultralytics' data.yaml."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from detecteval.data import warning_codes
from detecteval.data.keys import has_image_suffix, to_id
from detecteval.data.problems import CodedWarning, InputError, quoted
from detecteval.formats.files.decoding import plain_suffix
from detecteval.formats.readers.yolo_folders import files_of_image_folder
from detecteval.formats.readers.yolo_lists import files_of_images, files_of_list
from detecteval.formats.readers.yolo_paths import DataSetFiles, label_twin, stated_path
from detecteval.formats.source.class_names import parse_names
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import no_such_split, usual_splits, wanted_split

YAML_SUFFIXES = (".yaml", ".yml")
_MOST_UNNAMED = 10_000  # a larger `nc` is passed over, so that one number cannot fill the memory

Settings = dict[Any, Any]


def files_of_yaml(path: Path, side: Side) -> DataSetFiles:
    settings, warnings = _read_settings(path, side)
    root = stated_path(settings["path"] if isinstance(settings.get("path"), str) else "")
    files = _files_of_entries(_entries_of_split(settings, path, side), _Places(path, root), side)
    names = parse_names(settings["names"], str(path), warnings) if settings.get("names") else None
    return files._replace(names=names, pose=_pose_numbers(settings, path), class_count=_class_count(settings))


def _read_settings(path: Path, side: Side) -> tuple[Settings, list[CodedWarning]]:
    from detecteval.formats.files.markup import read_yaml

    content, warnings = read_yaml(path, side.options["encoding"])
    return content if isinstance(content, dict) else {}, warnings


def _entries_of_split(settings: Settings, path: Path, side: Side) -> list[str]:
    """The folders, lists of images or images that make up the wanted split."""
    keys = [key for key, value in settings.items() if value and isinstance(key, str)]
    entries = settings.get(wanted_split(keys, side))
    if isinstance(entries, str):
        return [entries]
    if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries):
        return entries
    if not usual_splits(keys) and not side.options["split"]:
        raise InputError(f"{path}: does not say where the images are. Add an entry such as `val: images/val`.")
    others = [key for key in usual_splits(keys) if settings[key] != entries]
    raise no_such_split(path, others, side)


class _Places(NamedTuple):
    """Where the entries of a YAML file may lead."""

    file: Path
    root: Path  # its `path`

    def stated(self, entry: Path) -> list[Path]:
        """From the file's folder, and as Ultralytics reads `path`: from the working folder, or else from datasets."""
        folder = self.file.parent
        starts = [folder, Path(), Path("datasets"), folder / "datasets"] if self.root.parts else [folder]
        return [start / self.root / entry for start in starts]

    def possible(self, entry: Path) -> Iterator[Path]:
        """The likeliest first. Paths are often those of the machine that trained, so ever shorter ends are tried."""
        folder = self.file.parent
        ends = [Path(*entry.parts[start:]) for start in range(1, len(entry.parts))]
        telling_ends = [end for end in ends if len(end.parts) > 1 or end.suffix]  # one folder's name is too little
        for end in (entry, *telling_ends):
            yield from self.stated(end)
            yield folder / end
            yield folder.parent / self.root / end
            yield folder.parent / "datasets" / self.root / end
        # YOLOv5 runs in its repository, which has the data sets inside or beside it.
        yield self.root / entry
        yield Path("../datasets") / self.root / entry


def _files_of_entries(entries: list[str], places: _Places, side: Side) -> DataSetFiles:
    is_one_image = {entry: has_image_suffix(entry.strip()) for entry in entries}
    single_images = [stated_path(entry) for entry in entries if is_one_image[entry]]
    files = files_of_images(single_images, places.possible, places.file)
    for entry in entries:
        if not is_one_image[entry]:
            prefix = f"{entry.strip('./')}/" if len(entries) > 1 else ""  # two parts may hold the same name
            files = files.joined(_files_of_entry(stated_path(entry), places, side), prefix)
    return files


def _files_of_entry(entry: Path, places: _Places, side: Side) -> DataSetFiles:
    place = next(filter(_is_there, places.possible(entry)), None)
    if place is None:
        raise InputError(
            f"{places.file}: neither images nor labels are at {places.stated(entry)[0]}. "
            "Mend `path` or the split's entry; an absolute `path` works from any folder."
        )
    files = files_of_list(place, side) if place.is_file() else files_of_image_folder(place, places.file)
    return files._replace(warnings=[*files.warnings, *_warnings_of_rivals(place, entry, places)])


def _is_there(place: Path) -> bool:
    """The labels are enough, since people copy a data set without its images."""
    return os.path.exists(place) or os.path.isdir(label_twin(place))  # noqa: PTH110, PTH112  (they take any text)


def _warnings_of_rivals(chosen: Path, entry: Path, places: _Places) -> list[CodedWarning]:
    """A relative `path` means another folder to each tool, and for each working folder."""
    if places.root.is_absolute():
        return []
    for rival in filter(_is_there, (*places.stated(entry), places.file.parent / entry)):
        if os.path.realpath(rival) != os.path.realpath(chosen):
            message = f"{places.file} fits both {chosen}, which was read, and {rival}. Make its `path` absolute."
            return [warning_codes.DATA_UNUSED.saying(message)]
    return []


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

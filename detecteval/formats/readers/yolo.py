"""Where a YOLO or Darknet data set keeps its labels, images and names."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from detecteval.data.keys import Key, stem_of, to_id
from detecteval.data.problems import InputError, examples, quoted
from detecteval.formats.files.decoding import plain_suffix, read_bytes, read_text
from detecteval.formats.files.folders import files_under, folders_in, with_suffix
from detecteval.formats.readers.yolo_labels import read_text_boxes
from detecteval.formats.source.class_names import Names, parse_names, read_names, with_names
from detecteval.formats.source.image_files import images_among, images_under, with_image_files, with_images_beside
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import no_such_split, usual_splits, wanted_split

_NAME_FILES = ("classes", "names", "labels", "_darknet")
_MOST_UNNAMED = 10_000  # a larger `nc` is passed over, so that one number cannot fill the memory
_OTHER_FILES = re.compile(r"(.*/)?(classes|names|labels|train|val|valid|test|readme.*|license|notes)", re.IGNORECASE)


class Layout(NamedTuple):
    labels: dict[str, str]  # by image stem
    images: dict[str, str]  # empty where the data set does not list them
    names: Names | None = None
    pose: int = 0
    some_images: dict[str, str] | None = None  # beside the labels, but too few to be the list
    class_count: int = 0


def read(path: Path, side: Side) -> Source:
    layout = _find_layout(path, side)
    if not layout.labels and not layout.images and not side.scored:
        raise InputError(f"{path}: holds no label files (.txt, .xml or .json). Give the folder of the labels.")
    pose = layout.pose or side.pose or _pose_in(side.options["names"], side)
    source = read_text_boxes(layout.labels, str(path), side, pose)
    if layout.names and source.indexed:
        source = with_names(source.shifted(side.offset), layout.names, scored=side.scored)
    elif source.indexed and not side.scored:
        declared = (Key(index) for index in range(layout.class_count))
        source = dataclasses.replace(source, classes=list(dict.fromkeys([*source.classes, *declared])))
    if layout.images and not side.scored:
        source = with_image_files(source, layout.images, f"the images of {path}")
    elif layout.some_images and side.seeks_images:
        source = with_images_beside(source, layout.labels, layout.some_images)
    return dataclasses.replace(source, pose=pose)


def _find_layout(path: Path, side: Side) -> Layout:
    suffix = plain_suffix(path)
    if not path.is_dir():
        if suffix in (".yaml", ".yml"):
            return _from_yaml(path, side)
        return (
            _from_darknet(path, side)
            if suffix == ".data"
            else Layout({path.name.removesuffix(".gz").rpartition(".")[0]: str(path)}, {})
        )
    described = [file for file in sorted(path.glob("*.y*ml")) if re.search(rb"(?m)^\W*names\s*:", read_bytes(file))]
    usual = [file for file in described if file.stem in ("data", "dataset")]
    if len(usual or described) > 1:
        raise InputError(
            f"{path}: several files describe a data set ({examples([f.name for f in described])}). Give one."
        )
    if described and re.search(rb"(?mi)^(val|valid|validation|train|test)\s*:", read_bytes((usual or described)[0])):
        return _from_yaml((usual or described)[0], side)
    if darknet := sorted(path.glob("*.data")):
        return _from_darknet(darknet[0], side)
    layout = _from_folder(_label_folder(path, side), side, root=path)
    if not described:
        return layout
    return layout._replace(names=read_names(described[0], side.options["encoding"]), pose=_pose_in(described[0], side))


def _label_folder(root: Path, side: Side) -> Path:
    if named := side.options["split"]:  # it may lie deeper, as val/day does
        for folder in (root / "labels" / named, root / named / "labels", root / named):
            if folder.is_dir():
                return folder
    folders = {name: path / "labels" if (path / "labels").is_dir() else path for name, path in folders_in(root).items()}
    if usual_splits(folders) and (root / "labels").is_dir() and _label_files(files_under(root / "labels")):
        folders = {name: path for name, path in folders.items() if path.name == "labels"}  # the others hold none
    folders |= folders_in(root / "labels")
    present, split = usual_splits(folders), wanted_split(folders, side)
    if split or (len(present) == 1 and side.options["split"] is None):
        return folders[split or present[0]]
    if present or (side.options["split"] and not side.scored):
        raise no_such_split(root, present, side)
    return root / "labels" if (root / "labels").is_dir() else root


def _swapped(path: Path, old: str, new: str) -> Path:
    """Ultralytics finds labels by replacing the last folder called images."""
    parts = list(path.parts)
    if old in parts:
        parts[len(parts) - 1 - parts[::-1].index(old)] = new
    return Path(*parts)


def _label_files(found: dict[str, str]) -> dict[str, str]:
    """Lists of names or images lie among the labels. They are told by content, since an image may be called test."""
    return {
        stem: path
        for stem, path in with_suffix(found, ".txt").items()
        if not _OTHER_FILES.fullmatch(stem) or re.match(rb"\W*\S+(\s+-?[\d.,e+-]+){4,}\s*(\n|$)", read_bytes(path))
    }


def _from_folder(folder: Path, side: Side, root: Path) -> Layout:
    found = files_under(folder)
    labels, images = _label_files(found), images_among(found)
    some_images = None
    beside = root / _swapped(folder.relative_to(root), "labels", "images")
    if beside != folder and beside.is_dir():
        images = images_under(beside)
    elif not labels.keys() <= set(map(stem_of, images)):
        images, some_images = {}, images
    lists = [
        file
        for place in dict.fromkeys((folder, root))
        for file in (
            *sorted(place.glob("*.names")),
            *(place / f"{stem}{end}" for stem in _NAME_FILES for end in (".txt", ".labels")),
        )
        if file.is_file() and str(file) not in labels.values()
    ]
    return Layout(labels, images, read_names(lists[0], side.options["encoding"]) if lists else None, 0, some_images)


def _from_yaml(path: Path, side: Side) -> Layout:
    from detecteval.formats.files.markup import read_yaml

    content, warnings = read_yaml(path, side.options["encoding"])
    content = content if isinstance(content, dict) else {}
    listed = [name for name, value in content.items() if value and isinstance(name, str)]
    entries = content.get(wanted_split(listed, side))
    entries = [entries] if isinstance(entries, str) else entries
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise no_such_split(path, [name for name in usual_splits(listed) if content[name] != entries], side)
    stated = content["path"] if isinstance(content.get("path"), str) else ""
    # `path` is often that of the machine that trained, so the file's own folder is tried as well.
    roots = [path.parent / stated, path.parent, path.parent.parent / stated, path.parent.parent / "datasets" / stated]
    labels: dict[str, str] = {}
    images: dict[str, str] = {}
    for entry in entries:
        part = _yaml_entry(entry.replace("\\", "/"), roots, path, side)
        prefix = f"{entry.strip('./')}/" if len(entries) > 1 else ""
        labels |= {prefix + name: file for name, file in part.labels.items()}
        images |= {prefix + name: file for name, file in part.images.items()}
    names = parse_names(content["names"], str(path), warnings) if content.get("names") else None
    count = number if isinstance(number := to_id(content.get("nc")), int) and number <= _MOST_UNNAMED else 0
    return Layout(labels, images, names, _pose_numbers(content.get("kpt_shape"), path), class_count=count)


def _pose_in(names: Any, side: Side) -> int:
    """A YAML file that is read for its names alone may still say how long a row is."""
    if not isinstance(names, str | os.PathLike) or plain_suffix(Path(names)) not in (".yaml", ".yml"):
        return 0
    from detecteval.formats.files.markup import read_yaml

    content = read_yaml(Path(names), side.options["encoding"])[0]
    return _pose_numbers(content.get("kpt_shape") if isinstance(content, dict) else None, Path(names))


def _pose_numbers(shape: Any, path: Path) -> int:
    if not shape:
        return 0
    sides = [to_id(value) for value in shape[:3]] if isinstance(shape, list) else []
    if len(sides) != 2 or not isinstance(sides[0], int) or sides[1] not in (2, 3):
        raise InputError(
            f"{path}: kpt_shape is {quoted(sides)}. Give the number of keypoints and 2 or 3, as in [17, 3]."
        )
    return sides[0] * int(sides[1])


def _yaml_entry(entry: str, roots: list[Path], path: Path, side: Side) -> Layout:
    tails = [Path(*Path(entry).parts[start:]) for start in range(len(Path(entry).parts))] or [Path()]
    for tail in (tail for tail in tails if tail == tails[0] or len(tail.parts) > 1 or tail.suffix):
        for place in (root / tail for root in roots):
            if place.is_file():
                return _from_list(place, side)
            labels = place / "labels" if (place / "labels").is_dir() else _swapped(place, "images", "labels")
            if place.is_dir() or labels.is_dir():
                images = (
                    images_under(place / "images" if (place / "images").is_dir() else place) if place.is_dir() else {}
                )
                if not labels.is_dir():
                    raise InputError(
                        f"{path}: the labels of {place} belong in {labels}, which is missing. Put them there."
                    )
                return Layout(_label_files(files_under(labels)), images)
    raise InputError(f"{path}: neither images nor labels are at {roots[0] / entry}. Mend `path` or the split's entry.")


def _from_list(listing: Path, side: Side) -> Layout:
    """A text file of image paths, which are often relative to some other folder than its own."""
    lines = [
        Path(line.strip().replace("\\", "/"))
        for line in read_text(listing, side.options["encoding"])[0].splitlines()
        if line.strip()
    ]
    distinct = len({line.stem for line in lines}) == len(set(lines))
    folders = {folder: _locate(folder, listing) for folder in {line.parent for line in lines}}
    labels: dict[str, str] = {}
    images = {}
    for line in lines:
        name, folder = line.name if distinct else line.as_posix(), folders[line.parent]
        images[name] = str(folder / line.name)
        for label in (_swapped(folder, "images", "labels") / f"{line.stem}.txt", folder / f"{line.stem}.txt"):
            if label.is_file():
                labels.setdefault(stem_of(name), str(label))
    if lines and not labels:
        raise InputError(
            f"{listing}: no label file was found for any of its images, such as {lines[0]}. Check the paths."
        )
    return Layout(labels, images)


def _locate(folder: Path, listing: Path) -> Path:
    for start in range(len(folder.parts) + 1):
        place = listing.parent.joinpath(*folder.parts[start:])
        if place.is_dir() or _swapped(place, "images", "labels").is_dir():
            break
    return place


def _from_darknet(path: Path, side: Side) -> Layout:
    text = read_text(path, side.options["encoding"])[0]
    stated = {
        key.strip(): Path(value.strip().replace("\\", "/"))
        for key, _, value in (line.partition("=") for line in text.splitlines())
    }
    found = {key: file for key, value in stated.items() if (file := _locate(value.parent, path) / value.name).is_file()}
    if listing := found.get(wanted_split(found, side) or side.options["split"] or "train"):
        layout = _from_list(listing, side)
    elif side.options["split"]:
        raise InputError(f"{path}: names no list of images for --split {side.options['split']}. Give train or valid.")
    else:
        layout = _from_folder(path.parent, side, root=path.parent)
    return layout._replace(names=read_names(found["names"], side.options["encoding"])) if "names" in found else layout

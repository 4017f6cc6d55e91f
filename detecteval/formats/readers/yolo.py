"""YOLO and Darknet data sets, and other text files of boxes."""

import dataclasses
import re
from pathlib import Path

from detecteval.data.keys import Key
from detecteval.data.problems import InputError, examples
from detecteval.formats.files.decoding import plain_stem, plain_suffix, read_bytes
from detecteval.formats.files.folders import PickedFiles
from detecteval.formats.readers.class_files import are_files_of_classes, read_files_of_classes
from detecteval.formats.readers.darknet_settings import files_of_darknet
from detecteval.formats.readers.yolo_folders import files_of_root
from detecteval.formats.readers.yolo_labels import read_text_boxes
from detecteval.formats.readers.yolo_lists import files_of_list
from detecteval.formats.readers.yolo_paths import DataSetFiles, label_files, lists_images
from detecteval.formats.readers.yolo_settings import YAML_SUFFIXES, files_of_yaml, pose_in
from detecteval.formats.source.class_names import read_names, with_names
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import refuse_split_of_one_file

_NAMES_ENTRY = rb"(?m)^\W*names\s*:"
_SPLIT_ENTRY = rb"(?mi)^(val|valid|validation|train|test)\s*:"


def read(path: Path | PickedFiles, side: Side) -> Source:
    """`path` is a label file, a folder of them, a list of images, a data set's root, or its data.yaml or .data file."""
    if isinstance(path, PickedFiles):
        return read_files_of_classes(label_files(path.files), path.origin, side)
    files = _files_under_root(path, side) if path.is_dir() else _files_named_by(path, side)
    if not files.labels and not files.images and not side.scored:
        raise InputError(f"{path}: holds no label files (.txt, .xml or .json). Give the folder of the labels.")
    pose = files.pose or side.pose or pose_in(side.options["names"], side)
    if are_files_of_classes(files.labels, side):
        source = read_files_of_classes(files.labels, str(path), side)
    else:
        source = read_text_boxes(files.labels, str(path), side, pose)
    source = source.with_warnings(*files.warnings)
    source = _with_declared_classes(source, files, side)
    source = files.with_images(source, path, side)
    return dataclasses.replace(source, pose=pose)


def _with_declared_classes(source: Source, files: DataSetFiles, side: Side) -> Source:
    if not source.indexed:
        return source
    if files.names:
        return with_names(source.shifted(side.offset), files.names, scored=side.scored)
    if side.scored:
        return source
    declared = [Key(index) for index in range(files.class_count)]
    return dataclasses.replace(source, classes=list(dict.fromkeys([*source.classes, *declared])))


def _files_named_by(path: Path, side: Side) -> DataSetFiles:
    suffix = plain_suffix(path)
    if suffix in YAML_SUFFIXES:
        return files_of_yaml(path, side)
    if suffix == ".data":
        return files_of_darknet(path, side)
    refuse_split_of_one_file(path, side)
    if not side.scored and lists_images(path):
        return files_of_list(path, side)
    return DataSetFiles(labels={plain_stem(path): str(path)}, images={})


def _files_under_root(root: Path, side: Side) -> DataSetFiles:
    description = _description_in(root)
    if description is not None and re.search(_SPLIT_ENTRY, read_bytes(description)):
        return files_of_yaml(description, side)
    darknet_files = sorted(root.glob("*.data"))
    if darknet_files:
        return files_of_darknet(darknet_files[0], side)
    files = files_of_root(root, side)
    if description is None:
        return files
    return files._replace(names=read_names(description, side.options["encoding"]), pose=pose_in(description, side))


def _description_in(root: Path) -> Path | None:
    """The YAML file that names the classes. Among several, data.yaml or dataset.yaml is the one."""
    described = [file for file in sorted(root.glob("*.y*ml")) if re.search(_NAMES_ENTRY, read_bytes(file))]
    usual = [file for file in described if file.stem in ("data", "dataset")]
    candidates = usual or described
    if len(candidates) > 1:
        names = examples([file.name for file in described])
        raise InputError(f"{root}: several files describe a data set ({names}). Give one.")
    return candidates[0] if candidates else None

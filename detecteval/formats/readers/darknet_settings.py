"""Darknet's .data file."""

import os
from pathlib import Path

from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import read_text
from detecteval.formats.readers.yolo_folders import files_in_folder
from detecteval.formats.readers.yolo_lists import files_of_list, possible_folders
from detecteval.formats.readers.yolo_paths import DataSetFiles, stated_path
from detecteval.formats.source.class_names import read_names
from detecteval.formats.source.request import Side
from detecteval.formats.source.splits import no_such_split, usual_splits, wanted_split, warnings_of_pooling


def files_of_darknet(path: Path, side: Side) -> DataSetFiles:
    stated = _stated_paths(path, side)
    found = {key: _located(value, path) for key, value in stated.items()}
    splits = usual_splits(stated)
    if side.options["split"] or any(found[split] for split in splits):
        split = _chosen_split(stated, path, side)
        listing = found[split]
        if listing is None:
            raise InputError(
                f"{path}: the list of {split}, {stated[split]}, is missing. "
                f"Mend the path, or choose another with {spell('split')}."
            )
        files = files_of_list(listing, side)
    else:  # the labels were copied without their lists
        distinct = {stated[split]: split for split in splits}.values()
        pooling = [] if side.scored else warnings_of_pooling(distinct, path, side, choosable=False)
        files = files_in_folder(path.parent, path.parent, side)._replace(warnings=pooling)
    names = found.get("names")
    return files if names is None else files._replace(names=read_names(names, side.options["encoding"]))


def _stated_paths(path: Path, side: Side) -> dict[str, Path]:
    """Of the lines `key = value`."""
    text, _ = read_text(path, side.options["encoding"])
    pairs = (line.partition("=") for line in text.splitlines())
    return {key.strip(): stated_path(value) for key, _, value in pairs if value.strip()}


def _located(stated: Path, stating_file: Path) -> Path | None:
    files = (folder / stated.name for folder in possible_folders(stated.parent, stating_file))
    return next(filter(os.path.isfile, files), None)


def _chosen_split(stated: dict[str, Path], path: Path, side: Side) -> str:
    """The wanted one, or the only one."""
    split = wanted_split(stated, side)
    if split is not None:
        return split
    splits = usual_splits(stated)
    if side.options["split"] or len({stated[name] for name in splits}) > 1:
        raise no_such_split(path, splits, side)
    return splits[0]

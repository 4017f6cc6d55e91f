"""DOTA's quadrilaterals: label files, one per image, and the results of its task 1, one file per class."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from detecteval.data.arrays import Indices
from detecteval.data.keys import Key, bare_stem, to_id, to_name
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import first_text, plain_stem
from detecteval.formats.files.folders import PickedFiles, files_under, with_suffix
from detecteval.formats.readers.class_files import refuse_several_runs, warnings_of_others
from detecteval.formats.readers.dota_folders import by_image, files_of_truth
from detecteval.formats.readers.dota_rows import Rows, label_rows, result_rows
from detecteval.formats.readers.dota_signs import FILE_OF_CLASS, first_telling, holds_labels, holds_results
from detecteval.formats.source.object_ids import places_in_files
from detecteval.formats.source.outlines import are_turned, warnings_of_turned
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes_alone
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import refuse_split_of_one_file
from detecteval.formats.tables.coded import Coded
from detecteval.geometry.corners import boxes_around
from detecteval.geometry.registry import geometry_named


def read(given: Path | PickedFiles, side: Side) -> Source:
    if isinstance(given, PickedFiles):
        return _read_predictions(given.files, given.origin, side)
    if not side.scored:
        return _read_truth(given, side)
    files = files_under(given) if given.is_dir() else {f"{plain_stem(given)}.txt": str(given)}
    return _read_predictions(files, str(given), side)


def _read_truth(path: Path, side: Side) -> Source:
    if not path.is_dir():
        refuse_split_of_one_file(path, side)
        return _read_labels({plain_stem(path): str(path)}, str(path), side)
    files = files_of_truth(path, side)
    if not files.labels:
        raise InputError(f"{path}: holds no label files (.txt). Give the folder of the labels.")
    return files.with_images(_read_labels(files.labels, str(path), side), path, side)


def _read_labels(labels: Mapping[str, str], origin: str, side: Side) -> Source:
    if _are_results(labels):
        raise InputError(f"{origin}: these are results, with a score before the corners. Give the truth first.")
    rows = label_rows(list(labels.values()), side)
    flag = np.nan_to_num(rows.value)
    for row in np.flatnonzero(flag != flag.round()).tolist():
        rows.faults[row] = f"the flag, {flag[row]:g}, looks like a score. Give 0 or 1, and the truth first."
    source = _source_of(rows, Coded(list(labels), rows.file), rows.name, origin, side)
    return dataclasses.replace(source, difficult=flag != 0, ids=places_in_files(rows.file))


def _are_results(texts: Mapping[str, str]) -> bool:
    path = first_telling(map(Path, texts.values()))
    if path is None:
        return False
    start = first_text(path)
    return not holds_labels(start) and holds_results(plain_stem(path), start)


def _read_predictions(files: dict[str, str], origin: str, side: Side) -> Source:
    texts = with_suffix(files, ".txt")
    matches = [match for name in texts if (match := re.fullmatch(FILE_OF_CLASS, name))]
    if matches and not holds_labels(first_text(Path(texts[matches[0].string]))):
        refuse_several_runs(matches, origin)
        source = _read_by_class({match["label"]: texts[match.string] for match in matches}, origin, side)
        others = sorted(texts.keys() - {match.string for match in matches})
        return source.with_warnings(*warnings_of_others(others, origin))
    by_stem = by_image(files, origin)
    if not _are_results(by_stem):
        return _read_by_image(_with_scores_only(label_rows(list(by_stem.values()), side)), by_stem, origin, side)
    if _are_named_by_class(by_stem, origin, side):
        return _read_by_class(by_stem, origin, side)
    return _read_by_image(result_rows(list(by_stem.values()), side), by_stem, origin, side)


def _are_named_by_class(files: Mapping[str, str], origin: str, side: Side) -> bool:
    """A row's first field is an image in the file of a class, and a class in the file of an image."""
    assert side.truth is not None
    images = set(map(bare_stem, side.truth.images))
    are_classes = bool(side.true_classes_among(files))
    if are_classes == images.isdisjoint(files):
        return are_classes
    raise InputError(
        f"{origin}: its rows have a score and four corners, but the truth does not show whether the files "
        f"({examples(list(files))}) stand for classes or for images. Call the file of a class Task1_CLASS.txt."
    )


def _with_scores_only(rows: Rows) -> Rows:
    """Labels that were given as predictions must not be ranked by their flags."""
    values = set(np.unique(rows.value[~np.isnan(rows.value)]).tolist())
    are_flags = values <= {0, 1, 2} and values != {1}
    return rows._replace(value=np.full(rows.value.size, np.nan)) if are_flags else rows


def _read_by_class(files: Mapping[str, str], origin: str, side: Side) -> Source:
    rows = result_rows(list(files.values()), side)
    return _source_of(rows, rows.name, Coded(list(files), rows.file), origin, side)


def _read_by_image(rows: Rows, files: Mapping[str, str], origin: str, side: Side) -> Source:
    return _source_of(rows, Coded(list(files), rows.file), rows.name, origin, side)


def _source_of(rows: Rows, images: Coded, classes: Coded, origin: str, side: Side) -> Source:
    keys, label = _class_keys(classes)
    faults = _faults_of_classes(classes, side) | rows.faults
    has_scores = side.scored and not np.isnan(rows.value).all()
    source = Source(
        origin=origin,
        format="dota",
        images=[Key(None, to_name(name)) for name in images.values],
        classes=keys,
        indexed=all(key.name is None for key in keys),
        image=images.codes,
        label=label,
        box=boxes_around(rows.corners),
        score=rows.value if has_scores else None,
        attributes=side.attributes_of(({} for _ in rows.file), origin),
        place=rows.place,
        faults=faults,
        warnings=rows.warnings,
    )
    geometry = geometry_named(side.reading.geometry)
    if geometry.takes_corners:
        return with_shapes_alone(source, rows.corners, geometry.name)
    if not geometry.is_plain_box:
        return source
    return source.with_warnings(*warnings_of_turned(int(are_turned(rows.corners.reshape(-1, 4, 2)).sum()), origin))


def _class_keys(classes: Coded) -> tuple[list[Key], Indices]:
    """Numbers are indices, as in any label file."""
    classes = classes.mapped(lambda name: str(to_id(name) if name else ""))
    if all(isinstance(to_id(name), int) for name in classes.values if name):
        return [Key(to_id(name)) for name in classes.values], classes.codes
    return [Key(None, name or None) for name in classes.values], classes.codes


def _faults_of_classes(classes: Coded, side: Side) -> dict[int, str]:
    faults: dict[int, str] = {}
    for name in classes.values:
        if re.fullmatch(r"-?\d*\.\d*[1-9]\d*(e-?\d+)?", name):
            option = spell(side.format_option, "yolo")
            cause = f"the class is {name}. DOTA has the corners first and then the class; otherwise give {option}."
            faults |= dict.fromkeys(np.flatnonzero(classes.rows_holding(name)).tolist(), cause)
    return faults

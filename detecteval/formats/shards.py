"""One set of predictions in several files, split by image. Its images and classes are joined once, for all parts."""

import dataclasses
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices, first_of_each
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.files.decoding import PARQUET_SUFFIXES, plain_suffix
from detecteval.formats.files.folders import PickedFiles, files_under
from detecteval.formats.files.json_text import JSON_SUFFIXES
from detecteval.formats.files.patterns import matching
from detecteval.formats.join.classes import find_classes
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source

_SUFFIXES = (*JSON_SUFFIXES, *PARQUET_SUFFIXES, ".csv", ".tsv")
_SUFFIXES_OF_ONE_IMAGE = (".txt", ".xml")  # a folder of these has a file per image, and no parts
_SUFFIXES_WITHOUT_BOXES = (".log", ".md", ".crc", ".html", ".pdf", ".svg", ".png", ".jpg", ".jpeg")
_NO_PART = -1


class Shards(NamedTuple):
    paths: list[Path]
    warnings: Sequence[CodedWarning] = ()  # of files beside them that are not read


class NotOneSetError(InputError):
    """The files cannot be parts of one set of predictions. They may be several models."""

    origin = ""  # the folder or pattern

    @classmethod
    def of(cls, origin: str, message: str) -> "NotOneSetError":
        error = cls(message)
        error.origin = origin
        return error


def find_shards(given: Any) -> Shards | None:
    """The parts in a folder, a glob or a list of paths; None for anything else."""
    if isinstance(given, list | tuple) and given and all(map(_is_path, given)):
        return Shards([path for item in given for path in _files_meant(item) or [Path(item)]])
    if not _is_path(given):
        return None
    if os.path.isdir(given):  # noqa: PTH112  (unlike Path's method, it accepts any text, however long)
        return _shards_in_folder(Path(given))
    paths = _files_meant(given)
    return Shards(paths) if paths else None


def picked_by_class(shards: Shards, origin: str, side: Side) -> PickedFiles | None:
    """Files that are split by class, and not by image, are no shards. They are read together."""
    if not all(plain_suffix(path) == ".txt" and path.is_file() for path in shards.paths):
        return None
    from detecteval.formats.readers.class_files import are_files_of_classes
    from detecteval.formats.readers.dota_signs import are_dota
    from detecteval.formats.readers.yolo_paths import label_files

    if side.format == "dota" or (side.format is None and side.columns is None and are_dota(shards.paths)):
        return PickedFiles(origin, shards.paths, "dota")
    picked = PickedFiles(origin, shards.paths)
    return picked if are_files_of_classes(label_files(picked.files), side) else None


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _files_meant(pattern: str | os.PathLike[str]) -> list[Path]:
    return [path for path in matching(pattern) if path.suffix or not _is_bookkeeping(path)]


def _shards_in_folder(folder: Path) -> Shards | None:
    from detecteval.formats.readers.registry import detect_format, without_logs

    names = without_logs(files_under(folder)).values()
    of_one_image = sum(name.endswith(_SUFFIXES_OF_ONE_IMAGE) for name in names)
    if 2 * of_one_image >= len(names):  # spares a large folder of labels the rest
        return None
    files = [path for path in map(Path, names) if not _is_bookkeeping(path)]
    parts = [path for path in files if plain_suffix(path) in _SUFFIXES]
    # A text file among parts is a note; but a table or two among label files and images are no parts.
    alike = max(Counter(map(plain_suffix, parts)).values(), default=0)
    if alike <= of_one_image or detect_format(parts[0]) not in ("coco", "table"):
        return None
    return Shards(parts, _unread_warnings(folder, files))


def _is_bookkeeping(path: Path) -> bool:
    """Spark and Dask write such files as _SUCCESS and _metadata beside the parts."""
    return path.name.startswith("_")


def _unread_warnings(folder: Path, files: list[Path]) -> list[CodedWarning]:
    known = (*_SUFFIXES, *_SUFFIXES_WITHOUT_BOXES)
    unread = [path.relative_to(folder).as_posix() for path in files if plain_suffix(path) not in known]
    if not unread:
        return []
    message = (
        f"{counted(len(unread), 'file')} in {folder} ({examples(unread)}) not read: only {', '.join(_SUFFIXES)} "
        "count as parts. Convert or rename any that holds predictions."
    )
    return [warning_codes.DATA_UNUSED.saying(message)]


def outline_of(source: Source) -> Source:
    """All that joining needs: every image and class, and one row of each image."""
    rows = np.zeros(source.image.size, bool)
    rows[first_of_each(source.image)] = True
    if source.shapes is not None:  # the truth may need the sizes of masks for its polygons
        source = dataclasses.replace(source, sizes=source.shapes.image_sizes(source.image, source.known_sizes()))
    return dataclasses.replace(source.keep(rows), shapes=None, unboxed=None, warnings=()).portable()


def combined(outlines: Sequence[Source], origin: str) -> Source:
    """The outlines of the parts as that of the whole."""
    filled = [part for part in outlines if part.image.size] or list(outlines)
    if len({(part.layout, part.indexed) for part in filled}) > 1:
        message = f"{origin}: its parts give boxes or classes in different ways. Write them all alike."
        raise NotOneSetError.of(origin, message)
    images, image = _pooled([(part.images, part.image) for part in outlines])
    classes, label = _pooled([(part.classes, part.label) for part in outlines])
    scores = [part.score for part in outlines if part.score is not None]
    return Source(
        origin=origin,
        format=filled[0].format,
        images=images,
        lists_images=all(part.lists_images for part in filled),
        sizes=_pooled_sizes(outlines, images),
        classes=classes,
        indexed=filled[0].indexed,
        image=image,
        label=label,
        box=np.concatenate([part.box for part in outlines]),
        layout=filled[0].layout,
        score=np.concatenate([np.empty(0), *scores]),
        place=lambda row: origin,
    )


def _pooled(parts: Sequence[tuple[Sequence[Key], Indices]]) -> tuple[list[Key], Indices]:
    """From each part's keys and its rows' codes into them: the distinct keys, and all rows' codes into those."""
    code_of: dict[Key, int] = {}
    columns = []
    for keys, codes in parts:
        new_codes = [code_of.setdefault(key, len(code_of)) for key in keys]
        columns.append(np.array(new_codes, np.int32)[codes])
    return list(code_of), np.concatenate(columns)


def _pooled_sizes(outlines: Sequence[Source], images: Sequence[Key]) -> Floats:
    """Of an image that several parts list, the size that the last one gives."""
    size_of: dict[Key, Floats] = {}
    for part in outlines:
        size_of.update(zip(part.images, part.known_sizes(), strict=True))
    return np.array([size_of[key] for key in images]).reshape(-1, 2)


class Assignment(NamedTuple):
    """One part's share of the join."""

    images: list[int]  # for each of its keys, the index in the truth
    classes: list[int]
    held: Indices  # the truth's images on which it has predictions


def assignments(truth: Source, whole: Source, outlines: Sequence[Source]) -> list[Assignment]:
    index = ImageIndex(truth.images, truth.origin)
    image_positions, _ = index.find(whole.images, whole.origin, own_ids=whole.lists_images)
    class_positions, _ = find_classes(truth, whole)
    image_of = dict(zip(whole.images, image_positions, strict=True))
    class_of = dict(zip(whole.classes, class_positions, strict=True))
    owner = np.full(len(truth.images), _NO_PART)
    shares = []
    for number, part in enumerate(outlines):
        images = [image_of[key] for key in part.images]
        classes = [class_of[key] for key in part.classes]
        row_images = np.array(images, np.int32)[part.image]
        held = np.setdiff1d(row_images, [ABSENT]).astype(np.int32)
        shared = held[owner[held] != _NO_PART]
        if shared.size:
            raise NotOneSetError.of(whole.origin, _not_split_by_image(truth, outlines[owner[shared[0]]], part, shared))
        owner[held] = number
        shares.append(Assignment(images, classes, held))
    return shares


def _not_split_by_image(truth: Source, earlier: Source, later: Source, shared: Indices) -> str:
    names = [str(truth.images[image]) for image in shared.tolist()]
    return (
        f"{earlier.origin} and {later.origin} both hold predictions for "
        f"{counted(shared.size, 'image')} ({examples(names)}). Parts of one set must be split by image; "
        "if these are different models, give each file to compare, as with FOLDER/*.json."
    )

"""One set of predictions in several files, split by image. Its images and classes are joined once, for all parts."""

import dataclasses
import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, Indices, first_of_each
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, counted, examples
from detecteval.formats.files.decoding import plain_suffix
from detecteval.formats.join.classes import find_classes
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.source import Source

_SUFFIXES = (".json", ".parquet", ".pq", ".csv", ".tsv")
_SUFFIXES_OF_ONE_IMAGE = (".txt", ".xml")  # a folder with these has a file per image, and no parts
_NO_PART = -1


def find_shards(given: Any) -> list[Path] | None:
    """The parts in a folder, a glob or a list of paths; None for anything else."""
    if isinstance(given, list | tuple) and given and all(map(_is_path, given)):
        return [Path(item) for item in given]
    if not _is_path(given):
        return None
    # Unlike Path's methods, these accept any text, however long.
    if os.path.isdir(given):  # noqa: PTH112
        return _shards_in_folder(Path(given))
    if os.path.exists(given):  # noqa: PTH110
        return None
    names = glob.glob(str(given), recursive=True)  # noqa: PTH207
    return [Path(name) for name in sorted(names)] or None


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _shards_in_folder(folder: Path) -> list[Path] | None:
    from detecteval.formats.files.folders import files_under
    from detecteval.formats.readers.registry import detect_format

    files = [path for name, path in files_under(folder).items() if not _is_bookkeeping(name)]
    if any(path.endswith(_SUFFIXES_OF_ONE_IMAGE) for path in files):
        return None
    parts = [path for path in map(Path, files) if plain_suffix(path) in _SUFFIXES]
    if parts and detect_format(parts[0]) in ("coco", "table"):
        return parts
    return None


def _is_bookkeeping(relative_name: str) -> bool:
    """Spark and Dask write such files as _SUCCESS and _metadata beside the parts."""
    _, _, name = relative_name.rpartition("/")
    return name.startswith("_")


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
        raise InputError(f"{origin}: its parts give boxes or classes in different ways. Write them all alike.")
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
            raise _not_split_by_image(truth, outlines[owner[shared[0]]], part, shared)
        owner[held] = number
        shares.append(Assignment(images, classes, held))
    return shares


def _not_split_by_image(truth: Source, earlier: Source, later: Source, shared: Indices) -> InputError:
    names = [str(truth.images[image]) for image in shared.tolist()]
    return InputError(
        f"{earlier.origin} and {later.origin} both hold predictions for "
        f"{counted(shared.size, 'image')} ({examples(names)}). Parts of one set must be split by image; "
        "if these are different models, give each file to compare, as with FOLDER/*.json."
    )

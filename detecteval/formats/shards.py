"""One set of predictions in several files, split by image. Its images and classes are joined once, for all parts."""

import dataclasses
import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Indices, first_of_each
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, counted, examples
from detecteval.formats.files.decoding import plain_suffix
from detecteval.formats.join.classes import find_classes
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.source import Source
from detecteval.geometry.masks import Segmentations, sizes_of_masks

_SUFFIXES = (".json", ".parquet", ".pq", ".csv", ".tsv")


def find_shards(given: Any) -> list[Path] | None:
    """The parts in a folder, a glob or a list of paths; None for anything else."""
    if isinstance(given, list | tuple) and given and all(isinstance(item, str | os.PathLike) for item in given):
        return [Path(item) for item in given]
    if not isinstance(given, str | os.PathLike) or (os.path.exists(given) and not os.path.isdir(given)):  # noqa: PTH110, PTH112
        return None
    if not os.path.isdir(given):  # noqa: PTH112
        return [Path(name) for name in sorted(glob.glob(str(given), recursive=True))] or None  # noqa: PTH207
    from detecteval.formats.files.folders import files_under
    from detecteval.formats.readers.registry import detect_format

    found = [path for name, path in files_under(Path(given)).items() if not name.rpartition("/")[2].startswith("_")]
    if any(path.endswith((".txt", ".xml")) for path in found):
        return None
    parts = [path for path in map(Path, found) if plain_suffix(path) in _SUFFIXES]
    return parts if parts and detect_format(parts[0]) in ("coco", "table") else None


def outline_of(source: Source) -> Source:
    """All that joining needs: every image and class, and one row of each image."""
    rows = np.zeros(source.image.size, bool)
    rows[first_of_each(source.image)] = True
    if isinstance(source.shapes, Segmentations):  # the truth may need their sizes for its polygons
        source = dataclasses.replace(source, sizes=sizes_of_masks(source.shapes, source.image, source.known_sizes()))
    return dataclasses.replace(source.keep(rows), shapes=None, unboxed=None, warnings=()).portable()


def combined(outlines: Sequence[Source], origin: str) -> Source:
    """The outlines of the parts as that of the whole."""
    filled = [one for one in outlines if one.image.size] or list(outlines)
    if len({(one.layout, one.indexed) for one in filled}) > 1:
        raise InputError(f"{origin}: its parts give boxes or classes in different ways. Write them all alike.")
    images = {key: size for one in outlines for key, size in zip(one.images, one.known_sizes(), strict=True)}
    image_code = {key: code for code, key in enumerate(images)}
    class_code = {key: code for code, key in enumerate(dict.fromkeys(key for one in outlines for key in one.classes))}

    def recoded(keys: Sequence[Key], codes: Indices, code_of: dict[Key, int]) -> Indices:
        return np.array([code_of[key] for key in keys], np.int32)[codes]

    return Source(
        origin=origin,
        format=filled[0].format,
        images=list(images),
        lists_images=all(one.lists_images for one in filled),
        sizes=np.array(list(images.values())).reshape(-1, 2),
        classes=list(class_code),
        indexed=filled[0].indexed,
        image=np.concatenate([recoded(one.images, one.image, image_code) for one in outlines]),
        label=np.concatenate([recoded(one.classes, one.label, class_code) for one in outlines]),
        box=np.concatenate([one.box for one in outlines]),
        layout=filled[0].layout,
        score=np.concatenate([np.empty(0) if one.score is None else one.score for one in outlines]),
        place=lambda row: origin,
    )


class Assignment(NamedTuple):
    """One part's share of the join."""

    images: list[int]  # for each of its keys, the index in the truth
    classes: list[int]
    held: Indices  # the truth's images on which it has predictions


def assignments(truth: Source, whole: Source, outlines: Sequence[Source]) -> list[Assignment]:
    found = ImageIndex(truth.images, truth.origin).find(whole.images, whole.origin, own_ids=whole.lists_images)[0]
    image_of = dict(zip(whole.images, found, strict=True))
    class_of = dict(zip(whole.classes, find_classes(truth, whole)[0], strict=True))
    owner, shares = np.full(len(truth.images), -1), []
    for index, one in enumerate(outlines):
        images = [image_of[key] for key in one.images]
        held = np.setdiff1d(np.array(images, np.int32)[one.image], [ABSENT]).astype(np.int32)
        if (shared := held[owner[held] >= 0]).size:
            names = [str(truth.images[image]) for image in shared.tolist()]
            raise InputError(
                f"{outlines[owner[shared[0]]].origin} and {one.origin} both hold predictions for "
                f"{counted(shared.size, 'image')} ({examples(names)}). Parts of one set must be split by image; "
                "if these are different models, give each file to compare, as with FOLDER/*.json."
            )
        owner[held] = index
        shares.append(Assignment(images, [class_of[key] for key in one.classes], held))
    return shares

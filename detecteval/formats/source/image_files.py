"""The image files themselves: which there are, and how large. Only headers are read."""

import dataclasses
import math
import struct
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.keys import Key, stem_of, to_name
from detecteval.data.problems import counted, examples
from detecteval.formats.files.folders import files_under
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.source import Source

_ORIENTATION, _QUARTER_TURNS = 274, (5, 6, 7, 8)


def images_among(files: Mapping[str, str]) -> dict[str, str]:
    return {name: path for name, path in files.items() if stem_of(name) != name}


def images_under(folder: Path) -> dict[str, str]:
    return images_among(files_under(folder))


def with_image_files(source: Source, files: Mapping[str, str], origin: str) -> Source:
    """Notes where each image's file is. A side that could not list its images takes `files` as its list."""
    keys, paths = [Key(None, to_name(name)) for name in files], list(files.values())
    source = source.named_like(keys)
    found = ImageIndex(keys, origin).find(source.images, source.origin, own_ids=True)[0]
    if source.lists_images:
        known = dataclasses.replace(source, files=[None if index == ABSENT else paths[index] for index in found])
        extra = [str(keys[index]) for index in sorted(set(range(len(keys))) - set(found))]
        message = (
            f"{counted(len(extra), 'image')} in {origin} ({examples(extra)}) are not listed in {source.origin} and "
            "were not evaluated. If they are true negatives, list them there."
        )
        return known.with_warnings(warning_codes.IMAGES_NOT_EVALUATED.saying(message)) if extra else known

    position = np.array(found, np.int32)
    image, faults = position[source.image], dict(source.faults)
    for row in np.flatnonzero(image == ABSENT).tolist():
        name = source.images[source.image[row]]
        faults.setdefault(row, f"the image {name} is not in {origin}. Add the image, or remove its objects.")
    sizes = np.full((len(keys), 2), np.nan)
    if source.sizes is not None:
        sizes[position[position >= 0]] = source.sizes[position >= 0]
    if all(key.id is not None for key in source.images):  # keep the ids, which the other side may use
        for key, index in zip(source.images, found, strict=True):
            if index != ABSENT:
                keys[index] = Key(key.id, keys[index].name)
    return dataclasses.replace(
        source, images=keys, lists_images=True, files=paths, sizes=sizes, aliases=None, image=image, faults=faults
    )


def with_images_beside(source: Source, annotated: Collection[str], images: Mapping[str, str]) -> Source:
    """Images that lie among the annotation files, and have none, are true negatives. `annotated` holds stems."""
    bare = [name for name in images if stem_of(name) not in annotated]
    if len(bare) in (0, len(images)):
        return source  # a few previews are not a list of the images
    stems = set(map(stem_of, images))
    if not (lacking := [stem for stem in annotated if stem not in stems]):
        return with_image_files(source, images, f"the images of {source.origin}")
    message = (
        f"{counted(len(bare), 'image')} without annotations in {source.origin} ({examples(bare)}) not counted as true "
        f"negatives, since the folder lacks {counted(len(lacking), 'annotated image')} ({examples(lacking)}). "
        "Give the folder of all images with --images DIR."
    )
    return source.with_warnings(warning_codes.IMAGES_NOT_EVALUATED.saying(message))


def with_measured_sizes(source: Source, wanted: Flags) -> Source:
    """Fills in the unknown sizes of the `wanted` images from their files."""
    if source.files is None:
        return source
    sizes = source.known_sizes().copy()
    for index in np.flatnonzero(wanted & np.isnan(sizes[:, 0])).tolist():
        if path := source.files[index]:
            sizes[index] = image_size(path)
    return dataclasses.replace(source, sizes=sizes)


def image_size(path: str) -> tuple[float, float]:
    """Width and height as the image is shown, after its EXIF rotation. NaN for a missing, damaged or unknown file."""
    from PIL import Image

    Image.preinit()
    try:
        with Path(path).open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            start = file.read(16)
            if not any(accept and accept(start) for _, accept in Image.OPEN.values()):
                Image.init()
            # Not Image.open, whose guard against decoding huge images would refuse to tell their size.
            for opener, accept in Image.OPEN.values():
                if accept and accept(start) is True:
                    file.seek(0)
                    image = opener(file, path)
                    if image.format == "TIFF":  # Pillow turns these itself
                        return image.size
                    # The base method, since PNG's own would decode the pixels.
                    turned = Image.Image.getexif(image).get(_ORIENTATION) in _QUARTER_TURNS
                    return (image.height, image.width) if turned else image.size
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error):
        pass  # whoever needs the size names the image
    return math.nan, math.nan

"""The image files themselves: which there are, and how large. Only headers are read."""

import dataclasses
import math
import struct
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.keys import Key, has_image_suffix, stem_of, to_name
from detecteval.data.problems import counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.folders import files_under
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

_EXIF_ORIENTATION = 274
_QUARTER_TURNS = (5, 6, 7, 8)
_MAGIC_BYTES = 16  # what Pillow tells formats apart by
_DICOM_PREAMBLE = 128  # bytes before its mark
_DICOM_MARK = b"DICM"
_DICOM_SUFFIXES = (".dcm", ".dicom")
_UNKNOWN_SIZE = (math.nan, math.nan)


def images_among(files: Mapping[str, str]) -> dict[str, str]:
    return {name: path for name, path in files.items() if has_image_suffix(name)}


def images_under(folder: Path) -> dict[str, str]:
    return images_among(files_under(folder))


def with_image_files(source: Source, files: Mapping[str, str | None], origin: str) -> Source:
    """Notes where each image's file is. A side that could not list its images takes `files` as its list."""
    file_keys = [Key(None, to_name(name)) for name in files]
    paths = list(files.values())
    source = source.named_like(file_keys)
    file_of_image = ImageIndex(file_keys, origin).find(source.images, source.origin, own_ids=True)[0]
    if not source.lists_images:
        return _with_files_as_images(source, file_keys, paths, np.array(file_of_image, np.int32), origin)

    image_paths = [None if file == ABSENT else paths[file] for file in file_of_image]
    source = dataclasses.replace(source, files=image_paths)
    listed = set(file_of_image)
    unlisted = [str(key) for file, key in enumerate(file_keys) if file not in listed]
    return with_unlisted_images_noted(source, unlisted, origin)


def with_unlisted_images_noted(source: Source, unlisted: list[str], origin: str) -> Source:
    """`unlisted` are images in `origin` that the side's own list lacks."""
    if not unlisted:
        return source
    message = (
        f"{counted(len(unlisted), 'image')} in {origin} ({examples(unlisted)}) are not listed in {source.origin} and "
        "were not evaluated. If they are true negatives, list them there."
    )
    return source.with_warnings(warning_codes.IMAGES_NOT_EVALUATED.saying(message))


def _with_files_as_images(
    source: Source, file_keys: list[Key], paths: list[str | None], file_of_image: Indices, origin: str
) -> Source:
    file_of_row = file_of_image[source.image]
    faults = dict(source.faults)
    remedy = f"Add the image, or remove its objects; to evaluate a part of the truth, give {spell('only_images')}."
    for row in np.flatnonzero(file_of_row == ABSENT).tolist():
        name = source.images[source.image[row]]
        faults.setdefault(row, f"the image {name} is not in {origin}. {remedy}")
    return dataclasses.replace(
        source,
        images=_with_ids_of(source, file_keys, file_of_image),
        lists_images=True,
        files=paths if any(paths) else None,
        sizes=_sizes_by_file(source, len(paths), file_of_image),
        aliases=None,
        image=file_of_row,
        faults=faults,
    )


def _with_ids_of(source: Source, file_keys: list[Key], file_of_image: Indices) -> list[Key]:
    """Where all of a side's images have ids, they are kept, since the other side may use them."""
    if any(image.id is None for image in source.images):
        return file_keys
    keys = list(file_keys)
    for image, file in zip(source.images, file_of_image.tolist(), strict=True):
        if file != ABSENT:
            keys[file] = Key(image.id, keys[file].name)
    return keys


def _sizes_by_file(source: Source, file_count: int, file_of_image: Indices) -> Floats:
    sizes = np.full((file_count, 2), np.nan)
    if source.sizes is not None:
        has_file = file_of_image >= 0
        sizes[file_of_image[has_file]] = source.sizes[has_file]
    return sizes


def with_images_beside(source: Source, annotated: Collection[str], images: Mapping[str, str]) -> Source:
    """Images that lie among the annotation files, and have none, are true negatives. `annotated` holds stems."""
    bare = [name for name in images if stem_of(name) not in annotated]
    if len(bare) in (0, len(images)):
        return source  # a few previews are not a list of the images
    stems = set(map(stem_of, images))
    lacking = [stem for stem in annotated if stem not in stems]
    if not lacking:
        return with_image_files(source, images, f"the images of {source.origin}")
    message = (
        f"{counted(len(bare), 'image')} without annotations in {source.origin} ({examples(bare)}) not counted as true "
        f"negatives, since the folder lacks {counted(len(lacking), 'annotated image')} ({examples(lacking)}). "
        f"Give the folder of all images with {spell('images', placeholder='DIR')}."
    )
    return source.with_warnings(warning_codes.IMAGES_NOT_EVALUATED.saying(message))


def with_measured_sizes(source: Source, wanted: Flags) -> Source:
    """Fills in the unknown sizes of the `wanted` images from their files."""
    if source.files is None:
        return source
    sizes = source.known_sizes().copy()
    unknown = np.isnan(sizes[:, 0])
    for index in np.flatnonzero(wanted & unknown).tolist():
        path = source.files[index]
        if path:
            sizes[index] = image_size(path)
    return dataclasses.replace(source, sizes=sizes)


def image_size(path: str) -> tuple[float, float]:
    """Width and height as the image is shown, after its EXIF rotation. NaN for a missing, damaged or unknown file."""
    try:
        with Path(path).open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _size_in_header(file, path)
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error):
        return _UNKNOWN_SIZE  # whoever needs the size names the image


def _size_in_header(file: BinaryIO, path: str) -> tuple[float, float]:
    is_dicom = file.read(_DICOM_PREAMBLE + len(_DICOM_MARK))[_DICOM_PREAMBLE:] == _DICOM_MARK
    file.seek(0)
    if not is_dicom and (image := _open_header(file, path)) is not None:
        return _size_as_shown(image)
    if is_dicom or path.lower().endswith(_DICOM_SUFFIXES):  # old files lack the mark
        return _size_of_dicom(file)
    return _UNKNOWN_SIZE


def _size_of_dicom(file: BinaryIO) -> tuple[float, float]:
    import pydicom

    try:
        header = pydicom.dcmread(file, stop_before_pixels=True, force=True, specific_tags=["Columns", "Rows"])
        size = int(header.Columns), int(header.Rows)
    except Exception:  # pydicom has no one kind of error for a damaged file
        return _UNKNOWN_SIZE
    return size if min(size) > 0 else _UNKNOWN_SIZE


def _open_header(file: BinaryIO, path: str) -> "Image | None":
    """Not `Image.open`, whose guard against decoding huge images would refuse to tell their size."""
    from PIL import Image

    magic = file.read(_MAGIC_BYTES)
    file.seek(0)
    for load_formats in (Image.preinit, Image.init):  # the common formats, and only then all
        load_formats()
        for opener, accepts in Image.OPEN.values():
            if accepts and accepts(magic) is True:
                return opener(file, path)
    return None


def _size_as_shown(image: "Image") -> tuple[int, int]:
    from PIL.Image import Image

    if image.format == "TIFF":  # Pillow turns these itself
        return image.size
    exif = Image.getexif(image)  # the base method, since PNG's own would decode the pixels
    if exif.get(_EXIF_ORIENTATION) in _QUARTER_TURNS:
        return image.height, image.width
    return image.size

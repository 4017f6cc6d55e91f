"""Open Images' verified labels: which classes an image was found to hold, and which to lack."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.keys import Key, to_name
from detecteval.data.problems import CodedWarning, InputError, quoted
from detecteval.formats.files.numbers import to_flag
from detecteval.formats.tables.image_columns import IMAGE_ID, IMAGE_NAME, distinct_images
from detecteval.formats.tables.read import read_table
from detecteval.formats.tables.table import Table
from detecteval.options.inputs import TableInput

_CLASS = ("label_name", "class_name", "category_name", "class", "label", "category", "class_id", "category_id")
_PRESENCE = ("confidence_image_label", "confidence", "present", "positive")

Label = tuple[str, bool]  # a class, and whether the image holds it


class ImageLabels(NamedTuple):
    origin: str
    images: list[Key]
    labels: list[list[Label]]  # per image
    warnings: Sequence[CodedWarning]

    def classes(self) -> list[str]:
        return sorted({name for own in self.labels for name, _ in own})


def read_image_labels(given: TableInput, encoding: str | None) -> ImageLabels:
    table = read_table(given, [IMAGE_NAME + IMAGE_ID, _CLASS, _PRESENCE], origin="the image labels", encoding=encoding)
    images, image, warnings = distinct_images(table)
    names, name = table.text(table.need(*_CLASS))
    classes = [to_name(cell) or "" for cell in names]
    lacks_image = np.array([key == Key(None) for key in images], bool)[image]
    lacks_class = np.array([not own for own in classes], bool)[name]
    is_blank = lacks_image | lacks_class
    if is_blank.any():
        raise InputError(f"{table.place(int(is_blank.argmax()))}: the image or the class is blank. Fill it in.")
    labels: list[list[Label]] = [[] for _ in images]
    for own_image, own_name, is_present in zip(image.tolist(), name.tolist(), _presence(table), strict=True):
        labels[own_image].append((classes[own_name], is_present))
    return ImageLabels(table.origin, images, labels, [*table.warnings, *warnings])


def _presence(table: Table) -> list[bool]:
    column = table.need(*_PRESENCE)
    values, codes = table.text(column)
    flags = []
    for code, value in enumerate(values):
        try:
            flags.append(to_flag(value or "blank"))
        except ValueError:
            raise InputError(
                f"{table.place(int((codes == code).argmax()))}: {table.header[column]} is {quoted(value)}. Give 1 for "
                "a class that is there and 0 for one that is not; labels made by a machine do not count as verified."
            ) from None
    return [flags[code] for code in codes.tolist()]

"""Tables with one row per image: its group, or its attributes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.tables.identifiers import group_names
from detecteval.formats.tables.image_columns import (
    IMAGE_ID,
    IMAGE_NAME,
    PERSON,
    distinct_images,
    with_ids,
)
from detecteval.formats.tables.read import read_table, table_of_columns
from detecteval.formats.tables.table import Table

_GROUP = (*with_ids("group"), *PERSON, "case_id", *with_ids("study", "exam"), "case", *with_ids("video"))


class ImageTable(NamedTuple):
    origin: str
    images: list[Key]
    columns: dict[str, list[str]]  # per image
    warnings: Sequence[CodedWarning]

    def rows_for(self, images: Sequence[Key], origin: str) -> list[int]:
        """The row of each of `images`, or ABSENT. Rows for other images are passed over."""
        rows = [ABSENT] * len(images)
        for row, index in enumerate(ImageIndex(images, origin).find(self.images, self.origin)[0]):
            if index != ABSENT:
                if rows[index] != ABSENT and any(c[row] != c[rows[index]] for c in self.columns.values()):
                    raise InputError(f"{self.origin}: the image {images[index]} is listed in two ways. Keep one.")
                rows[index] = row
        return rows


def per_image(table: Table, columns: Sequence[int]) -> ImageTable:
    keys, images, warnings = distinct_images(table)
    if Key(None) in keys:
        raise InputError(
            f"{table.place(images.tolist().index(keys.index(Key(None))))}: the image is blank. Name it in every row."
        )
    found = {}
    for column in columns:
        values, codes = table.text(column)
        of_image: dict[int, int] = {}
        for row, (image, code) in enumerate(zip(images.tolist(), codes.tolist(), strict=True)):
            if of_image.setdefault(image, code) != code:
                raise InputError(
                    f"{table.place(row)}: {table.header[column]} of the image {keys[image]} is {values[code]!r} here "
                    f"and {values[of_image[image]]!r} above. Keep one."
                )
        found[table.header[column].strip()] = [values[of_image[image]] for image in range(len(keys))]
    return ImageTable(table.origin, keys, found, [*table.warnings, *warnings])


def read_groups(given: Any, encoding: str | None) -> ImageTable:
    """`given` is a table of image and group, or a mapping from the one to the other."""
    if isinstance(given, Mapping):
        by_id = all(not isinstance(image, str) and isinstance(to_id(image), int) for image in given)
        table = table_of_columns(
            {"image_id" if by_id else "image": list(map(str, given)), "group": list(given.values())}, "the groups"
        )
    else:
        table = read_table(given, [IMAGE_NAME + IMAGE_ID, _GROUP], origin="the groups", encoding=encoding)
    column = table.need(*_GROUP)
    groups, alike = group_names(table.text(column), table.origin)
    people = table.columns_called(*PERSON)

    def differs(other: int) -> bool:
        """Studies may lie within the groups; but if patients do, the groups may be a trial's arms."""
        theirs = table.text(other)
        return any(theirs.values) and not (theirs.decides(groups) and (other not in people or groups.decides(theirs)))

    rivals = table.rivals(column, table.columns_called(*(name for name in _GROUP if name != "case")), "group", differs)
    warnings = [*table.warnings, *rivals, *alike]
    return per_image(dataclasses.replace(table, columns={**table.columns, column: groups}, warnings=warnings), [column])


def groups_of(images: Sequence[Key], origin: str, table: ImageTable) -> tuple[str, ...]:
    (column,) = table.columns.values()
    groups = tuple("" if row == ABSENT else column[row] for row in table.rows_for(images, origin))
    if lacking := [str(key) for key, group in zip(images, groups, strict=True) if is_missing(group)]:
        raise InputError(
            f"{table.origin}: no group is given for {counted(len(lacking), 'image')} ({examples(lacking)}). "
            "List every image with its group, the empty ones too."
        )
    return groups

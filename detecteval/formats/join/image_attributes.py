"""Tables with one row per image: its group, or its attributes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from detecteval.data import warning_codes
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.identifiers import group_names
from detecteval.formats.tables.image_columns import (
    IMAGE_ID,
    IMAGE_NAME,
    PERSON,
    STAND_INS,
    distinct_images,
    with_ids,
    with_image_column,
)
from detecteval.formats.tables.read import read_table, table_of_columns
from detecteval.formats.tables.table import Table
from detecteval.options.inputs import GroupsInput

_GROUP = (*with_ids("group"), *PERSON, "case_id", *with_ids("study", "exam"), "case", *with_ids("video"))


class ImageTable(NamedTuple):
    origin: str
    images: list[Key]
    columns: dict[str, list[str]]  # per image
    warnings: Sequence[CodedWarning]

    def rows_for(self, images: Sequence[Key], origin: str) -> list[int]:
        """The row of each of `images`, or ABSENT. Rows for other images are passed over."""
        indices, _ = ImageIndex(images, origin).find(self.images, self.origin)
        rows = [ABSENT] * len(images)
        for row, index in enumerate(indices):
            if index == ABSENT:
                continue
            earlier = rows[index]
            if earlier != ABSENT and any(values[row] != values[earlier] for values in self.columns.values()):
                raise InputError(f"{self.origin}: the image {images[index]} is listed in two ways. Keep one.")
            rows[index] = row
        return rows


def per_image(table: Table, columns: Sequence[int]) -> ImageTable:
    """The table's `columns`, with one value for each image however many rows it has."""
    keys, image_of_row, warnings = distinct_images(table)
    images = image_of_row.tolist()
    if Key(None) in keys:
        first_blank = images.index(keys.index(Key(None)))
        remedy = table.remedy(first_blank, "Name it in every row.")
        raise InputError(f"{table.place(first_blank)}: the image is blank. {remedy}")
    for column in columns:
        table.find(table.header[column].strip())  # refuses a title that two columns have
    values = {table.header[column].strip(): _value_of_each(table, column, keys, images) for column in columns}
    return ImageTable(table.origin, keys, values, [*table.warnings, *warnings])


def _value_of_each(table: Table, column: int, keys: list[Key], image_of_row: list[int]) -> list[str]:
    values, codes = table.text(column)
    code_of_image: dict[int, int] = {}
    for row, (image, code) in enumerate(zip(image_of_row, codes.tolist(), strict=True)):
        earlier = code_of_image.setdefault(image, code)
        if earlier != code:
            rounding = [warning.message for warning in table.warnings if warning.code == warning_codes.IDS_ROUNDED.name]
            raise InputError(
                f"{table.place(row)}: {table.header[column]} of the image {keys[image]} is {values[code]!r} here "
                f"and {values[earlier]!r} above. {' '.join(rounding) or 'Keep one.'}"
            )
    return [values[code_of_image[image]] for image in range(len(keys))]


def read_groups(given: GroupsInput, encoding: str | None) -> ImageTable:
    """`given` is a table of image and group, or a mapping from the one to the other."""
    if isinstance(given, Mapping):
        table = _table_of_mapping(given)
    else:
        table = read_table(given, [IMAGE_NAME + IMAGE_ID, _GROUP], origin="the groups", encoding=encoding)
    column = table.need(*_GROUP)
    if table.find(*STAND_INS) != column:  # a patient may stand for an image, but not for both it and its group
        table = with_image_column(table)
    groups, alike = group_names(table.text(column), table.origin)
    warnings = [*table.warnings, *_rival_groups(table, column, groups), *alike]
    settled = dataclasses.replace(table, columns={**table.columns, column: groups}, warnings=warnings)
    return per_image(settled, [column])


def _table_of_mapping(groups: Mapping[Any, Any]) -> Table:
    """Whole numbers are ids, and text is a name."""
    are_ids = all(not isinstance(image, str) and isinstance(to_id(image), int) for image in groups)
    image_column = "image_id" if are_ids else "image"
    return table_of_columns({image_column: list(map(str, groups)), "group": list(groups.values())}, "the groups")


def _rival_groups(table: Table, column: int, groups: Coded) -> list[CodedWarning]:
    people = table.columns_called(*PERSON)

    def differs(other: int) -> bool:
        """Studies may lie within the groups; but if patients do, the groups may be a trial's arms."""
        theirs = table.text(other)
        if not any(theirs.values):
            return False
        if not theirs.decides(groups):
            return True
        return other in people and not groups.decides(theirs)

    candidates = table.columns_called(*(name for name in _GROUP if name != "case"))
    return table.rivals(column, candidates, "group", differs)


def groups_of(images: Sequence[Key], origin: str, table: ImageTable) -> tuple[str, ...]:
    (column,) = table.columns.values()
    groups = tuple("" if row == ABSENT else column[row] for row in table.rows_for(images, origin))
    lacking = [str(key) for key, group in zip(images, groups, strict=True) if is_missing(group)]
    if lacking:
        raise InputError(
            f"{table.origin}: no group is given for {counted(len(lacking), 'image')} ({examples(lacking)}). "
            "List every image with its group, the empty ones too."
        )
    return groups

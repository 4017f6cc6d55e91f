"""Tables with one row per image: its group, or its attributes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Indices
from detecteval.data.problems import InputError, Notice, counted, examples
from detecteval.formats.cells import group_names, image_names
from detecteval.formats.join_images import ABSENT, ImageIndex
from detecteval.formats.numbers import is_missing
from detecteval.formats.source import Key, to_id
from detecteval.formats.table import Coded, Table
from detecteval.formats.tables import read_table, table_of_columns


def with_ids(*names: str) -> tuple[str, ...]:
    return tuple(name + ending for name in names for ending in ("", "_id"))


_SURE_NAME = ("image", "file_name", "file", "image_name", "image_path", "image_file", "img", "path", "fname")
IMAGE_NAME = (*_SURE_NAME, "frame", "image_index")  # beside an id, the last two are mere numbers
IMAGE_ID = ("image_id", "img_id")
PERSON = with_ids("patient", "subject", "participant")
_GROUP = (*with_ids("group"), *PERSON, "case_id", *with_ids("study", "exam"), "case", *with_ids("video"))


def image_keys(table: Table) -> tuple[list[Key], Indices]:
    """The distinct pairs of image id and name in a table, and which one each row holds. A blank one is Key(None)."""
    table.need(*IMAGE_NAME, *IMAGE_ID)
    by_id = table.find(*IMAGE_ID)
    by_name = table.find(*(IMAGE_NAME if by_id is None else _SURE_NAME))
    ids = None if by_id is None else image_names(table.text(by_id)).mapped(lambda c: str(to_id(c)) if c else "")
    names = None if by_name is None else image_names(table.text(by_name))
    pairs, codes = Coded.pairs(ids, names)
    return [Key(to_id(number), name or None) for number, name in pairs], codes


def distinct_images(table: Table) -> tuple[list[Key], Indices, list[Notice]]:
    """One key per image, for a table that others are joined to. Where id and name disagree, the name wins."""
    keys, codes = image_keys(table)
    if len({key.id for key in keys}) == len({key.name for key in keys}) == len(keys) or not (
        any(key.name for key in keys) and any(key.id is not None for key in keys)
    ):
        return keys, codes, []
    commonest_first = np.argsort(-np.bincount(codes, minlength=len(keys)), kind="stable").tolist()
    full = [keys[code] for code in commonest_first if None not in keys[code]]
    id_of, name_of = {key.name: key.id for key in reversed(full)}, {key.id: key.name for key in reversed(full)}
    several = {key.name for key in full if id_of[key.name] != key.id}
    if len(several) > len(id_of) / 2 and len(full) == len(name_of) > len(id_of) + 1:
        return keys, codes, []  # the names recur, as those of frames do, and the ids tell the images apart

    def settled(key: Key) -> Key:
        name = key.name or name_of.get(key.id)
        return key if name is None else Key(id_of[name] if name_of.get(id_of.get(name)) == name else None, name)

    merged: dict[Key, int] = {}
    position = np.array([merged.setdefault(settled(key), len(merged)) for key in keys], np.int32)
    odd = list(dict.fromkeys(key.name for key in full if settled(key) != key))
    message = (
        f"The name and the id disagree for {counted(len(odd), 'image')} of {table.origin} ({examples(odd)}); the name "
        "was followed. If the ids are the right ones, drop the column of names."
    )
    return list(merged), position[codes], [Notice("image-name-and-id-disagree", message)] if odd else []


class ImageTable(NamedTuple):
    origin: str
    images: list[Key]
    columns: dict[str, list[str]]  # per image
    notices: Sequence[Notice]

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
    keys, images, notices = distinct_images(table)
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
    return ImageTable(table.origin, keys, found, [*table.notices, *notices])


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
    notices = [*table.notices, *rivals, *alike]
    return per_image(dataclasses.replace(table, columns={**table.columns, column: groups}, notices=notices), [column])


def groups_of(images: Sequence[Key], origin: str, table: ImageTable) -> tuple[str, ...]:
    (column,) = table.columns.values()
    groups = tuple("" if row == ABSENT else column[row] for row in table.rows_for(images, origin))
    if lacking := [str(key) for key, group in zip(images, groups, strict=True) if is_missing(group)]:
        raise InputError(
            f"{table.origin}: no group is given for {counted(len(lacking), 'image')} ({examples(lacking)}). "
            "List every image with its group, the empty ones too."
        )
    return groups

"""The columns of a table that say which image, or which person, a row belongs to."""

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.tables.identifiers import image_names
from detecteval.formats.tables.table import Coded, Table


def with_ids(*names: str) -> tuple[str, ...]:
    return tuple(name + ending for name in names for ending in ("", "_id"))


_SURE_NAME = ("image", "file_name", "file", "image_name", "image_path", "image_file", "img", "path", "fname")
IMAGE_NAME = (*_SURE_NAME, "frame", "image_index")  # beside an id, the last two are mere numbers
IMAGE_ID = ("image_id", "img_id")
PERSON = with_ids("patient", "subject", "participant")


def image_keys(table: Table) -> tuple[list[Key], Indices]:
    """The distinct pairs of image id and name in a table, and which one each row holds. A blank one is Key(None)."""
    table.need(*IMAGE_NAME, *IMAGE_ID)
    by_id = table.find(*IMAGE_ID)
    by_name = table.find(*(IMAGE_NAME if by_id is None else _SURE_NAME))
    ids = None if by_id is None else image_names(table.text(by_id)).mapped(lambda c: str(to_id(c)) if c else "")
    names = None if by_name is None else image_names(table.text(by_name))
    pairs, codes = Coded.pairs(ids, names)
    return [Key(to_id(number), name or None) for number, name in pairs], codes


def distinct_images(table: Table) -> tuple[list[Key], Indices, list[CodedWarning]]:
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
    return list(merged), position[codes], [warning_codes.IMAGE_NAME_AND_ID_DISAGREE.saying(message)] if odd else []

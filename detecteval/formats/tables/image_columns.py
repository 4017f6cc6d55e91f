"""The columns of a table that say which image, or which person, a row belongs to."""

import dataclasses

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Indices
from detecteval.data.columns import Id
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.doubts import name_warnings
from detecteval.formats.tables.identifiers import image_names
from detecteval.formats.tables.table import Table


def with_ids(*names: str) -> tuple[str, ...]:
    """Each name as it is and with `_id`."""
    return tuple(name + ending for name in names for ending in ("", "_id"))


_SURE_NAME = ("image", "file_name", "file", "image_name", "image_path", "image_file", "img", "path", "fname")
IMAGE_NAME = (*_SURE_NAME, "frame", "image_index")  # beside an id, the last two are mere numbers
IMAGE_ID = ("image_id", "img_id")
PERSON = with_ids("patient", "subject", "participant")
# Medical data sets, such as RSNA's, name an image after what it shows.
STAND_INS = ("sop_instance_uid", "series_uid", "series_instance_uid", "study_instance_uid", "patient_id")


def with_image_column(table: Table, *more_stand_ins: str) -> Table:
    """Where no column is called after the images, the finest one that may stand in for them is."""
    if table.columns_called(*IMAGE_NAME, *IMAGE_ID):
        return table
    column = table.find(*more_stand_ins, *STAND_INS)
    if column is None:
        return table
    table = table.with_warnings(*name_warnings(table, [column]))
    header = [*table.header[:column], "image_id", *table.header[column + 1 :]]
    return dataclasses.replace(table, header=header, stand_in=table.header[column])


def image_keys(table: Table) -> tuple[list[Key], Indices]:
    """The distinct pairs of image id and name in a table, and which one each row holds. A blank one is Key(None)."""
    table.need(*IMAGE_NAME, *IMAGE_ID)
    id_column = table.find(*IMAGE_ID)
    name_titles = IMAGE_NAME if id_column is None else _SURE_NAME
    name_column = table.find(*name_titles)
    ids = None
    if id_column is not None:
        ids = image_names(table.text(id_column)).mapped(_plain_id)
    names = None
    if name_column is not None:
        names = image_names(table.text(name_column))
    pairs, codes = Coded.pairs(ids, names)
    return [Key(to_id(image_id), name or None) for image_id, name in pairs], codes


def _plain_id(cell: str) -> str:
    return str(to_id(cell)) if cell else ""


def distinct_images(table: Table) -> tuple[list[Key], Indices, list[CodedWarning]]:
    """One key per image, for a table that others are joined to. Where id and name disagree, the name wins."""
    keys, codes = image_keys(table)
    if not _may_disagree(keys):
        return keys, codes, []
    pairing = _Pairing(keys, codes)
    if pairing.names_recur():
        return keys, codes, []

    position_of: dict[Key, int] = {}
    positions = [position_of.setdefault(pairing.settled(key), len(position_of)) for key in keys]
    new_codes = np.array(positions, np.int32)[codes]
    return list(position_of), new_codes, _disagreement_warnings(pairing.disputed_names(), table.origin)


def _may_disagree(keys: list[Key]) -> bool:
    """Whether there are both ids and names, and they are not one to one."""
    ids = {key.id for key in keys}
    names = {key.name for key in keys}
    if len(ids) == len(names) == len(keys):
        return False
    return ids != {None} and names != {None}


class _Pairing:
    """Which id goes with which name, by the most rows."""

    def __init__(self, keys: list[Key], codes: Indices) -> None:
        row_counts = np.bincount(codes, minlength=len(keys))
        commonest_first = np.argsort(-row_counts, kind="stable").tolist()
        self.full_keys = [keys[code] for code in commonest_first if None not in keys[code]]
        self.id_of: dict[str | None, Id | None] = {}
        self.name_of: dict[Id | None, str | None] = {}
        for key in self.full_keys:
            self.id_of.setdefault(key.name, key.id)
            self.name_of.setdefault(key.id, key.name)

    def names_recur(self) -> bool:
        """Whether most names have several ids, as those of video frames do. The ids then tell the images apart."""
        name_count = len(self.id_of)
        id_count = len(self.name_of)
        with_several_ids = {key.name for key in self.full_keys if self.id_of[key.name] != key.id}
        each_id_has_one_name = len(self.full_keys) == id_count
        return each_id_has_one_name and len(with_several_ids) > name_count / 2 and id_count > name_count + 1

    def settled(self, key: Key) -> Key:
        """The key's name, with its usual id unless that id usually has another name."""
        name = key.name or self.name_of.get(key.id)
        if name is None:
            return key
        usual_id = self.id_of.get(name)
        if self.name_of.get(usual_id) == name:
            return Key(usual_id, name)
        return Key(None, name)

    def disputed_names(self) -> list[str | None]:
        names = [key.name for key in self.full_keys if self.settled(key) != key]
        return list(dict.fromkeys(names))


def _disagreement_warnings(names: list[str | None], origin: str) -> list[CodedWarning]:
    if not names:
        return []
    message = (
        f"The name and the id disagree for {counted(len(names), 'image')} of {origin} ({examples(names)}); the name "
        "was followed. If the ids are the right ones, drop the column of names."
    )
    return [warning_codes.IMAGE_NAME_AND_ID_DISAGREE.saying(message)]

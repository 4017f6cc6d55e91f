"""Entries of `evalImgs` that put off their matching, so that `accumulate` can do it for all batches at once."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Final

import numpy as np

from detecteval.compat.originals import OriginalCOCOeval
from detecteval.data.arrays import Floats

MATCHED = "dtMatched"  # in an entry of evalImgs whose dtMatches cannot tell a match from none
OBJECT_KEYS = ("id", "area", "ignore", "iscrowd")
RESULT_KEYS = ("id", "area", "score")

Rows = tuple[Any, ...]  # the values under those keys, one record after another
# All that the matching of one image and class depends on: the objects and the results under the keys above, their IoUs
# by falling score, the bytes of the IoU thresholds, the cap, and the class. The garbage collector soon stops visiting
# a plain tuple, which matters with a hundred thousand of them.
Cell = tuple[Rows, Rows, Floats | None, bytes, int, Any]
OBJECTS: Final = 0
RESULTS: Final = 1
IOUS: Final = 2
THRESHOLDS: Final = 3
CAP: Final = 4


class Entry(dict[str, Any]):
    """pycocotools' dictionary, filled at its first use. Until then it has its `cell`, and nobody has changed it."""

    __slots__ = ("cell", "size")
    cell: Cell | None
    size: Any

    def __bool__(self) -> bool:
        return self.cell is not None or len(self) > 0

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        if self.cell is None:
            return dict, (dict(self),)
        return unread_entry, (dict.__getitem__(self, "image_id"), self.cell, self.size)

    def _fill(self) -> None:
        if self.cell is not None:
            dict.update(self, judged(dict.__getitem__(self, "image_id"), self.cell, self.size))
            self.cell = None


def _after_filling(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Entry):
                argument._fill()
        return method(*arguments, **keywords)

    return call


_OPERATORS = ("contains", "delitem", "eq", "getitem", "ior", "iter", "len", "ne", "or", "repr", "reversed", "ror")
_METHODS = ("__setitem__", "clear", "copy", "get", "items", "keys", "pop", "popitem", "setdefault", "update", "values")
for _name in (*map("__{}__".format, _OPERATORS), *_METHODS):
    setattr(Entry, _name, _after_filling(getattr(dict, _name)))


def unread_entry(image: Any, cell: Cell, size: Any) -> Entry:
    entry = Entry(image_id=image)  # not empty, since C code takes an empty dictionary at its word
    entry.cell = cell
    entry.size = size
    return entry


def judged(image: Any, cell: Cell, size: Any) -> dict[str, Any]:
    """pycocotools' entry, except that ids have no say in the matching."""
    object_rows, result_rows, ious, thresholds, cap, label = cell
    objects = _records_in(object_rows, OBJECT_KEYS)
    results = _records_in(result_rows, RESULT_KEYS)
    given_ids = (_renumber(objects), _renumber(results)) if has_odd_ids(cell) else None
    key = image, label
    evaluation = SimpleNamespace(
        params=SimpleNamespace(useCats=1, iouThrs=np.frombuffer(thresholds)),
        ious={key: [] if ious is None else ious},
        _gts={key: objects},
        _dts={key: results},
    )
    entry: dict[str, Any] = OriginalCOCOeval.evaluateImg(evaluation, image, label, size, cap)
    if given_ids:
        _restore_ids(entry, *given_ids)
    return entry


def has_odd_ids(cell: Cell) -> bool:
    """pycocotools keeps ids in an array of floats, where only those above 0 mean "matched"."""
    ids = cell[OBJECTS][:: len(OBJECT_KEYS)] + cell[RESULTS][:: len(RESULT_KEYS)]
    return any(isinstance(given, str) or given <= 0 for given in ids)


def _records_in(rows: Rows, keys: tuple[str, ...]) -> list[dict[str, Any]]:
    width = len(keys)
    return [dict(zip(keys, rows[start : start + width], strict=True)) for start in range(0, len(rows), width)]


def _renumber(records: list[dict[str, Any]]) -> list[Any]:
    """Number the records from 1, and return the ids they had by that number."""
    given = [0, *(record["id"] for record in records)]
    for number, record in enumerate(records, 1):
        record["id"] = number
    return given


def _restore_ids(entry: dict[str, Any], object_ids: list[Any], result_ids: list[Any]) -> None:
    entry[MATCHED] = entry["dtMatches"] > 0
    entry["gtIds"] = [object_ids[number] for number in entry["gtIds"]]
    entry["dtIds"] = [result_ids[number] for number in entry["dtIds"]]
    entry["dtMatches"] = _given_partners(entry["dtMatches"], object_ids)
    entry["gtMatches"] = _given_partners(entry["gtMatches"], result_ids)


def _given_partners(partners: Floats, given_ids: list[Any]) -> Floats:
    """The partners' numbers as their ids. A text id does not fit into the array, so there the number stays."""
    restored = []
    for number in partners.astype(int).flat:
        given = given_ids[number]
        restored.append(number if isinstance(given, str) else given)
    return np.array(restored, float).reshape(partners.shape)

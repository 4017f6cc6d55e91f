"""The keys of JSON records that were not read, though they could bear on the score."""

import io
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from detecteval.data import warning_codes
from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.source import Source

if TYPE_CHECKING:
    from detecteval.formats.tables.unused import Bearing

# With no other key than these, nothing need be looked up, or imported.
_OF_RECORDS = frozenset(
    "id image_id category_id file_name category_name bbox score area iscrowd segmentation keypoints".split()  # noqa: SIM905
)
_AROUND_RECORDS = frozenset(
    "info description url version year contributor date_created licenses name images license coco_url flickr_url "  # noqa: SIM905
    "height width date_captured annotations counts size categories supercategory".split()
)
_EXCERPTS = 16
_EXCERPT_BYTES = 8192
_OVERLAP_BYTES = 64  # so that no key of a small file is cut in two
_KEY = re.compile(rb'"([\w -]{1,40})"\s*:')
_NOTHING = rb"(?:0(?:\.0+)?|false|null|\[\s*0\s*,\s*0\s*\])\s*[,}]"


def with_unused_keys(source: Source, records: Iterable[Any], read: Collection[str] = ()) -> Source:
    """The records' dictionaries, such as CVAT's `attributes`, are looked into too."""
    mappings = [record for record in records if isinstance(record, dict | Mapping)]
    other_keys = set().union(*mappings) - _OF_RECORDS
    if not other_keys and source.format == "coco":  # whose boxes are lists
        return source
    from detecteval.formats.tables.unused import unused_warnings

    values = _values_by_key(mappings)

    def departs(key: str, neutral: float) -> bool:
        return any(_departs(value, neutral) for value in values[key])

    titles = [key for key in values if key not in read]
    lacks_crowds = source.crowd is not None and not source.crowd.any()
    return source.with_warnings(*unused_warnings(source.origin, titles, _bearings(lacks_crowds), departs))


def _bearings(with_crowds: bool) -> list["Bearing"]:
    from detecteval.formats.tables.unused import OF_BOXES, Bearing

    crowds = Bearing(warning_codes.DATA_UNUSED, ("is_crowd", "crowd"), "A crowd is marked by iscrowd in its record.")
    return [*OF_BOXES, crowds] if with_crowds else list(OF_BOXES)


def _bearing_keys(keys: Iterable[Any]) -> set[str]:
    from detecteval.formats.tables.table import header_key

    known = {header_key(title) for bearing in _bearings(with_crowds=True) for title in bearing.titles}
    return {key for key in keys if isinstance(key, str) and header_key(key) in known}


def _values_by_key(records: list[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Of the keys that may bear on the score."""
    inner = [value for record in records for value in record.values() if type(value) is dict]
    mappings = records + inner
    keys = sorted(_bearing_keys(set().union(*mappings)))
    return {key: [mapping[key] for mapping in mappings if key in mapping] for key in keys}


def _departs(value: Any, neutral: float) -> bool:
    if isinstance(value, list | tuple):
        return any(abs(number_of(item) - neutral) > 0 for item in value)
    return value is True or abs(number_of(value) - neutral) > 0


def may_have_unused_keys(given: Path | bytes) -> bool:
    """For text that the scanner reads, which passes over other keys. If so, it must be parsed to be sure.

    A second pass would cost as much as the scan. So only where excerpts show a reason is the whole text searched.
    """
    try:
        seen = _other_keys(_excerpts(given))
        if not seen or ("attributes" not in seen and not _bearing_keys(seen)):
            return False
        text = given.read_bytes() if isinstance(given, Path) else given
    except OSError:
        return False  # the reader says what is wrong
    keys = _bearing_keys(_other_keys(text))
    return any(re.search(rb'"%s"\s*:(?!\s*%s)' % (re.escape(key.encode()), _NOTHING), text) for key in keys)


def _other_keys(text: bytes) -> set[str]:
    return {key.decode() for key in {match[1] for match in _KEY.finditer(text)}} - _OF_RECORDS - _AROUND_RECORDS


def _excerpts(given: Path | bytes) -> bytes:
    """Evenly spread from the start to the end. They cover the whole of a small file."""
    with given.open("rb", buffering=0) if isinstance(given, Path) else io.BytesIO(given) as file:
        last_start = max(0, file.seek(0, io.SEEK_END) - _EXCERPT_BYTES)
        step = max(_EXCERPT_BYTES - _OVERLAP_BYTES, last_start // _EXCERPTS)
        excerpts = []
        for start in (*range(0, last_start, step), last_start):
            file.seek(start)
            excerpts.append(file.read(_EXCERPT_BYTES))
    return b"\n".join(excerpts)

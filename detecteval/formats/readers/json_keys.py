"""The keys of JSON records that were not read, though they could bear on the score."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from detecteval.data import warning_codes
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import CodedWarning
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_columns import ROLES
from detecteval.formats.readers.box_sides import own_fields
from detecteval.formats.readers.json_fields import as_flag, is_nested
from detecteval.formats.readers.other_columns import WHEREABOUTS, warning_of_merged_images
from detecteval.formats.source.source import Source
from detecteval.formats.tables.table import header_key
from detecteval.formats.tables.unused import OF_BOXES, Bearing, unused_warnings

_CROWD = Bearing(warning_codes.DATA_UNUSED, (*ROLES["crowd"], "crowds"), "A crowd is marked by iscrowd in its record.")
_DIFFICULT = Bearing(
    warning_codes.DATA_UNUSED,
    (*ROLES["difficult"], "difficulties"),
    "A difficult object is marked by difficult in its own record.",
)
_PLACING = {header_key(title): title for title in WHEREABOUTS}


def unused_key_warnings(
    source: Source, records: Sequence[Any], outer: Sequence[Any] = (), *, of_boxes: bool, read: Collection[str] = ()
) -> list[CodedWarning]:
    """`records` are those of the source's rows, and the `outer` ones hold them."""
    warnings = _warnings(source.origin, [*outer, *records], OF_BOXES, read) if of_boxes else []
    for bearing, flags in ((_CROWD, source.crowd), (_DIFFICULT, source.difficult)):
        if flags is not None:
            unflagged = itertools.compress(records, ~flags)
            warnings += _warnings(source.origin, [*(() if flags.any() else outer), *unflagged], [bearing], read)
    return warnings


def _warnings(
    origin: str, records: Iterable[Any], bearings: Sequence[Bearing], read: Collection[str]
) -> list[CodedWarning]:
    """The records' dictionaries, such as CVAT's `attributes`, are looked into too."""
    mappings = [record for record in records if isinstance(record, dict | Mapping)]
    mappings += [value for record in mappings for value in record.values() if type(value) is dict]

    def departs(key: str, neutral: float) -> bool:
        return any(_departs(mapping[key], neutral) for mapping in mappings if key in mapping)

    titles = sorted(key for key in set().union(*mappings) if isinstance(key, str) and key not in read)
    return unused_warnings(origin, titles, bearings, departs)


def _departs(value: Any, neutral: float) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return any(abs(number_of(item) - neutral) > 0 or as_flag(item) for item in items)


def bearing_keys(keys: Iterable[str], *, of_boxes: bool) -> set[str]:
    bearings = (_CROWD, _DIFFICULT, *(OF_BOXES if of_boxes else ()))
    known = {header_key(title) for bearing in bearings for title in bearing.titles}
    return {key for key in keys if header_key(key) in known}


def rival_keys(keys: Iterable[Any], *, scored: bool) -> list[str]:
    """Those that are marked as this side's, such as pred_box among predictions."""
    titles = sorted(map(str, keys))
    return [titles[position] for names in own_fields(titles, scored=scored).values() for position in names]


def warnings_of_rival_keys(keys: Iterable[Any], origin: str, *, scored: bool) -> list[CodedWarning]:
    """COCO's own keys keep the meaning that COCO gives them."""
    rivals = tuple(rival_keys(keys, scored=scored))
    consequence = (
        "In COCO's records, category_id, bbox and score are read. "
        f"If those are not the {'predicted' if scored else 'true'} ones, put these in their place."
    )
    return unused_warnings(origin, rivals, [Bearing(warning_codes.DATA_UNUSED, rivals, consequence)], lambda *_: True)


def placing_keys(keys: Iterable[Any]) -> list[str]:
    """Those that say where an image is from, such as video_id."""
    return sorted(key for key in keys if isinstance(key, str) and header_key(key) in _PLACING)


def warnings_of_merged_images(records: Sequence[tuple[Key, Mapping[str, Any]]], origin: str) -> list[CodedWarning]:
    """Each record comes with the image that it was taken to be of."""
    for key in placing_keys(set().union(*(record for _, record in records))):
        values = ((image, record.get(key)) for image, record in records)
        places = {(image, to_id(value)) for image, value in values if not is_nested(value) and value not in (None, "")}
        if len(places) > len({image for image, _ in places}):
            return [warning_of_merged_images(origin, _PLACING[header_key(key)])]
    return []

"""The saved form of one model's matches, with its boxes where they were kept."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array
from detecteval.data.columns import Checked, Images, Predictions, Truth, regions_of
from detecteval.data.problems import CodedWarning
from detecteval.data.warning_codes import CODES
from detecteval.detection.clipping import Edges
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps
from detecteval.geometry.registry import geometry_named
from detecteval.geometry.stored import as_arrays, of_arrays
from detecteval.kernels.loops import IGNORED
from detecteval.storage.kinds import (
    FLAG,
    ID,
    JSON,
    TEXT,
    WHOLE,
    Column,
    Keyed,
    Kind,
    Maybe,
    Reader,
    Record,
    Several,
    Values,
    Writer,
    require,
)
from detecteval.storage.settings import PROTOCOL

_LARGEST_INDEX = 2**31


class _AnyArray(Kind):
    def written(self, value: Any, writer: Writer) -> Any:
        return writer.add(value)

    def read(self, entry: Any, reader: Reader) -> Any:
        return reader.array(entry)


SHAPES = Keyed(_AnyArray())  # their geometry checks them
NAMES = Several(TEXT)
CLASSES = Several(TEXT, "classes")
ATTRIBUTES = Keyed(Several(TEXT, "images", list))
WARNINGS = Several(Record(CodedWarning, code=TEXT, message=TEXT, fix=NAMES), container=list)
IMAGES = Record(
    Images,
    ids=Several(ID, "images"),
    names=Several(Maybe(TEXT), "images"),
    sizes=Column(np.float64, "images", 2),
    groups=Maybe(Several(TEXT, "images")),
    files=Maybe(Several(Maybe(TEXT), "images")),
    checked=Maybe(Several(Record(Checked, absent=NAMES, partial=NAMES, boxless=NAMES), "images")),
)


def index(length: str, among: str | int, least: int = 0) -> Column:
    return Column(np.int32, length, among=among, least=least)


def boxes(length: str) -> Column:
    return Column(np.float64, length, 4, finite=True)


def _ranking(starts: Array, **columns: Array) -> Ranking:
    ranking = Ranking(starts, **columns)
    require(starts[0] == 0 and starts[-1] == len(ranking) and _never_falls(starts), "the classes' rows do not add up")
    return ranking


def _never_falls(values: Array) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def _matches(**parts: Any) -> Matches:
    matches = Matches(**parts)
    protocol = matches.protocol
    classes = len(matches.classes)
    require(matches.ranking.starts.size == classes + 1 == len(set(matches.classes)) + 1, "the classes do not add up")
    require(len(matches.frequencies) in (0, classes), "the classes do not add up")
    require((np.diff(matches.paired) > 0).all(), "the matches are out of order")
    wanted = (len(protocol.sizes), matches.paired.size, len(protocol.iou))
    require(matches.outcome.shape == wanted, "the outcomes do not fit the protocol")
    return matches


_MATCHES = Record(
    _matches,
    protocol=PROTOCOL,
    images=IMAGES,
    classes=CLASSES,
    frequencies=NAMES,
    in_pixels=FLAG,
    object_image=index("objects", "images"),
    object_label=index("objects", "classes"),
    object_ignored=Column(np.uint8, "objects"),
    lost_to_cap=Column(np.bool_, "objects"),
    object_strata=Maybe(Values("objects", None)),
    object_ids=Maybe(Values("objects")),
    ranking=Record(
        _ranking,
        starts=Column(np.int64, None),
        source=index("rows", _LARGEST_INDEX),
        image=index("rows", "images"),
        score=Column(np.float64, "rows"),
        rank=index("rows", _LARGEST_INDEX),
    ),
    excused=Column(np.uint8, "rows"),
    paired=index("pairs", "rows"),
    outcome=Column(np.uint8, None, "pairs", None, among=IGNORED + 1),
    partner=index("pairs", "objects", least=-1),
    spare_image=index("spare rows", "images"),
    spare_label=index("spare rows", "classes"),
)
OVERLAPS = Record(
    Overlaps, row=index("overlaps", "rows"), object=index("overlaps", "objects"), iou=Column(np.float64, "overlaps")
)

# The boxes of both sides. The objects' images and classes are those of the matches.
_OBJECTS = Record(
    dict,
    dict,
    box=boxes("objects"),
    area=Column(np.float64, "objects"),
    crowd=Column(np.bool_, "objects"),
    difficult=Column(np.bool_, "objects"),
    shapes=SHAPES,
)
_PREDICTIONS = Record(
    dict,
    dict,
    image=index("predictions", "images"),
    label=index("predictions", "classes"),
    score=Column(np.float64, "predictions"),
    box=boxes("predictions"),
    area=Maybe(Column(np.float64, "predictions")),
    shapes=SHAPES,
)
_REGIONS = Record(dict, dict, image=index("regions", "images"), box=boxes("regions"), shapes=SHAPES)


def _parts_of(matched: Matched) -> dict[str, Any]:
    parts = matched._asdict() | dict.fromkeys(("objects", "predictions", "regions"))
    if matched.scene is None:
        return parts
    truth, predictions = matched.scene
    geometry = geometry_named(matched.matches.protocol.geometry)
    if truth.regions is not None:
        parts["regions"] = _columns_of(truth.regions, geometry.of_regions().name)
    return parts | {
        "objects": _columns_of(truth, geometry.name),
        "predictions": _columns_of(predictions, geometry.name),
    }


def _columns_of(side: Truth | Predictions, geometry: str) -> dict[str, Any]:
    return vars(side) | {"shapes": as_arrays(geometry, side.shapes)}


def _with_shapes(columns: Mapping[str, Any], geometry: str) -> dict[str, Any]:
    return {**columns, "shapes": of_arrays(geometry, columns["shapes"], len(columns["box"]))}


def _matched(matches: Matches, objects: Any, predictions: Any, regions: Any, **parts: Any) -> Matched:
    require(np.isfinite(matches.ranking.score).all(), "a score is NaN or infinite")
    require(parts["overlaps"] is None or _never_falls(parts["overlaps"].row), "the overlaps are out of order")
    require(all(warning.code in CODES for warning in parts["warnings"]), "a warning is not known")
    scene = None if objects is None else _scene(matches, objects, predictions, regions)
    return Matched(matches, scene=scene, **parts)


def _scene(matches: Matches, objects: Any, predictions: Any, regions: Any) -> tuple[Truth, Predictions]:
    geometry = geometry_named(matches.protocol.geometry)
    predicted = Predictions(**_with_shapes(predictions, geometry.name))
    require(matches.ranking.source.max(initial=-1) < predicted.score.size, "a row lies beyond the predictions")
    require(np.isfinite(predicted.score).all(), "a score is NaN or infinite")
    if regions is not None:
        regions = regions_of(matches.images, **_with_shapes(regions, geometry.of_regions().name))
    truth = Truth(
        images=matches.images,
        classes=matches.classes,
        frequencies=matches.frequencies,
        in_pixels=matches.in_pixels,
        image=matches.object_image,
        label=matches.object_label,
        strata=matches.object_strata,
        ids=matches.object_ids,
        regions=regions,
        **_with_shapes(objects, geometry.name),
    )
    return truth, predicted


MATCHED = Record(
    _matched,
    _parts_of,
    matches=_MATCHES,
    warnings=WARNINGS,
    settings=JSON,
    overlaps=Maybe(OVERLAPS),
    edges=Maybe(Record(Edges, on=WHOLE, beyond=WHOLE)),
    objects=Maybe(_OBJECTS),
    predictions=Maybe(_PREDICTIONS),
    regions=Maybe(_REGIONS),
)

"""The saved form of an `Evaluator`, which its pickles hold. The fields are its attributes, without their underscore."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from detecteval.api.all_batches import Part
from detecteval.api.batch_classes import MergedLabels
from detecteval.api.batch_files import FilesBeside
from detecteval.data.keys import Key
from detecteval.formats.batches import Entry
from detecteval.formats.checks.fitting.kept import KeptImage
from detecteval.formats.join.image_attributes import ImageTable
from detecteval.formats.join.verified import Verification
from detecteval.formats.source.class_tree import ClassTree
from detecteval.formats.source.image_labels import ImageLabels
from detecteval.formats.source.source import Source
from detecteval.geometry.base import GatheredShapes
from detecteval.geometry.registry import geometry_named
from detecteval.geometry.stored import as_arrays, of_arrays
from detecteval.storage import archive
from detecteval.storage.kinds import (
    FLAG,
    ID,
    JSON,
    NUMBER,
    TEXT,
    WHOLE,
    Apart,
    Column,
    Keyed,
    Kind,
    Maybe,
    Plain,
    Record,
    Several,
)
from detecteval.storage.matches import MATCHED, NAMES, SHAPES, WARNINGS, boxes, index
from detecteval.storage.settings import PLAN, PROTOCOL

_HOLDS = "evaluator"
_KEY = Record(Key, id=ID, name=Maybe(TEXT))
_KEYS = Several(_KEY, container=list)
_NAMES_BY_LABEL = Keyed(TEXT, WHOLE)


def _pair(first: Kind, second: Kind) -> Kind:
    return Record(lambda a, b: (a, b), lambda pair: dict(zip("ab", pair, strict=True)), a=first, b=second)


def _parts_of_regions(regions: Source) -> dict[str, Any]:
    shapes = regions.shapes
    name = None if shapes is None else shapes.geometry.name
    arrays = {} if shapes is None else as_arrays(shapes.geometry.name, shapes.columns)
    return vars(regions) | {"iou_type": name, "shapes": arrays}


def _regions(iou_type: str | None, shapes: Any, **parts: Any) -> Source:
    rows = len(parts["box"])
    gathered = None if iou_type is None else GatheredShapes(geometry_named(iou_type), of_arrays(iou_type, shapes, rows))
    one_class = np.zeros(rows, np.int32)
    return Source(**parts, shapes=gathered, classes=[Key(0)], label=one_class, place=str).portable()


_REGIONS = Record(
    _regions,
    _parts_of_regions,
    origin=TEXT,
    format=TEXT,
    images=Several(_KEY, "images", list),
    aliases=Maybe(Several(_KEY, "images", list)),
    lists_images=FLAG,
    sizes=Maybe(Column(np.float64, "images", 2)),
    image=index("regions", "images"),
    box=boxes("regions"),
    layout=TEXT,
    iou_type=Maybe(TEXT),
    shapes=SHAPES,
    warnings=WARNINGS,
)
_LABELS_OF_IMAGES = Several(Several(_pair(TEXT, FLAG), container=list), container=list)
_VERIFICATION = Record(
    Verification,
    tree=Maybe(Record(ClassTree, origin=TEXT, ancestors=Keyed(NAMES))),
    labels=Maybe(Record(ImageLabels, origin=TEXT, images=_KEYS, labels=_LABELS_OF_IMAGES, warnings=WARNINGS)),
)
_FILES = Record(
    FilesBeside,
    protocol=PROTOCOL,
    regions=Maybe(Apart(_REGIONS)),
    verification=Maybe(_VERIFICATION),
    names=Maybe(_NAMES_BY_LABEL),
    warnings=WARNINGS,
)
_GROUPS = Record(ImageTable, origin=TEXT, images=_KEYS, columns=Keyed(Several(TEXT, container=list)), warnings=WARNINGS)
_MERGING = Record(
    MergedLabels,
    label_of=Maybe(Keyed(WHOLE, WHOLE)),
    names=_NAMES_BY_LABEL,
    setting=Plain(str, dict),
    warnings=WARNINGS,
)
_KEPT_IMAGE = Record(
    KeptImage,
    ticket=WHOLE,
    name=ID,
    size=Column(np.float64, 2),
    objects=Column(np.float64, None, None),
    predictions=Column(np.float64, None, None),
)
_PART = Record(
    Part,
    matched=Apart(MATCHED),
    unknown_labels=Several(TEXT, container=frozenset),
    entries=Several(Record(Entry, id=ID, objects=WHOLE, predictions=WHOLE), container=list),
    largest=Several(NUMBER, 2),
    negative_boxes=WHOLE,
    zero_boxes=WHOLE,
    learnt=Several(_pair(WHOLE, TEXT)),
)
_FIELDS: dict[str, Kind] = {
    "protocol": PROTOCOL,
    "plan": PLAN,
    "names": Maybe(_NAMES_BY_LABEL),
    "groups": Maybe(_GROUPS),
    "merging": Maybe(_MERGING),
    "files": Maybe(_FILES),
    "box_format": TEXT,
    "states_box_format": FLAG,
    "mending": JSON,
    "errors": FLAG,
    "keeps_boxes": FLAG,
    "threads": Maybe(WHOLE),
    "read": Several(WHOLE, container=frozenset),
    "kept": Several(_KEPT_IMAGE),
    "parts": Several(_PART, container=list),
}


def _attributes(evaluator: object) -> dict[str, Any]:
    own = {name: getattr(evaluator, f"_{name}") for name in _FIELDS}
    return own | {"mending": dict(own["mending"])}


_EVALUATOR = Record(dict, _attributes, **_FIELDS)


def evaluator_as_bytes(evaluator: object) -> bytes:
    return archive.packed(_EVALUATOR, evaluator, _HOLDS)


def attributes_in(saved: bytes) -> Mapping[str, Any]:
    fields = archive.unpacked(_EVALUATOR, io.BytesIO(saved), _HOLDS, "the pickle")
    return {f"_{name}": value for name, value in fields.items()}

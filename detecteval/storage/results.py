"""The saved form of a result: its document, and what lies behind it."""

from typing import IO, Any

import numpy as np

from detecteval.analysis.curves import Curves, RankedCurves, UnitCurves
from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.document import Document
from detecteval.analysis.errors import KINDS
from detecteval.analysis.evidence import Evidence, Predicted, Regions, TrueObjects
from detecteval.analysis.matched import Matched
from detecteval.analysis.model_curves import ModelCurves
from detecteval.analysis.plan import Plan
from detecteval.analysis.units import LEFT_OUT, POSITIVE, RowUnits
from detecteval.geometry.base import Sketch
from detecteval.kernels.loops import IGNORED
from detecteval.storage import archive
from detecteval.storage.kinds import (
    FLAG,
    JSON,
    TEXT,
    Apart,
    Column,
    Keyed,
    Kind,
    Maybe,
    Record,
    Several,
    Values,
    require,
)
from detecteval.storage.matches import ATTRIBUTES, CLASSES, IMAGES, MATCHED, boxes, index
from detecteval.storage.settings import PLAN

_HOLDS = "result"


def _detector(matched: Matched, plan: Plan, attributes: Any) -> DetectionCurves:
    return DetectionCurves(matched.units(plan), matched, plan, attributes)


def _classifier(columns: dict[str, Any], group: Any, unit: str) -> UnitCurves:
    require(unit == "row" or (unit == "group" and group is not None), "its unit is not known")
    return UnitCurves(RowUnits({name: (own["positive"], own["score"]) for name, own in columns.items()}, group, unit))


def _parts_of_classifier(curves: UnitCurves) -> dict[str, Any]:
    assert isinstance(curves.units, RowUnits)
    columns, group, unit = curves.units.as_given()
    own = {name: {"positive": positive, "score": score} for name, (positive, score) in columns.items()}
    return {"columns": own, "group": group, "unit": unit}


def _sketch(length: str) -> Kind:
    return Maybe(
        Record(
            Sketch,
            corners=Maybe(Column(np.float64, length, None, 2)),
            reach=Maybe(Column(np.float64, length)),
            depth=Maybe(Column(np.float64, length, 2)),
        )
    )


def _kinds(length: str) -> Column:
    return Column(np.int8, length, among=len(KINDS), least=-1)


_TABLE = Apart(Keyed(Values("rows")), "rows")
_COMPARED_OBJECTS = Record(
    TrueObjects,
    image=index("objects", "images"),
    label=index("objects", "classes"),
    counted=Column(np.bool_, "objects"),
    kind=_kinds("objects"),
    box=Maybe(boxes("objects")),
    strata=Maybe(Values("objects", None)),
    sketch=_sketch("objects"),
    regions=Maybe(Record(Regions, image=index("regions", "images"), box=boxes("regions"), sketch=_sketch("regions"))),
    in_pixels=FLAG,
)
_COMPARED_MODEL = Record(
    Predicted,
    image=index("rows", "images"),
    label=index("rows", "classes"),
    score=Column(np.float64, "rows"),
    called=Column(np.bool_, "rows"),
    verdict=Column(np.uint8, "rows", among=IGNORED + 1),
    kind=_kinds("rows"),
    target=index("rows", "objects", least=-1),
    iou=Column(np.float64, "rows"),
    unit_state=Column(np.int8, "rows", among=POSITIVE + 1, least=LEFT_OUT),
    source=index("rows", "rows"),
    boxes=Maybe(boxes("rows")),
    sketch=_sketch("rows"),
)
_COMPARED = Record(
    Evidence,
    images=IMAGES,
    classes=CLASSES,
    objects=_COMPARED_OBJECTS,
    models=Keyed(Apart(_COMPARED_MODEL, "rows")),
    attributes=ATTRIBUTES,
)
# By the command whose result has them.
_CURVES: dict[str, Kind] = {
    "evaluate": Record(_detector, matched=MATCHED, plan=PLAN, attributes=Maybe(ATTRIBUTES)),
    "classify": Record(
        _classifier,
        _parts_of_classifier,
        columns=Keyed(Record(dict, dict, positive=Column(np.bool_, "rows"), score=Column(np.float64, "rows"))),
        group=Maybe(index("rows", "rows")),
        unit=TEXT,
    ),
    "compare": Record(
        ModelCurves,
        models=Keyed(Keyed(Several(_TABLE, 2))),
        frocs=Maybe(Keyed(Keyed(_TABLE, Maybe(TEXT)))),
        changes=Maybe(_TABLE),
        boxes=Maybe(_COMPARED),
    ),
}


def _parts_of(result: tuple[Document, Curves]) -> dict[str, Any]:
    document, curves = result
    return {"document": document, **{name: curves if name == document["command"] else None for name in _CURVES}}


def _result(document: Document, **curves: Curves | None) -> tuple[Document, Curves]:
    command = document["command"]
    if command not in _CURVES:
        return document, RankedCurves(document["classes"]) if command == "ranked" else Curves()
    own = curves[command]
    require(own is not None, "its curves are missing")
    if isinstance(own, DetectionCurves):
        require(own.matches.classes == tuple(document["classes"]), "its classes do not add up")
    return document, own or Curves()


_RESULT = Record(_result, _parts_of, document=JSON, **{name: Maybe(kind) for name, kind in _CURVES.items()})


def result_as_bytes(document: Document, curves: Curves) -> bytes:
    return archive.packed(_RESULT, (document, curves), _HOLDS)


def read_result(file: IO[bytes], origin: str) -> tuple[Document, Curves]:
    result: tuple[Document, Curves] = archive.unpacked(_RESULT, file, _HOLDS, origin)
    return result

"""Naming the shape that would read turned or solid boxes as they are."""

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning
from detecteval.data.spelling import spell
from detecteval.data.warning_codes import Code
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.geometry.registry import SOLID_BOXES, TURNED_BOXES, geometry_named


def with_shape_advice(warnings: list[CodedWarning], sides: list[Source], reading: Reading) -> list[CodedWarning]:
    """The last warning of its kind gains the advice; and a `fix`, where the protocol and both sides allow it."""
    if not geometry_named(reading.geometry).is_plain_box:
        return warnings
    # An upright box is a turned one too, but a flat one is no solid.
    all_are_solid = all(_warns(side, warning_codes.SOLID_BOXES) for side in sides if side.image.size)
    if any(_warns(side, warning_codes.SOLID_BOXES) for side in sides) and all_are_solid:
        return _advised(warnings, warning_codes.SOLID_BOXES, SOLID_BOXES, reading)
    return _advised(warnings, warning_codes.TURNED_BOXES, TURNED_BOXES, reading)


def _warns(side: Source, code: Code) -> bool:
    return any(warning.code == code.name for warning in side.warnings)


def _advised(warnings: list[CodedWarning], code: Code, shape: str, reading: Reading) -> list[CodedWarning]:
    codes = [warning.code for warning in warnings]
    if code.name not in codes:
        return warnings
    last = len(codes) - 1 - codes[::-1].index(code.name)
    protocols = geometry_named(shape).protocols
    advice = f"{warnings[last].message} {spell('iou_type', shape)} compares them as they are"
    if reading.protocol in protocols:
        advised = code.saying(f"{advice}.", {"iou_type": shape})
    else:
        advised = code.saying(f"{advice}, under {spell('protocol', protocols[0])}.")
    return [*warnings[:last], advised, *warnings[last + 1 :]]

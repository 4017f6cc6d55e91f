"""Putting each true object into its stratum, for each attribute that `strata` names."""

from collections.abc import Sequence

import numpy as np

from detecteval.data.arrays import Array, Floats
from detecteval.data.attributes import NOT_GIVEN, alike_value_warnings, refuse_too_many
from detecteval.data.columns import Truth
from detecteval.data.keys import to_id
from detecteval.data.problems import CodedWarning, InputError, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import is_missing, parse_number
from detecteval.formats.source.attributes import no_such_attribute
from detecteval.formats.source.source import Source
from detecteval.options.strata import AREA, StrataColumn, read_from_files

_TRUTH_VALUES = ("true", "false")


def strata_of(source: Source, truth: Truth, columns: Sequence[StrataColumn]) -> tuple[Array, list[CodedWarning]]:
    """By [object, attribute]. `truth` has all the rows of `source`."""
    strata = np.empty((truth.label.size, len(columns)), object)
    warnings = []
    for position, column in enumerate(columns):
        if column.name == AREA:
            _require_pixels(source, truth)
            strata[:, position] = _ranges_of(truth.area, column)
            continue
        cells = _cells(source, column, columns)
        if column.edges:
            strata[:, position] = _ranges_of(_numbers(cells, source, column), column)
        else:
            strata[:, position] = values = _values(cells, source, column)
            warnings += alike_value_warnings(values, column.name, source.origin, "strata")
    return strata, warnings


def _require_pixels(source: Source, truth: Truth) -> None:
    if not truth.in_pixels:
        raise InputError(
            f"{source.origin}: its boxes are fractions of images of unknown size, so {spell('strata', AREA)} has no "
            f"areas in pixels. Give {spell('images', placeholder='DIR')}."
        )


def _cells(source: Source, column: StrataColumn, columns: Sequence[StrataColumn]) -> list[str]:
    if source.attributes is not None:
        return list(source.attributes[:, read_from_files(columns).index(column)])
    if source.image.size:
        raise no_such_attribute(column.name, [], source.origin)
    return []


def _ranges_of(numbers: Floats, column: StrataColumn) -> Array:
    names = np.array(column.ranges(), object)[np.searchsorted(column.edges, numbers, "right")]
    return np.where(np.isnan(numbers), NOT_GIVEN, names)


def _numbers(cells: list[str], source: Source, column: StrataColumn) -> Floats:
    number_of = {}
    for cell in dict.fromkeys(cells):
        try:
            number_of[cell] = parse_number(cell)
        except ValueError:
            raise InputError(
                f"{source.place(cells.index(cell))}: {column.name} is {quoted(cell)}, but the edges of "
                f"{spell('strata', str(column))} need a number. Mend it, or leave out the edges."
            ) from None
    return np.array([number_of[cell] for cell in cells], np.float64)


def _values(cells: list[str], source: Source, column: StrataColumn) -> list[str]:
    def plain(cell: str) -> str:
        if cell.lower() in _TRUTH_VALUES:  # each format spells them in its own way
            return cell.lower()
        return NOT_GIVEN if is_missing(cell) else str(to_id(cell))  # 1.0 is 1

    plain_of = {cell: plain(cell) for cell in set(cells)}
    values = [plain_of[cell] for cell in cells]
    remedy = f"For ranges of a number, give edges, as in {spell('strata', f'{column.name}:5,10')}."
    refuse_too_many(set(values), f"{source.origin}: {column.name}", remedy)
    return values

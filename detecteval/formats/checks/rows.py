"""Refusing broken rows, or dropping them on request. One set of rules serves every format."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.data import limits, warning_codes
from detecteval.data.arrays import Array
from detecteval.data.columns import CERTAIN
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.data.spelling import spell
from detecteval.formats.source.request import remedy_for_no_scores
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import to_xywh
from detecteval.kernels.loops import count_codes
from detecteval.kernels.pieces import in_pieces


class _Breach(NamedTuple):
    """A rule, and the rows that break it."""

    rows: Array
    message: str  # with fields for the row's box, layout, score and area


def checked(source: Source, *, scored: bool, skip_invalid: bool, unscored: bool = False) -> Source:
    if scored and unscored:  # such scores as there are still tell which boxes to look for mistakes in
        given = np.full(source.image.size, np.nan) if source.score is None else source.score
        source = dataclasses.replace(source, score=np.where(np.isfinite(given), given, CERTAIN))
    source = _without_broken_rows(source, scored=scored, skip_invalid=skip_invalid)
    _refuse_crowded_images(source)
    source = _with_checked_sizes(source)
    # Only rows that are gone can have had no image or class.
    if Key(None) in source.images:
        source = source.keep_images([index for index, key in enumerate(source.images) if key != Key(None)])
    if Key(None) in source.classes:
        source = source.keep_classes(np.array([key != Key(None) for key in source.classes]))
    return source


def _refuse_crowded_images(source: Source) -> None:
    if source.image.size <= limits.BOXES_PER_IMAGE:
        return
    boxes = count_codes(source.image, len(source.images))
    if boxes.max() > limits.BOXES_PER_IMAGE:
        raise InputError(
            f"{source.origin}: the image {source.images[int(boxes.argmax())]} has {boxes.max():,} boxes; the limit is "
            f"{limits.BOXES_PER_IMAGE:,}. Check the image column, or cut the image into tiles."
        )


def _with_checked_sizes(source: Source) -> Source:
    if source.sizes is None:
        return source
    huge = (source.sizes > limits.IMAGE_SIDE).any(axis=1)
    if huge.any():
        raise InputError(
            f"{source.origin}: the image {source.images[int(huge.argmax())]} has a side of over "
            f"{limits.IMAGE_SIDE:,} pixels, which is the limit. Mend its width and height."
        )
    known = (source.sizes > 0).all(axis=1, keepdims=True)  # tools write 0 or -1 for a size they do not know
    return dataclasses.replace(source, sizes=np.where(known, source.sizes, np.nan))


def _without_broken_rows(source: Source, *, scored: bool, skip_invalid: bool) -> Source:
    if scored and source.score is None:
        if source.image.size:
            raise InputError(
                f"{source.place(0)}: the predictions have no score, so they cannot be ranked. Give the truth first, "
                f"the predictions second. {remedy_for_no_scores()}"
            )
        return source
    breaches = [breach for breach in _possible_breaches(source, scored) if breach.rows.any()]
    if not breaches and not source.faults:
        return source
    broken = np.zeros(source.image.size, bool)
    broken[list(source.faults)] = True
    for breach in breaches:
        broken |= breach.rows
    first = int(broken.argmax())
    fault = f"{source.place(first)}: {_cause(source, first, breaches)}"
    return source.keep(~broken).with_warnings(_skipping(source, fault, int(broken.sum()), allowed=skip_invalid))


def _skipping(source: Source, first_fault: str, count: int, *, allowed: bool) -> CodedWarning:
    """The warning that `count` rows are left out. Raises InputError where they may not be."""
    if count == source.image.size > 1:
        raise InputError(f"{first_fault} None of the {count:,} rows can be used.")
    if not allowed:
        rows = "this row" if count == 1 else f"all {count:,} broken rows"
        raise InputError(f"{first_fault} {spell('skip_invalid', True)} would leave out {rows}.")
    message = f"{counted(count, 'invalid row')} of {source.origin} left out. The first, {first_fault}"
    return warning_codes.ROWS_SKIPPED.saying(message)


def _cause(source: Source, row: int, breaches: list[_Breach]) -> str:
    if row in source.faults:
        return source.faults[row]
    message = next(breach.message for breach in breaches if breach.rows[row])
    return message.format(
        box=source.box[row].tolist(),
        layout=source.layout,
        score=None if source.score is None else source.score[row],
        area=None if source.area is None else source.area[row],
    )


def _possible_breaches(source: Source, scored: bool) -> Iterator[_Breach]:
    box = source.box
    if not all(in_pieces(lambda rows: limits.are_coordinates(box[rows]), len(box))):
        unusable = ~np.all(np.abs(box) < limits.COORDINATE, axis=1)
        yield _Breach(
            np.asarray(unusable), "the box {box} holds a blank, NaN or infinite number. Give four finite numbers."
        )
    if scored:
        assert source.score is not None
        remedy = "Give a number"
        if np.isnan(source.score).all():
            remedy += f" or, if there are no scores, {spell('unscored')}"
        yield _Breach(~np.isfinite(source.score), f"the score is missing, NaN or infinite ({{score}}). {remedy}.")
        return
    sides = to_xywh(box, source.layout)
    negative = (sides[:, 2] < 0) | (sides[:, 3] < 0)
    remedy = f"Mend its corners, or give {spell('truth_box_format')}."
    yield _Breach(negative, "the true box {box}, read as {layout}, has a negative width or height. " + remedy)
    if source.area is not None:
        yield _Breach((source.area < 0) | np.isinf(source.area), "the area, {area}, is negative or infinite. Mend it.")

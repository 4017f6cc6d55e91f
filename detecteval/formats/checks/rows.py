"""Refusing broken rows, or dropping them on request. One set of rules serves every format."""

import dataclasses
from typing import Any

import numpy as np

from detecteval.data import limits, warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, counted
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import to_xywh
from detecteval.kernels.pieces import count_codes, in_pieces


def checked(source: Source, *, scored: bool, skip_invalid: bool) -> Source:
    source = _without_broken_rows(source, scored=scored, skip_invalid=skip_invalid)
    if (
        source.image.size > limits.BOXES_PER_IMAGE
        and (boxes := count_codes(source.image, len(source.images))).max() > limits.BOXES_PER_IMAGE
    ):
        raise InputError(
            f"{source.origin}: the image {source.images[int(boxes.argmax())]} has {boxes.max():,} boxes; the limit is "
            f"{limits.BOXES_PER_IMAGE:,}. Check the image column, or cut the image into tiles."
        )
    if source.sizes is not None:
        if (huge := (source.sizes > limits.IMAGE_SIDE).any(axis=1)).any():
            raise InputError(
                f"{source.origin}: the image {source.images[int(huge.argmax())]} has a side of over "
                f"{limits.IMAGE_SIDE:,} pixels, which is the limit. Mend its width and height."
            )
        known = (source.sizes > 0).all(axis=1, keepdims=True)  # tools write 0 or -1 for a size they do not know
        source = dataclasses.replace(source, sizes=np.where(known, source.sizes, np.nan))
    # Only rows that are gone can have had no image or class.
    if Key(None) in source.images:
        source = source.keep_images([index for index, key in enumerate(source.images) if key != Key(None)])
    if Key(None) in source.classes:
        source = source.keep_classes(np.array([key != Key(None) for key in source.classes]))
    return source


def _without_broken_rows(source: Source, *, scored: bool, skip_invalid: bool) -> Source:
    if scored and source.score is None:
        if source.image.size:
            raise InputError(
                f"{source.place(0)}: the predictions have no score, so they cannot be ranked. Save them with their "
                "confidence (in Ultralytics, save_conf=True), and give the truth first, the predictions second."
            )
        return source
    checks = _checks(source, scored)
    if not checks and not source.faults:
        return source
    broken = np.zeros(source.image.size, bool)
    broken[list(source.faults)] = True
    for rows, _ in checks:
        broken |= rows
    first, count = int(broken.argmax()), int(broken.sum())
    cause = source.faults.get(first) or next(text for rows, text in checks if rows[first]).format(
        box=source.box[first].tolist(),
        layout=source.layout,
        score=None if source.score is None else source.score[first],
        area=None if source.area is None else source.area[first],
    )
    if count == broken.size > 1:
        raise InputError(f"{source.place(first)}: {cause} None of the {count:,} rows can be used.")
    if not skip_invalid:
        others = "this row" if count == 1 else f"all {count:,} broken rows"
        raise InputError(f"{source.place(first)}: {cause} --skip-invalid would leave out {others}.")
    message = f"{counted(count, 'invalid row')} of {source.origin} left out. The first, {source.place(first)}: {cause}"
    return source.keep(~broken).with_warnings(warning_codes.ROWS_SKIPPED.saying(message))


def _checks(source: Source, scored: bool) -> list[tuple[Flags, str]]:
    """The rules that some row breaks, each with those rows."""
    box = source.box
    checks: list[tuple[Any, str]] = []
    if not all(in_pieces(lambda rows: limits.are_coordinates(box[rows]), len(box))):
        rows = ~(np.abs(box) < limits.COORDINATE).all(axis=1)
        checks.append((rows, "the box {box} holds a blank, NaN or infinite number. Give four finite numbers."))
    if scored and source.score is not None:
        checks.append((~np.isfinite(source.score), "the score is missing, NaN or infinite ({score}). Give a number."))
    if not scored:
        sides = to_xywh(box, source.layout)
        rows = (sides[:, 2] < 0) | (sides[:, 3] < 0)
        checks.append((rows, "the true box {box}, read as {layout}, has a negative width or height. Mend its corners."))
        if source.area is not None:
            checks.append(
                ((source.area < 0) | np.isinf(source.area), "the area, {area}, is negative or infinite. Mend it.")
            )
    return [(rows, text) for rows, text in checks if rows.any()]

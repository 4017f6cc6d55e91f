"""Refusing broken rows, or dropping them on request. One set of rules serves every format."""

from typing import Any

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.problems import InputError, Notice, counted
from detecteval.formats.boxes import to_xywh
from detecteval.formats.source import Source

_LARGEST_COORDINATE = 1e100  # areas and their sums stay finite


def without_broken_rows(source: Source, *, scored: bool, skip_invalid: bool) -> Source:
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
    return source.keep(~broken).noting(Notice("rows-skipped", message))


def _checks(source: Source, scored: bool) -> list[tuple[Flags, str]]:
    """The rules that some row breaks, each with those rows."""
    box = source.box
    checks: list[tuple[Any, str]] = []
    if not -_LARGEST_COORDINATE < box.min(initial=0) <= box.max(initial=0) < _LARGEST_COORDINATE:
        rows = ~(np.abs(box) < _LARGEST_COORDINATE).all(axis=1)
        checks.append((rows, "the box {box} holds NaN or an infinite number. Give four finite numbers."))
    if scored and source.score is not None:
        checks.append((~np.isfinite(source.score), "the score is {score}. Give a finite number."))
    if not scored:
        sides = to_xywh(box, source.layout)
        rows = (sides[:, 2] < 0) | (sides[:, 3] < 0)
        checks.append((rows, "the true box {box}, read as {layout}, has a negative width or height. Mend its corners."))
        if source.area is not None:
            checks.append((source.area < 0, "the area, {area}, is negative. Mend it or leave it out."))
    return [(rows, text) for rows, text in checks if rows.any()]

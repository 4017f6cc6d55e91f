"""Joining the matches of separate images. Records are joined, never averages, so the result is that of one run."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array, Indices
from detecteval.data.columns import Images
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps


def merge(parts: Sequence[Matched], places: Sequence[Indices], images: Images, classes: tuple[str, ...]) -> Matched:
    """`places[i]` says where the images of part i stand in `images`; no two parts share one. Classes join by name."""
    every = [part.matches for part in parts]
    position = {name: index for index, name in enumerate(classes)}
    labels = [np.array([position[name] for name in one.classes], np.int32) for one in every]
    rows, objects = (
        np.cumsum([0, *sizes], dtype=np.int32)
        for sizes in zip(*((len(one.ranking), one.object_label.size) for one in every), strict=True)
    )

    def joined(column: Any, recoding: Sequence[Array] | None = None) -> Array:
        columns = [column(one) for one in every]
        return np.concatenate(
            columns if recoding is None else [codes[c] for codes, c in zip(recoding, columns, strict=True)]
        )

    ranking = Ranking.of(
        joined(lambda one: one.ranking.image, places),
        joined(lambda one: one.ranking.label, labels),
        joined(lambda one: one.ranking.score),
        images=len(images),
        classes=len(classes),
    )
    order, new_row = ranking.source, np.empty_like(ranking.source)
    new_row[order] = np.arange(order.size, dtype=np.int32)
    paired = new_row[np.concatenate([one.paired + start for one, start in zip(every, rows, strict=False)])]
    by_row = np.argsort(paired)
    partner = np.concatenate(
        [np.where(one.partner < 0, -1, one.partner + start) for one, start in zip(every, objects, strict=False)]
    )
    matches = Matches(
        protocol=every[0].protocol,
        images=images,
        classes=classes,
        frequencies=every[0].frequencies if every[0].classes == classes else ("",) * len(classes),
        in_pixels=all(one.in_pixels for one in every),
        ranking=dataclasses.replace(ranking, source=joined(lambda one: one.ranking.source)[order]),
        excused=joined(lambda one: one.excused)[order],
        paired=paired[by_row],
        outcome=np.concatenate([one.outcome for one in every], axis=1).take(by_row, axis=1),
        partner=partner[by_row],
        object_image=joined(lambda one: one.object_image, places),
        object_label=joined(lambda one: one.object_label, labels),
        object_ignored=joined(lambda one: one.object_ignored),
        lost_to_cap=joined(lambda one: one.lost_to_cap),
        spare_image=joined(lambda one: one.spare_image, places),
        spare_label=joined(lambda one: one.spare_label, labels),
    )
    overlaps = None
    if len(tables := [part.overlaps for part in parts if part.overlaps is not None]) == len(parts):
        row = new_row[np.concatenate([table.row + start for table, start in zip(tables, rows, strict=False)])]
        target = np.concatenate([table.object + start for table, start in zip(tables, objects, strict=False)])
        by_row = np.argsort(row, kind="stable")
        overlaps = Overlaps(row[by_row], target[by_row], np.concatenate([table.iou for table in tables])[by_row])
    return Matched(
        matches, [warning for part in parts for warning in part.warnings], parts[0].settings, overlaps=overlaps
    )

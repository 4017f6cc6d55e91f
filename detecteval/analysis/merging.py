"""Joining the matches of separate images. Records are joined, never averages, so the result is that of one run."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array, Bytes, Flags, Indices, positions_among
from detecteval.data.columns import Images, Predictions, Truth, narrowed
from detecteval.detection.clipping import Edges
from detecteval.detection.matches import Matches
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps


def merge(parts: Sequence[Matched], places: Sequence[Indices], images: Images, classes: tuple[str, ...]) -> Matched:
    """`places[i]` says where the images of part i stand in `images`; no two parts share one. Classes join by name."""
    of_parts = [part.matches for part in parts]
    numbering = _Numbering(of_parts, places, classes)
    # Its `source` says where each row stands when the parts' rows are laid end to end.
    ranking = Ranking.of(
        numbering.images(matches.ranking.image for matches in of_parts),
        numbering.labels(matches.ranking.label for matches in of_parts),
        np.concatenate([matches.ranking.score for matches in of_parts]),
        images=len(images),
        classes=len(classes),
    )
    new_row = np.empty_like(ranking.source)
    new_row[ranking.source] = np.arange(len(ranking), dtype=np.int32)

    merged = _merged_matches(of_parts, numbering, ranking, new_row, images, classes)
    tables = [part.overlaps for part in parts if part.overlaps is not None]
    overlaps = _merged_overlaps(tables, numbering, new_row) if len(tables) == len(parts) else None
    warnings = [warning for part in parts for warning in part.warnings]
    edges = Edges.total(part.edges for part in parts if part.edges is not None)
    whole = Matched(merged, warnings, parts[0].settings, overlaps=overlaps, edges=edges)
    scenes = [part.scene for part in parts if part.scene is not None]
    return (
        _with_scene(whole, scenes, places, numbering, ranking.source, of_parts) if len(scenes) == len(parts) else whole
    )


def part_on_images(part: Matched, wanted: Flags) -> Matched:
    """Unlike `Matched.on_images`, with the boxes."""
    kept = part.on_images(wanted)
    if part.scene is None:
        return kept
    truth, predictions = part.scene
    source = positions_among(wanted[predictions.image])[kept.matches.ranking.source]
    scene = narrowed(truth, predictions, wanted, np.ones(len(truth.classes), bool))
    return kept._replace(matches=_with_source(kept.matches, source), scene=scene)


def _with_source(matches: Matches, source: Indices) -> Matches:
    return dataclasses.replace(matches, ranking=dataclasses.replace(matches.ranking, source=source))


def _with_scene(
    whole: Matched,
    scenes: Sequence[tuple[Truth, Predictions]],
    places: Sequence[Indices],
    numbering: "_Numbering",
    order: Indices,
    parts: Sequence[Matches],
) -> Matched:
    """`order` says where each ranked row stands when the parts' rankings are laid end to end."""
    from detecteval.analysis.merged_scene import merged_predictions, merged_truth

    predicted = [predictions for _, predictions in scenes]
    firsts = _starts([own.label.size for own in predicted])
    source = np.concatenate([part.ranking.source + first for part, first in zip(parts, firsts, strict=True)])
    matches = _with_source(whole.matches, source[order])
    image = numbering.images(own.image for own in predicted)
    label = numbering.labels(own.label for own in predicted)
    truth = merged_truth([truth for truth, _ in scenes], places, matches)
    return whole._replace(matches=matches, scene=(truth, merged_predictions(predicted, image, label, matches)))


class _Numbering:
    """Each method lays one column of every part end to end, and turns the parts' numbers in it into the whole's."""

    def __init__(self, parts: Sequence[Matches], places: Sequence[Indices], classes: tuple[str, ...]) -> None:
        label_of = {name: label for label, name in enumerate(classes)}
        self._images = places
        self._labels = [np.array([label_of[name] for name in part.classes], np.int32) for part in parts]
        self._first_rows = _starts([len(part.ranking) for part in parts])
        self._first_objects = _starts([part.object_label.size for part in parts])

    def images(self, columns: Iterable[Indices]) -> Indices:
        return _looked_up(columns, self._images)

    def labels(self, columns: Iterable[Indices]) -> Indices:
        return _looked_up(columns, self._labels)

    def rows(self, columns: Iterable[Indices]) -> Indices:
        """The rows before the whole is ranked."""
        return np.concatenate([column + first for column, first in zip(columns, self._first_rows, strict=True)])

    def objects(self, columns: Iterable[Indices]) -> Indices:
        """-1, for no object, stays."""
        pairs = zip(columns, self._first_objects, strict=True)
        return np.concatenate([np.where(column < 0, -1, column + first) for column, first in pairs])


def _starts(sizes: list[int]) -> Indices:
    return np.cumsum([0, *sizes[:-1]], dtype=np.int32)


def _looked_up(columns: Iterable[Indices], tables: Sequence[Indices]) -> Array:
    return np.concatenate([table[column] for column, table in zip(columns, tables, strict=True)])


def _merged_matches(
    parts: Sequence[Matches],
    numbering: _Numbering,
    ranking: Ranking,
    new_row: Indices,
    images: Images,
    classes: tuple[str, ...],
) -> Matches:
    first = parts[0]
    order = ranking.source
    source = np.concatenate([part.ranking.source for part in parts])
    excused = np.concatenate([part.excused for part in parts])
    paired, outcome, partner = _merged_pairs(parts, numbering, new_row)
    strata = [part.object_strata for part in parts if part.object_strata is not None]
    ids = [part.object_ids for part in parts if part.object_ids is not None]
    return Matches(
        protocol=first.protocol,
        images=images,
        classes=classes,
        frequencies=first.frequencies if first.classes == classes else ("",) * len(classes),
        in_pixels=all(part.in_pixels for part in parts),
        ranking=dataclasses.replace(ranking, source=source[order]),
        excused=excused[order],
        paired=paired,
        outcome=outcome,
        partner=partner,
        object_image=numbering.images(part.object_image for part in parts),
        object_label=numbering.labels(part.object_label for part in parts),
        object_ignored=np.concatenate([part.object_ignored for part in parts]),
        lost_to_cap=np.concatenate([part.lost_to_cap for part in parts]),
        object_strata=np.concatenate(strata) if strata else None,
        object_ids=np.concatenate(ids) if len(ids) == len(parts) else None,
        spare_image=numbering.images(part.spare_image for part in parts),
        spare_label=numbering.labels(part.spare_label for part in parts),
    )


def _merged_pairs(parts: Sequence[Matches], numbering: _Numbering, new_row: Indices) -> tuple[Indices, Bytes, Indices]:
    """The `paired` rows, rising, with the `outcome` and the `partner` of each."""
    paired = new_row[numbering.rows(part.paired for part in parts)]
    outcome = np.concatenate([part.outcome for part in parts], axis=1)
    partner = numbering.objects(part.partner for part in parts)
    by_row = np.argsort(paired)
    return paired[by_row], outcome.take(by_row, axis=1), partner[by_row]


def _merged_overlaps(tables: Sequence[Overlaps], numbering: _Numbering, new_row: Indices) -> Overlaps:
    row = new_row[numbering.rows(table.row for table in tables)]
    objects = numbering.objects(table.object for table in tables)
    iou = np.concatenate([table.iou for table in tables])
    by_row = np.argsort(row, kind="stable")
    return Overlaps(row[by_row], objects[by_row], iou[by_row])

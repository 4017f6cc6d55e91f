"""The list of suspects: as arrays, and as a table in words."""

from typing import NamedTuple

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array, Floats, Integers
from detecteval.data.columns import BOX_COLUMNS
from detecteval.detection.closeness import Closeness
from detecteval.detection.matches import Matches

SUSPECT_KINDS = ("missing", "wrong_class", "bad_box", "spurious", "duplicate", "degenerate")
MISSING, WRONG_CLASS, BAD_BOX, SPURIOUS, DUPLICATE, DEGENERATE = range(len(SUSPECT_KINDS))
NONE = -1
_DECIMALS = 4

_REASONS = (
    "The model sees {seen} here{confidence}, and no label{among} covers it.",
    "The label says {labelled}, but the model sees {seen} here{confidence}.",
    "The model sees {seen} nearby{confidence}, but {shortfall}.",
    "The model sees no {labelled} that fits this label.",
    "Another label of {labelled} has nearly the same {noun} ({measure} {overlap}).",
    "This label has no area within its image.",
)


class Suspects(NamedTuple):
    """One entry per suspect. `find_suspects` puts the likeliest first."""

    image: Integers
    kind: Integers  # into SUSPECT_KINDS
    label: Integers  # the object's; where it is missing, the prediction's
    suggested_label: Integers  # the prediction's, for a missing label or a wrong class; else NONE
    object: Integers  # a row of the truth, or NONE where it is missing
    row: Integers  # of the ranking: the prediction that is the evidence, or NONE
    box: Floats  # the object's; where it is missing, the prediction's
    suspicion: Floats
    overlap: Floats  # of the object with the evidence or with its double; else NaN

    def take(self, entries: Integers) -> "Suspects":
        return Suspects._make(column.take(entries, axis=0) for column in self)

    def table(self, matched: Matched, most: int | None = None) -> dict[str, Array]:
        """The first `most` suspects, or all. Ids are Python's own values, so that None turns none into a float."""
        shown = self.take(np.arange(self.kind.size)[:most])
        matches = matched.matches
        names = np.array([*matches.classes, None], object)  # NONE picks the last
        return {
            "image": np.array(list(map(matches.images.title, shown.image.tolist())), object),
            "kind": np.array(SUSPECT_KINDS, object)[shown.kind],
            "class": names[shown.label],
            "suggested_class": names[shown.suggested_label],
            "object_id": _ids_of(matches, shown.object),
            **dict(zip(BOX_COLUMNS, shown.box.T, strict=True)),
            **_depth_columns(matched, shown),
            "suspicion": shown.suspicion.round(_DECIMALS),
            "reason": _reasons(matched, shown),
        }


def joined(parts: list[Suspects]) -> Suspects:
    return Suspects._make(map(np.concatenate, zip(*parts, strict=True)))


def suspected_objects(
    matched: Matched,
    kind: int,
    objects: Array,
    suspicion: Floats,
    *,
    rows: Array | None = None,
    overlap: Floats | None = None,
) -> Suspects:
    matches = matched.matches
    nothing = np.full(objects.size, NONE)
    return Suspects(
        image=matches.object_image[objects].astype(np.int64),
        kind=np.full(objects.size, kind),
        label=matches.object_label[objects].astype(np.int64),
        suggested_label=_labels_of(matches, rows) if rows is not None and kind == WRONG_CLASS else nothing,
        object=objects.astype(np.int64),
        row=nothing if rows is None else rows.astype(np.int64),
        box=_no_boxes(objects) if matched.scene is None else matched.scene[0].box.take(objects, axis=0),
        suspicion=suspicion,
        overlap=np.full(objects.size, np.nan) if overlap is None else overlap,
    )


def suspected_gaps(matched: Matched, rows: Array, suspicion: Floats) -> Suspects:
    """The predictions that may lie on an object without a label."""
    ranking = matched.matches.ranking
    label = _labels_of(matched.matches, rows)
    return Suspects(
        image=ranking.image[rows].astype(np.int64),
        kind=np.full(rows.size, MISSING),
        label=label,
        suggested_label=label,
        object=np.full(rows.size, NONE),
        row=rows.astype(np.int64),
        box=_no_boxes(rows) if matched.scene is None else matched.scene[1].box.take(ranking.source[rows], axis=0),
        suspicion=suspicion,
        overlap=np.full(rows.size, np.nan),
    )


def _labels_of(matches: Matches, rows: Array) -> Integers:
    return np.searchsorted(matches.ranking.starts, rows, "right") - 1


def _no_boxes(entries: Array) -> Floats:
    return np.full((entries.size, 4), np.nan)


def _depth_columns(matched: Matched, suspects: Suspects) -> dict[str, Array]:
    depths = matched.depths()
    if depths is None:
        return {}
    true, predicted = depths
    entries = np.where(suspects.object == NONE, len(true) + suspects.row, suspects.object)
    return dict(zip(("z", "d"), np.vstack([true, predicted])[entries].T, strict=True))


def _ids_of(matches: Matches, objects: Integers) -> Array:
    """A result that was stored without ids can only count its objects."""
    ids = np.full(objects.size, None, object)
    present = objects[objects != NONE]
    ids[objects != NONE] = present + 1 if matches.object_ids is None else matches.object_ids[present]
    return ids


def _reasons(matched: Matched, suspects: Suspects) -> Array:
    matches = matched.matches
    among = " of the evaluated classes" if matched.settings.get("only_classes") else ""
    names = [f"'{name}'" for name in matches.classes]
    closeness = Closeness.of(matches.protocol.settings())
    shortfall = "at a distance of {}" if closeness.is_distance else f"its {closeness.name} with this label is only {{}}"
    overlaps = np.array([f"{shown:.2f}{closeness.unit}" for shown in closeness.shown(suspects.overlap).tolist()])
    seen = np.where(suspects.suggested_label == NONE, suspects.label, suspects.suggested_label)
    scores = np.full(seen.size, np.nan)
    scores[suspects.row != NONE] = matches.ranking.score[suspects.row[suspects.row != NONE]]
    columns = (column.tolist() for column in (suspects.kind, suspects.label, seen, scores, overlaps))
    reasons = [
        _REASONS[kind].format(
            labelled=names[label],
            seen=names[seen_label],
            confidence="" if matches.protocol.unscored else f" with confidence {score:.3g}",
            shortfall=shortfall.format(overlap),
            noun=closeness.worded("box"),
            measure=closeness.name if closeness.is_distance else "IoU",
            among=among,
            overlap=overlap,
        )
        for kind, label, seen_label, score, overlap in zip(*columns, strict=True)
    ]
    return np.array(reasons, object)

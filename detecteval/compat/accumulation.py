"""The arrays of `COCOeval.eval`, from the engine's matches or from an `evalImgs` list."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.compat.parameters import class_ids_of
from detecteval.data.arrays import Array, Bytes, Flags, Floats, Indices, Integers, starts_of
from detecteval.data.problems import InputError
from detecteval.detection.interpolation import COCO_POINTS
from detecteval.detection.matches import Matches
from detecteval.kernels import loops

MATCHED = "dtMatched"  # in an entry of evalImgs whose dtMatches cannot tell a match from none


class Judged(NamedTuple):
    """One size range's predictions, by class and falling score, as `loops.accumulate` takes them."""

    starts: Integers
    score: Floats
    rank: Array
    counts: Flags
    paired: Indices
    outcome: Bytes
    objects: Integers


def judged_in_matches(matches: Matches, params: Any) -> Iterator[Judged]:
    ranking, levels = matches.ranking, np.searchsorted(matches.protocol.iou, params.iouThrs)
    for size, outcome in enumerate(matches.outcome):
        counts, outcome = matches.excused & (1 << size) == 0, outcome.take(levels, axis=1)
        yield Judged(
            ranking.starts, ranking.score, ranking.rank, counts, matches.paired, outcome, matches.objects(size)
        )


def judged_in_entries(entries: Sequence[Any], params: Any) -> Iterator[Judged]:
    classes, sizes, images = len(class_ids_of(params)), len(params.areaRng), len(params.imgIds)
    if len(entries) != classes * sizes * images:
        raise InputError(
            f"evalImgs has {len(entries):,} entries, but params name {classes} categories, {sizes} area ranges and "
            f"{images:,} images. Give one entry for each combination, in a flat list."
        )
    for size in range(sizes):
        labelled = [
            (label, entry)
            for label in range(classes)
            for entry in entries[(label * sizes + size) * images : (label * sizes + size + 1) * images]
            if entry is not None
        ]
        yield _judged([label for label, _ in labelled], [entry for _, entry in labelled], classes, len(params.iouThrs))


def _judged(labels: list[int], entries: list[dict[str, Any]], classes: int, levels: int) -> Judged:
    lengths = np.array([len(entry["dtScores"]) for entry in entries], np.int64)
    owner = np.array(labels, np.int64)
    label = owner.repeat(lengths)
    score = np.array([score for entry in entries for score in entry["dtScores"]], float)
    rank = np.arange(score.size) - (lengths.cumsum() - lengths).repeat(lengths)
    nothing = np.zeros((levels, 0), bool)
    matched = np.hstack([nothing, *(entry.get(MATCHED, entry["dtMatches"]) for entry in entries)]) != 0
    ignored = np.hstack([nothing, *(entry["dtIgnore"] for entry in entries)]) != 0
    outcome = np.where(ignored, loops.IGNORED, matched * loops.HIT).astype(np.uint8)
    counted = [len(entry["gtIgnore"]) - np.count_nonzero(entry["gtIgnore"]) for entry in entries]
    order = np.lexsort((-score, label))
    return Judged(
        starts_of(label, classes),
        score[order],
        rank[order],
        np.ones(score.size, bool),
        np.arange(score.size, dtype=np.int32),
        np.ascontiguousarray(outcome.T[order]),
        np.bincount(owner, counted, classes).astype(np.int64),
    )


def accumulated(by_size: Iterable[Judged], params: Any) -> dict[str, Floats]:
    """Axes are IoU threshold, recall level (except in `recall`), class, size range and cap; -1 without objects."""
    recalls = np.array(params.recThrs, float)
    shape = len(params.iouThrs), recalls.size, len(class_ids_of(params)), len(params.areaRng), len(params.maxDets)
    precision, scores, recall = np.full(shape, -1.0), np.full(shape, -1.0), np.full((shape[0], *shape[2:]), -1.0)
    for size, judged in enumerate(by_size):
        present = np.flatnonzero(judged.objects)
        if not present.size:
            continue
        totals = judged.objects[present]
        needed = np.array([np.searchsorted(np.arange(total + 1) / total, recalls) for total in totals])
        for index, cap in enumerate(params.maxDets):
            within_cap = judged.rank < cap
            outcomes = judged.starts, within_cap, judged.counts & within_cap, judged.paired, judged.outcome
            sampled, _, found, _ = loops.accumulate(*outcomes, judged.objects, recalls, COCO_POINTS.epsilon)
            precision[..., size, index][..., present] = sampled[present].transpose(1, 2, 0)
            recall[..., size, index][..., present] = found[present].T / totals
            scores[..., size, index][..., present] = _scores_at(judged, within_cap, present, needed)
    return {"precision": precision, "recall": recall, "scores": scores}


def _scores_at(judged: Judged, within_cap: Flags, labels: Array, needed: Array) -> Floats:
    """By threshold, recall level and class: the score of hit number `needed[class, level]`, or 0 if there is none."""
    first, last = judged.starts[labels, None], judged.starts[labels + 1, None]
    usable, beyond = within_cap[judged.paired], len(judged.score)
    scores = np.zeros((judged.outcome.shape[1], *needed.shape))
    for level, outcome in enumerate(judged.outcome.T):
        hits = np.append(judged.paired[usable & (outcome == loops.HIT)], beyond)
        # A recall of 0 is reached by the class's best prediction, whatever became of it.
        row = np.where(needed, hits.take(np.searchsorted(hits, first) + needed - 1, mode="clip"), first)
        scores[level][row < last] = judged.score[row[row < last]]
    return scores.transpose(0, 2, 1)

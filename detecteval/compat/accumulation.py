"""The arrays of `COCOeval.eval`, from the engine's matches or from an `evalImgs` list."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.compat.parameters import class_ids_of
from detecteval.data.arrays import Array, Bytes, Flags, Floats, Indices, Integers, expand_ranges, starts_of
from detecteval.data.problems import InputError
from detecteval.detection.interpolation import COCO_POINTS
from detecteval.detection.matches import Matches
from detecteval.kernels import loops

MATCHED = "dtMatched"  # in an entry of evalImgs whose dtMatches cannot tell a match from none
_UNDEFINED = -1.0


class SizeOutcomes(NamedTuple):
    """One size range's predictions, by class and falling score, as `loops.accumulate` takes them."""

    starts: Integers
    score: Floats
    rank: Array
    counts: Flags
    paired: Indices
    outcome: Bytes
    objects: Integers


def outcomes_in_matches(matches: Matches, params: Any) -> Iterator[SizeOutcomes]:
    ranking = matches.ranking
    levels = np.searchsorted(matches.protocol.iou, params.iouThrs)
    for size, outcome in enumerate(matches.outcome):
        yield SizeOutcomes(
            starts=ranking.starts,
            score=ranking.score,
            rank=ranking.rank,
            counts=matches.unexcused(size),
            paired=matches.paired,
            outcome=outcome.take(levels, axis=1),
            objects=matches.objects(size),
        )


def outcomes_in_entries(entries: Sequence[Any], params: Any) -> Iterator[SizeOutcomes]:
    """`entries` is flat, by class, size range and image."""
    classes = len(class_ids_of(params))
    sizes = len(params.areaRng)
    images = len(params.imgIds)
    if len(entries) != classes * sizes * images:
        raise InputError(
            f"evalImgs has {len(entries):,} entries, but params name {classes} categories, {sizes} area ranges and "
            f"{images:,} images. Give one entry for each combination, in a flat list."
        )
    for size in range(sizes):
        labels = []
        filled = []
        for label in range(classes):
            start = (label * sizes + size) * images
            of_class = [entry for entry in entries[start : start + images] if entry is not None]
            filled += of_class
            labels += [label] * len(of_class)
        yield _pooled(filled, np.array(labels, np.int64), classes, len(params.iouThrs))


def _pooled(entries: list[dict[str, Any]], entry_label: Integers, classes: int, levels: int) -> SizeOutcomes:
    lengths = np.array([len(entry["dtScores"]) for entry in entries], np.int64)
    score = np.array([score for entry in entries for score in entry["dtScores"]], float)
    owner, rank = expand_ranges(np.zeros_like(lengths), lengths)
    label = entry_label[owner]
    counted = [len(entry["gtIgnore"]) - np.count_nonzero(entry["gtIgnore"]) for entry in entries]
    order = np.lexsort((-score, label))
    return SizeOutcomes(
        starts=starts_of(label, classes),
        score=score[order],
        rank=rank[order],
        counts=np.ones(score.size, bool),
        paired=np.arange(score.size, dtype=np.int32),
        outcome=np.ascontiguousarray(_outcome_of(entries, levels).T[order]),
        objects=np.bincount(entry_label, counted, classes).astype(np.int64),
    )


def _outcome_of(entries: list[dict[str, Any]], levels: int) -> Bytes:
    """By IoU threshold and prediction."""
    nothing = np.zeros((levels, 0), bool)
    matched = np.hstack([nothing, *(entry.get(MATCHED, entry["dtMatches"]) for entry in entries)]) != 0
    ignored = np.hstack([nothing, *(entry["dtIgnore"] for entry in entries)]) != 0
    unless_ignored = np.where(matched, loops.HIT, loops.FALSE)
    return np.where(ignored, loops.IGNORED, unless_ignored).astype(np.uint8)


def accumulated(by_size: Iterable[SizeOutcomes], params: Any) -> dict[str, Floats]:
    """Axes are IoU threshold, recall level (except in `recall`), class, size range and cap; -1 without objects."""
    recalls = np.array(params.recThrs, float)
    levels = len(params.iouThrs)
    cases = (len(class_ids_of(params)), len(params.areaRng), len(params.maxDets))
    precision = np.full((levels, recalls.size, *cases), _UNDEFINED)
    scores = np.full((levels, recalls.size, *cases), _UNDEFINED)
    recall = np.full((levels, *cases), _UNDEFINED)
    for size, outcomes in enumerate(by_size):
        present = np.flatnonzero(outcomes.objects)
        if not present.size:
            continue
        totals = outcomes.objects[present]
        needed = np.array([_hits_needed(total, recalls) for total in totals])
        for index, cap in enumerate(params.maxDets):
            within_cap = outcomes.rank < cap
            sampled, found = _envelopes(outcomes, within_cap, recalls)
            precision[..., present, size, index] = sampled[present].transpose(1, 2, 0)
            recall[..., present, size, index] = found[present].T / totals
            scores[..., present, size, index] = _scores_at(outcomes, within_cap, present, needed)
    return {"precision": precision, "recall": recall, "scores": scores}


def _hits_needed(objects: int, recalls: Floats) -> Integers:
    """The fewest hits that reach each recall."""
    return np.searchsorted(np.arange(objects + 1) / objects, recalls)


def _envelopes(outcomes: SizeOutcomes, within_cap: Flags, recalls: Floats) -> tuple[Floats, Integers]:
    """By class and IoU threshold: the precision at `recalls`, and how many objects were found."""
    sampled, _, found, _ = loops.accumulate(
        outcomes.starts,
        within_cap,
        outcomes.counts & within_cap,
        outcomes.paired,
        outcomes.outcome,
        outcomes.objects,
        recalls,
        COCO_POINTS.epsilon,
    )
    return sampled, found


def _scores_at(outcomes: SizeOutcomes, within_cap: Flags, labels: Array, needed: Array) -> Floats:
    """By threshold, recall level and class: the score of hit number `needed[class, level]`, or 0 if there is none."""
    first = outcomes.starts[labels, None]
    last = outcomes.starts[labels + 1, None]
    usable = within_cap[outcomes.paired]
    beyond_all_rows = len(outcomes.score)
    scores = np.zeros((outcomes.outcome.shape[1], *needed.shape))
    for level, outcome in enumerate(outcomes.outcome.T):
        hits = np.append(outcomes.paired[usable & (outcome == loops.HIT)], beyond_all_rows)
        first_hit = np.searchsorted(hits, first)
        deciding_hit = hits.take(first_hit + needed - 1, mode="clip")
        # A recall of 0 is reached by the class's best prediction, whatever became of it.
        row = np.where(needed, deciding_hit, first)
        reached = row < last
        scores[level][reached] = outcomes.score[row[reached]]
    return scores.transpose(0, 2, 1)

"""The arrays of `COCOeval.eval`, from the engine's matches or from an `evalImgs` list."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.compat.cell_table import CellTable
from detecteval.compat.cells import CAP, MATCHED, THRESHOLDS, Cell, Entry
from detecteval.compat.pairing import warn_of_id_zero
from detecteval.compat.parameters import class_ids_of, reachable_thresholds
from detecteval.data.arrays import Array, Bytes, Flags, Floats, Indices, Integers, expand_ranges, starts_of
from detecteval.data.problems import InputError
from detecteval.detection.interpolation import COCO_POINTS
from detecteval.detection.matches import Matches
from detecteval.kernels import loops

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
    depends_on_id_zero: bool = False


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
    thresholds, levels = reachable_thresholds(params)
    table = None
    for size, area_range in enumerate(params.areaRng):
        starts = [(label * sizes + size) * images for label in range(classes)]
        by_class = [[entry for entry in entries[start : start + images] if entry is not None] for start in starts]
        filled = list(itertools.chain.from_iterable(by_class))
        label = np.repeat(np.arange(classes), np.array([len(of_class) for of_class in by_class], np.int64))
        cells = _unread_cells(filled, area_range)
        if table is None or cells is None or not table.holds(cells, label):
            is_usable = cells is not None and _are_made_for(cells, params)
            table = CellTable(cells or [], label, classes, thresholds[0]) if is_usable else None
        if table is None or table.has_nan:
            yield _pooled(filled, label, classes, len(params.iouThrs))
        else:
            yield _outcomes_in_table(table, area_range, thresholds, levels)


def _unread_cells(entries: list[Any], area_range: Any) -> list[Cell] | None:
    """The entries' cells, if nobody has seen the entries and they were all made for this size range."""
    wanted = list(area_range)
    cells = [
        entry.cell
        for entry in entries
        if type(entry) is Entry and entry.cell is not None and (entry.size is area_range or list(entry.size) == wanted)
    ]
    return cells if len(cells) == len(entries) else None


def _are_made_for(cells: list[Cell], params: Any) -> bool:
    rules = set(map(operator.itemgetter(THRESHOLDS, CAP), cells))
    thresholds = np.asarray(params.iouThrs, float).tobytes()
    return all(own == thresholds and cap >= max(params.maxDets) for own, cap in rules)


def _outcomes_in_table(table: CellTable, area_range: Any, thresholds: Floats, levels: Integers) -> SizeOutcomes:
    ranking = table.ranking
    pairing = table.pairing(area_range)
    paired, outcome, _ = pairing.assigned(thresholds)
    return SizeOutcomes(
        starts=ranking.starts,
        score=ranking.score,
        rank=ranking.rank,
        counts=~pairing.excused,
        paired=paired,
        outcome=outcome[0].take(levels, axis=1),
        objects=np.bincount(table.object_label[~pairing.ignored], minlength=ranking.starts.size - 1),
        depends_on_id_zero=pairing.depends_on_id_zero(table.zero_objects, table.zero_rows, thresholds),
    )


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
        depends_on_id_zero=any(_has_hit_on_id_zero(entry) for entry in entries if MATCHED in entry),
    )


def _has_hit_on_id_zero(entry: dict[str, Any]) -> bool:
    return bool((entry[MATCHED] & (entry["dtMatches"] == 0) & ~entry["dtIgnore"]).any())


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
    depends_on_id_zero = False
    for size, outcomes in enumerate(by_size):
        depends_on_id_zero |= outcomes.depends_on_id_zero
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
    if depends_on_id_zero:
        warn_of_id_zero()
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
    beyond_all_rows = np.int64(len(outcomes.score))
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

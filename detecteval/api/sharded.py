"""Matching one set of predictions that comes in shards."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.analysis.merging import merge
from detecteval.api.job import Job
from detecteval.api.shelf import Ticket, put_aside, taken_back
from detecteval.api.workers import run_tasks
from detecteval.data.arrays import Flags
from detecteval.data.columns import narrowed
from detecteval.data.problems import CodedWarning
from detecteval.data.warning_codes import Scope, scope_of
from detecteval.formats.checks.fitting.shards import ShardSample
from detecteval.formats.checks.scores import score_warnings
from detecteval.formats.join.link import Joined
from detecteval.formats.join.sizes import with_sizes_of
from detecteval.formats.shards import Assignment, Shards, combined, outline_of
from detecteval.formats.source.source import Source
from detecteval.options.inputs import Executor, PredictionsInput


class Survey(NamedTuple):
    """A first look at one model's predictions: their images and classes, and how to get their rows back."""

    inputs: Sequence[PredictionsInput]
    tickets: list[Ticket]
    parts: list[Source]
    whole: Source


def survey(
    job: Job, name: str, given: PredictionsInput, shards: Shards | None, executor: Executor | None, shelf: Path | None
) -> Survey:
    inputs: Sequence[PredictionsInput] = shards.paths if shards else [given]
    looks = list(run_tasks(executor, _first_look, job, [(part, name, shelf) for part in inputs]))
    parts = [outline for outline, _ in looks]
    origin = str(given) if isinstance(given, str | os.PathLike) else name
    whole = combined(parts, origin).with_warnings(*(shards.warnings if shards else ()))
    return Survey(inputs, [ticket for _, ticket in looks], parts, whole)


def _first_look(job: Job, given: PredictionsInput, name: str, shelf: Path | None) -> tuple[Source, Ticket]:
    source = job.loader.read(given, name)
    return outline_of(source), put_aside(source, given, name, shelf)


def match_shards(job: Job, surveyed: Survey, shares: list[Assignment], executor: Executor | None) -> Matched:
    truth = job.loader.truth
    for outline, share in zip(surveyed.parts, shares, strict=True):
        truth = with_sizes_of(truth, outline, share.images, [])
    job = job._replace(loader=job.loader._replace(truth=truth))

    alone = job.loader.join(None)
    chosen = job.loader.chosen_images()
    held = [np.isin(np.arange(chosen.size), share.held)[chosen] for share in shares]
    unanswered = ~np.logical_or.reduce(held)
    tasks = [(*task, len(shares)) for task in zip(surveyed.inputs, surveyed.tickets, shares, held, strict=True)]
    shards, samples = zip(*run_tasks(executor, _match_shard, job, tasks), strict=True)
    parts = [_match_images(job, alone, unanswered), *shards]

    places = [np.flatnonzero(images).astype(np.int32) for images in (unanswered, *held)]
    merged = merge(parts, places, alone.truth.images, alone.truth.classes)
    warnings = [
        *alone.warnings,
        *surveyed.whole.warnings,
        *_of_scope("whole", job.loader.warnings_of_outline(surveyed.whole)),
        *(warning for part in shards for warning in _of_scope("rows", part.warnings)),
        *score_warnings(surveyed.whole.origin, merged.matches.ranking.score, unscored=job.protocol.unscored),
    ]
    return merged._replace(warnings=job.loader.with_findings_of_shards(warnings, surveyed.whole, samples))


def _of_scope(scope: Scope, warnings: Iterable[CodedWarning]) -> list[CodedWarning]:
    return [warning for warning in warnings if scope_of(warning) == scope]


def _match_shard(
    job: Job, path: Path, ticket: Ticket, share: Assignment, held: Flags, shards: int
) -> tuple[Matched, ShardSample]:
    source = dataclasses.replace(taken_back(job.loader, path, ticket), joined_as=(share.images, share.classes))
    joined, sample = job.loader.join_shard(source, shards)
    return _match_images(job, joined, held), sample


def _match_images(job: Job, joined: Joined, images: Flags) -> Matched:
    every_class = np.ones(len(joined.truth.classes), bool)
    truth, predictions = narrowed(joined.truth, joined.predictions, images, every_class)
    matched = job.match(joined._replace(truth=truth, predictions=predictions))
    return job.to_return(matched)

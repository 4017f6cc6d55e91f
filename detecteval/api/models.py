"""Reading and matching one or several models on the same images."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from detecteval.analysis.matched import Matched
from detecteval.api.job import Job
from detecteval.api.workers import run_tasks
from detecteval.options.inputs import Executor, PredictionsInput


def match_models(
    job: Job, models: Mapping[str, PredictionsInput], executor: Executor | None = None
) -> Iterator[tuple[str, Matched]]:
    """One model at a time. Only one that was read whole, and here, keeps its boxes."""
    shards = {name: _shards_of(given) for name, given in models.items()}
    if executor is None and len(models) == 1 and not any(shards.values()):
        ((name, given),) = models.items()
        yield name, job.match(job.loader.load(given, name))
    else:
        yield from _match_surveyed(job, models, shards, executor)


def _match_surveyed(
    job: Job, models: Mapping[str, PredictionsInput], shards: Mapping[str, list[Path] | None], executor: Executor | None
) -> Iterator[tuple[str, Matched]]:
    """A first look is needed for shards, and where the truth cannot list its images."""
    from detecteval.api.sharded import match_shards, survey

    surveys = {
        name: survey(job, name, given, shards[name], executor)
        for name, given in models.items()
        if shards[name] or not job.loader.truth.lists_images
    }
    job = job._replace(loader=job.loader.admitting(surveyed.whole for surveyed in surveys.values()))
    tasks = [(given, name, executor is None) for name, given in models.items() if not shards[name]]
    unsharded = run_tasks(executor, _match_whole, job, tasks)
    for name, paths in shards.items():
        yield name, match_shards(job, paths, surveys[name], executor) if paths else next(unsharded)


def _shards_of(given: PredictionsInput) -> list[Path] | None:
    if isinstance(given, str | os.PathLike) and os.path.isfile(given):  # noqa: PTH113
        return None  # spares the usual case the import
    from detecteval.formats.shards import find_shards

    return find_shards(given)


def _match_whole(job: Job, given: PredictionsInput, name: str, stays_here: bool) -> Matched:
    matched = job.match(job.loader.join(job.loader.read(given, name)))
    return matched if stays_here else matched.without_boxes(keep_overlaps=job.wants_overlaps)

"""Reading and matching one or several models on the same images."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from detecteval.analysis.matched import Matched
from detecteval.api.job import Job
from detecteval.api.results import Result
from detecteval.api.workers import run_tasks
from detecteval.formats.read_side import predicting_side
from detecteval.options.inputs import Executor, PredictionsInput
from detecteval.options.values import is_saved_result

if TYPE_CHECKING:
    from detecteval.api.saved_models import SavedModel
    from detecteval.api.shelf import Ticket
    from detecteval.formats.shards import Shards


def match_models(
    job: Job, models: Mapping[str, PredictionsInput], executor: Executor | None = None
) -> Iterator[tuple[str, Matched]]:
    """One model at a time. Unless the job says so, only one that was read whole, and here, keeps its boxes."""
    found = {name: _input_and_shards(job, name, given) for name, given in models.items()}
    models = {name: given for name, (given, _) in found.items()}
    shards = {name: parts for name, (_, parts) in found.items()}
    if executor is None and len(models) == 1 and not any(shards.values()) and not any(map(_is_result, models.values())):
        ((name, given),) = models.items()
        yield name, job.match(job.loader.load(given, name))
    else:
        yield from _match_surveyed(job, models, shards, executor)


def _is_result(given: PredictionsInput) -> bool:
    return isinstance(given, Result) or is_saved_result(given)


def _saved_model(job: Job, given: PredictionsInput, name: str) -> "SavedModel":
    """A file is loaded whenever it is needed, so that many take no more memory than one."""
    from detecteval.api.saved_models import SavedModel

    return SavedModel.of(given, name, job)


def _match_surveyed(
    job: Job, models: Mapping[str, PredictionsInput], shards: Mapping[str, "Shards | None"], executor: Executor | None
) -> Iterator[tuple[str, Matched]]:
    """A first look is needed for shards, and where the truth cannot list its images."""
    from detecteval.api.sharded import match_shards, survey
    from detecteval.api.shelf import new_shelf
    from detecteval.formats.shards import assignments

    to_read = {name: given for name, given in models.items() if not _is_result(given)}
    if not job.loader.truth.lists_images:
        saved = (_saved_model(job, models[name], name) for name in models if name not in to_read)
        job = job._replace(loader=job.loader.admitting(saved))
    to_survey = [name for name in to_read if shards[name] or not job.loader.truth.lists_images]
    with new_shelf() if to_survey else contextlib.nullcontext() as shelf:
        surveys = {name: survey(job, name, models[name], shards[name], executor, shelf) for name in to_survey}
        job = job._replace(loader=job.loader.admitting(surveyed.whole for surveyed in surveys.values()))
        # Before anything is matched, so that parts which share images are refused at once.
        shares = {
            name: assignments(job.loader.truth, surveyed.whole, surveyed.parts)
            for name, surveyed in surveys.items()
            if shards[name]
        }
        tasks = [
            (given, name, surveys[name].tickets[0] if name in surveys else None, executor is None)
            for name, given in to_read.items()
            if not shards[name]
        ]
        unsharded = run_tasks(executor, _match_whole, job, tasks)
        for name, given in models.items():
            if name not in to_read:
                yield name, _saved_model(job, given, name).matched(job)
            elif shards[name]:
                yield name, match_shards(job, surveys[name], shares[name], executor)
            else:
                yield name, next(unsharded)


def _input_and_shards(job: Job, name: str, given: PredictionsInput) -> tuple[Any, "Shards | None"]:
    """What to read, and its parts if it is to be read in parts."""
    if isinstance(given, list | tuple) and len(given) == 1 and _is_result(given[0]):
        return given[0], None
    if _is_result(given) or (isinstance(given, str | os.PathLike) and os.path.isfile(given)):  # noqa: PTH113
        return given, None  # spares the usual case the import
    from detecteval.formats.shards import find_shards, picked_by_class

    shards = find_shards(given)
    side = predicting_side(job.loader.truth, job.loader.reading)
    origin = str(given) if isinstance(given, str | os.PathLike) else name
    picked = picked_by_class(shards, origin, side) if shards else None
    return (picked, None) if picked else (given, shards)


def _match_whole(job: Job, given: PredictionsInput, name: str, ticket: "Ticket | None", stays_here: bool) -> Matched:
    from detecteval.api.shelf import taken_back

    source = job.loader.read(given, name) if ticket is None else taken_back(job.loader, given, ticket)
    matched = job.match(job.loader.join(source))
    return matched if stays_here else job.to_return(matched)

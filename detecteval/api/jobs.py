"""Reading and matching whole models or their shards: here, one after another, or on an executor's workers."""

import contextlib
import dataclasses
import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Flags
from detecteval.data.columns import narrowed
from detecteval.data.problems import InputError
from detecteval.data.spelling import names_flags, naming_flags
from detecteval.detection.matching import match
from detecteval.detection.protocols import Protocol
from detecteval.formats.checks.plausibility import score_warnings
from detecteval.formats.join.link import Joined
from detecteval.formats.join.sizes import with_sizes_of
from detecteval.formats.loader import Loader
from detecteval.formats.source.source import Source
from detecteval.kernels import using_threads

_T = TypeVar("_T")
# These warnings are about a set of predictions as a whole, and mean nothing for one shard.
_OF_THE_WHOLE = frozenset(
    (
        "no-predictions",
        "images-without-predictions",
        "class-order-assumed",
        "image-ids-are-stems",
        "image-name-and-id-disagree",
    )
)


class Job(NamedTuple):
    loader: Loader
    protocol: Protocol
    wants_overlaps: bool
    threads: int | None

    def match(self, joined: Joined) -> Matched:
        scene = joined.truth, joined.predictions
        return Matched(match(*scene, self.protocol), joined.warnings, joined.settings, scene)


@contextlib.contextmanager
def connected(executor: Any, scheduler: str | None) -> Iterator[Any]:
    """A `concurrent.futures` executor, or None to work here."""
    if scheduler is None:
        if executor is not None and not hasattr(executor, "submit"):
            raise InputError("executor must be a concurrent.futures executor or a Dask client.")
        # Not pure: a file may have changed since Dask last read it.
        yield executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
        return
    if executor is not None:
        raise InputError("Give an executor or a scheduler's address, not both.")
    try:
        from distributed import Client

        client = Client(scheduler, set_as_default=False)
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'dask[distributed]'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {scheduler}: cannot connect ({error}). Check the address.") from None
    with client:
        yield client.get_executor(pure=False)


def match_models(job: Job, models: Mapping[str, Any], executor: Any = None) -> Iterator[tuple[str, Matched]]:
    """Every model on the same images. Only one that was read whole, and here, keeps its boxes."""
    shards = {name: _shards_of(given) for name, given in models.items()}
    if executor is None and len(models) == 1 and not any(shards.values()):
        ((name, given),) = models.items()
        yield name, job.match(job.loader.load(given, name))
        return
    from detecteval.formats.shards import combined

    # A first look is needed for shards, and where the truth cannot list its images.
    surveyed = [name for name in models if shards[name] or not job.loader.truth.lists_images]
    outlines = {
        name: list(_map(executor, _outline, job, [(part, name) for part in shards[name] or [models[name]]]))
        for name in surveyed
    }
    origins = {name: str(given) if isinstance(given, str | os.PathLike) else name for name, given in models.items()}
    wholes = {name: combined(parts, origins[name]) for name, parts in outlines.items()}
    job = job._replace(loader=job.loader.admitting(wholes.values()))
    unsharded = _map(
        executor,
        _match_whole,
        job,
        [(given, name, executor is None) for name, given in models.items() if not shards[name]],
    )
    for name, parts in shards.items():
        yield name, _match_shards(job, parts, outlines[name], wholes[name], executor) if parts else next(unsharded)


def _shards_of(given: Any) -> list[Path] | None:
    if isinstance(given, str | os.PathLike) and os.path.isfile(given):  # noqa: PTH113
        return None  # spares the usual case the import
    from detecteval.formats.shards import find_shards

    return find_shards(given)


def _match_shards(job: Job, paths: list[Path], outlines: list[Source], whole: Source, executor: Any) -> Matched:
    from detecteval.analysis.merging import merge
    from detecteval.formats.shards import assignments

    shares, truth = assignments(job.loader.truth, whole, outlines), job.loader.truth
    for outline, share in zip(outlines, shares, strict=True):
        truth = with_sizes_of(truth, outline, share.images, [])
    job = job._replace(loader=dataclasses.replace(job.loader, truth=truth))
    alone = job.loader.join(None)
    of_whole = [warning for warning in job.loader.warnings_of_outline(whole) if warning.code in _OF_THE_WHOLE]
    chosen = job.loader.chosen_images()
    holds = [np.isin(np.arange(chosen.size), share.held)[chosen] for share in shares]
    tasks = [(path, share.images, share.classes, held) for path, share, held in zip(paths, shares, holds, strict=True)]
    rest = ~np.logical_or.reduce(holds)
    parts = [
        _match_images(job, alone._replace(warnings=alone.warnings + of_whole), rest),
        *_map(executor, _match_shard, job, tasks),
    ]
    places = [np.flatnonzero(held).astype(np.int32) for held in (rest, *holds)]
    merged = merge(parts, places, alone.truth.images, alone.truth.classes)
    of_parts = [warning for warning in merged.warnings if not warning.code.startswith("scores-")]
    return merged._replace(warnings=[*of_parts, *score_warnings(whole.origin, merged.matches.ranking.score)])


def _outline(job: Job, given: Any, name: str) -> Source:
    from detecteval.formats.shards import outline_of

    if isinstance(given, str | os.PathLike) and Path(given).is_fifo():
        raise InputError(f"{given}: this is a pipe, and here it would have to be read twice. Save it to a file first.")
    return outline_of(job.loader.read(given, name))


def _match_whole(job: Job, given: Any, name: str, stays_here: bool) -> Matched:
    matched = job.match(job.loader.join(job.loader.read(given, name)))
    return matched if stays_here else matched.without_boxes(keep_overlaps=job.wants_overlaps)


def _match_shard(job: Job, path: Path, images: list[int], classes: list[int], held: Flags) -> Matched:
    source = dataclasses.replace(job.loader.read(path), joined_as=(images, classes))
    joined = job.loader.join(source)
    own = [
        warning for warning in joined.warnings if source.origin in warning.message and warning.code not in _OF_THE_WHOLE
    ]
    return _match_images(job, joined._replace(warnings=own), held)


def _match_images(job: Job, joined: Joined, images: Flags) -> Matched:
    truth, predictions = narrowed(joined.truth, joined.predictions, images, np.ones(len(joined.truth.classes), bool))
    matched = job.match(joined._replace(truth=truth, predictions=predictions))
    return matched.without_boxes(keep_overlaps=job.wants_overlaps)


def _map(executor: Any, function: Callable[..., _T], job: Job, tasks: Sequence[tuple[Any, ...]]) -> Iterator[_T]:
    """`function(job, *task)` for each task, in order. Each carries all it needs, so a lost one can run again."""
    if executor is None or not tasks:
        yield from (function(job, *task) for task in tasks)
        return
    packed = pickle.dumps(job._replace(loader=job.loader.portable()))
    # A worker may have another working directory.
    tasks = [
        (Path(given).absolute() if isinstance(given, str | os.PathLike) else given, *rest) for given, *rest in tasks
    ]
    futures = [executor.submit(_on_worker, function, packed, pickle.dumps(task), names_flags()) for task in tasks][::-1]
    try:
        while futures:
            yield futures.pop().result()
    finally:
        for future in futures:
            future.cancel()


def _on_worker(function: Callable[..., _T], job: bytes, task: bytes, as_flags: bool) -> _T:
    """The arguments are bytes that this program pickled, so that Dask does not search them for tasks."""
    unpacked: Job = pickle.loads(job)
    with using_threads(unpacked.threads), naming_flags(as_flags):
        return function(unpacked, *pickle.loads(task))

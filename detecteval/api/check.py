"""`check`."""

from collections.abc import Collection
from typing import Unpack

import numpy as np

from detecteval.analysis.results.check import Inventory, describe_inventory
from detecteval.analysis.results.evaluation import matching_warnings
from detecteval.api.job import Job
from detecteval.api.keywords import checked, taking
from detecteval.api.models import match_models
from detecteval.api.odd_labels import odd_label_notes
from detecteval.api.pipeline import protocol_of, reading_of
from detecteval.api.provenance import with_provenance
from detecteval.api.results import Result, announced
from detecteval.data.arrays import Flags
from detecteval.formats.join.classes import class_names
from detecteval.formats.join.link import Joined
from detecteval.formats.loader import Loader
from detecteval.kernels import using_threads
from detecteval.options.commands import CheckOptions
from detecteval.options.inputs import PredictionsInput, TruthInput


@taking(CheckOptions)
@with_provenance
def check(truth: TruthInput, predictions: PredictionsInput | None = None, **options: Unpack[CheckOptions]) -> Result:
    """Say what was read and what looks wrong, without scoring.

    Parameters
    ----------
    truth : TruthInput
        The true objects, as for `evaluate`.
    predictions : PredictionsInput or None
        The detector's results, whole or in shards. Without them, the truth is checked alone.
    **options

    Returns
    -------
    Result
        `warnings` lists what looks wrong. `summary` and `per_class` count what was read.

    Raises
    ------
    InputError
        If an input or an option cannot be used.

    Examples
    --------
    >>> truth = {"image": ["a.jpg", "b.jpg"], "class": ["can", "Can"], "bbox": [[0, 0, 9, 9], [5, 5, 9, 9]]}
    >>> [warning["code"] for warning in check(truth).warnings]
    ['class-names-alike']
    """
    options = checked(CheckOptions, options, "check")
    protocol = protocol_of(options)
    inventory = Inventory()

    def count(joined: Joined) -> None:
        inventory.add(joined.truth, joined.predictions, joined.formats)

    with using_threads(options["threads"]):
        loader = Loader.of(truth, reading_of(options, protocol), [] if predictions is None else [predictions])
        job = Job(loader, protocol, wants_overlaps=False, threads=options["threads"], watch=count)
        if predictions is None:
            matched = job.match(loader.join(None))
        else:
            ((_, matched),) = match_models(job, {"the predictions": predictions})
        notes = odd_label_notes(loader.truth, _chosen_rows(loader, inventory.classes))
    document = describe_inventory(
        inventory,
        protocol.settings() | matched.settings,
        [*matched.warnings, *matching_warnings(matched)],
        notes,
        with_predictions=predictions is not None,
    )
    return announced(Result(dict(document)))


def _chosen_rows(loader: Loader, classes: Collection[str]) -> Flags:
    """The truth's rows on the images and of the classes that are checked."""
    truth = loader.truth
    names, _ = class_names(truth.classes, truth.origin, truth.label)
    return np.asarray(
        loader.chosen_images()[truth.image] & np.isin(loader.merged_names() or names, list(classes))[truth.label]
    )

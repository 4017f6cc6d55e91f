"""`check`."""

from typing import Unpack

from detecteval.analysis.results.check import describe_inventory
from detecteval.analysis.results.evaluation import cap_warnings
from detecteval.api.keywords import checked, taking
from detecteval.api.pipeline import protocol_of, reading_of
from detecteval.api.results import Result, announced
from detecteval.detection.matching import match
from detecteval.formats.loader import Loader
from detecteval.kernels import using_threads
from detecteval.options.commands import CheckOptions
from detecteval.options.inputs import PredictionsInput, TruthInput


@taking(CheckOptions)
def check(truth: TruthInput, predictions: PredictionsInput | None = None, **options: Unpack[CheckOptions]) -> Result:
    """Say what was read and what looks wrong, without scoring.

    Parameters
    ----------
    truth : TruthInput
        The true objects, as for `evaluate`.
    predictions : PredictionsInput or None
        The detector's results. Without them, the truth is checked alone.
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
    with using_threads(options["threads"]):
        loader = Loader.of(truth, reading_of(options, protocol))
        joined = loader.join(None) if predictions is None else loader.load(predictions)
        matches = match(joined.truth, joined.predictions, protocol)
    document = describe_inventory(
        joined.truth,
        None if predictions is None else joined.predictions,
        joined.formats,
        protocol.settings() | joined.settings,
        joined.warnings + cap_warnings(matches),
    )
    return announced(Result(dict(document)))

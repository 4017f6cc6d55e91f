"""`evaluate`."""

from typing import Unpack

from detecteval.api.job import Job
from detecteval.api.keywords import checked, taking
from detecteval.api.models import match_models
from detecteval.api.pipeline import plan_of, protocol_of, reading_of, result_of
from detecteval.api.provenance import with_provenance
from detecteval.api.results import Result, announced
from detecteval.api.workers import connected
from detecteval.formats.loader import Loader
from detecteval.formats.prefetch import reading_ahead
from detecteval.kernels import using_threads
from detecteval.options.commands import EvaluateOptions
from detecteval.options.inputs import PredictionsInput, TruthInput


@taking(EvaluateOptions)
@with_provenance
def evaluate(truth: TruthInput, predictions: PredictionsInput, **options: Unpack[EvaluateOptions]) -> Result:
    """Evaluate a detector: each class's AP, curves and statistics against the rest, and the mean AP.

    Parameters
    ----------
    truth : TruthInput
        The true objects: a path in any format, parsed COCO JSON, a pycocotools `COCO`, a DataFrame, or
        a list with one entry per image, as `Evaluator.update` takes.
    predictions : PredictionsInput
        The detector's results, in the same forms. Shards may be given as a folder, a pattern or a list of paths.
    **options

    Returns
    -------
    Result
        `summary` holds the means over the classes, and `per_class` has one row for each.

    Raises
    ------
    InputError
        If an input or an option cannot be used. A suspicious input gives a result and an `InputWarning`.

    Examples
    --------
    Of two objects, the detector finds one:

    >>> corners = {"xmin": [0, 50], "ymin": [0, 50], "xmax": [20, 90], "ymax": [20, 90]}
    >>> truth = {"image": ["a.jpg", "a.jpg"], "class": ["can", "can"], **corners}
    >>> found = [{"image_id": "a.jpg", "category_id": "can", "bbox": [0, 0, 20, 20], "score": 0.9}]
    >>> evaluate(truth, found, protocol="voc12").summary["AP"]
    0.5
    """
    options = checked(EvaluateOptions, options, "evaluate")
    protocol = protocol_of(options)
    plan = plan_of(options)
    with (
        using_threads(options["threads"]),
        connected(options["executor"], options["scheduler"]) as workers,
        reading_ahead(truth, predictions, options["iou_type"], on_workers=workers is not None),
    ):
        loader = Loader.of(truth, reading_of(options, protocol), [predictions])
        wants_overlaps = options["errors"] or plan.unit == "object"
        job = Job(loader, protocol, wants_overlaps, options["threads"], keeps_boxes=options["keep_boxes"])
        ((_, matched),) = match_models(job, {"the predictions": predictions}, workers)
        result = result_of(
            matched, plan, errors=options["errors"], slices=options["slices"], encoding=options["encoding"]
        )
    return announced(result)

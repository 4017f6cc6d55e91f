"""The result of `ranked`: curves and AP from predictions that were already judged."""

from collections.abc import Iterable, Mapping

import numpy as np

from detecteval.analysis.boxes import cumulative_steps
from detecteval.analysis.document import header
from detecteval.analysis.schema import RankedClass, RankedDocument
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices, defined, mean_of_defined
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.data.spelling import spell
from detecteval.detection.interpolation import ALL_POINTS, COCO_POINTS, ELEVEN_POINT
from detecteval.detection.ranking import Ranking
from detecteval.detection.scoring import judged_average_precision

ENVELOPES = {rule.name: rule for rule in (ALL_POINTS, ELEVEN_POINT, COCO_POINTS)}


def describe_ranked(
    score: Floats,
    correct: Flags,
    label: Indices,
    objects: Mapping[str, int],
    interpolation: str,
    warnings: Iterable[CodedWarning],
) -> RankedDocument:
    """`label` indexes the classes of `objects`. Tied scores keep their order."""
    one_image = np.zeros_like(label)
    ranking = Ranking.of(one_image, label, np.ascontiguousarray(score), images=1, classes=len(objects))
    hit = correct[ranking.source]
    classes = {}
    for index, (name, total) in enumerate(objects.items()):
        rows = ranking.rows_of(index)
        _refuse_more_hits_than_objects(name, int(hit[rows].sum()), total)
        classes[name] = _describe_class(hit[rows], ranking.score[rows], total, interpolation)
    per_class = np.array([record["AP"] for record in classes.values()], float)
    settings = {"interpolation": interpolation, "objects": dict(objects)}
    return {
        **header("ranked", settings, [*warnings, *_equal_scores_warnings(hit, ranking.score)]),
        "summary": {"AP": defined(mean_of_defined(per_class))},
        "classes": classes,
    }


def _refuse_more_hits_than_objects(name: str, hits: int, objects: int) -> None:
    if hits > objects:
        raise InputError(
            f"{spell('objects')} gives {name!r} {counted(objects, 'object')}, but {hits:,} of its predictions are "
            "right. Each object can be found once: count all true objects, and mark duplicates FP."
        )


def _describe_class(hit: Flags, score: Floats, objects: int, interpolation: str) -> RankedClass:
    steps = cumulative_steps(hit, score, objects)
    return {
        "objects": objects,
        "predictions": hit.size,
        "AP": _average_precision(hit, steps["precision"], objects, interpolation),
        "confidence": score.tolist(),
        "correct": hit.tolist(),
        "tp": steps["tp"].tolist(),
        "fp": steps["fp"].tolist(),
        "precision": steps["precision"].tolist(),
        "recall": [defined(value) for value in steps["recall"].tolist()],
    }


def _average_precision(hit: Flags, precision: Floats, objects: int, interpolation: str) -> float | None:
    if not objects:
        return None
    if interpolation == "none":
        return float(precision[hit].sum() / objects)
    rule = ENVELOPES[interpolation]._replace(epsilon=0.0)  # exact, since there is no benchmark's rounding to follow
    starts = np.array([0, hit.size])
    (ap,) = judged_average_precision(starts, hit, np.array([objects]), rule)
    return float(ap)


def _equal_scores_warnings(hit: Flags, score: Floats) -> list[CodedWarning]:
    order_matters = hit.any() and not hit.all()
    if not order_matters or score.min() != score.max():
        return []
    message = (
        f"All {score.size:,} scores are equal ({score[0]:g}), so AP depends on the order of the rows. "
        "Give the model's own confidences."
    )
    return [warning_codes.SCORES_ALL_EQUAL.saying(message)]

"""Curves and AP from predictions that were already judged."""

from collections.abc import Iterable, Mapping

import numpy as np

from detecteval.analysis.boxes import cumulative_steps
from detecteval.analysis.document import Document, new_document
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices, defined, mean_of_defined
from detecteval.data.problems import CodedWarning, InputError, counted
from detecteval.detection.interpolation import ALL_POINTS, COCO_POINTS, ELEVEN_POINT
from detecteval.detection.ranking import Ranking
from detecteval.detection.scoring import judged_average_precision

_ENVELOPES = {rule.name: rule for rule in (ALL_POINTS, ELEVEN_POINT, COCO_POINTS)}


def describe_ranked(
    score: Floats,
    correct: Flags,
    label: Indices,
    objects: Mapping[str, int],
    interpolation: str,
    warnings: Iterable[CodedWarning],
) -> Document:
    """`label` indexes the classes of `objects`. Tied scores keep their order."""
    ranking = Ranking.of(np.zeros_like(label), label, np.ascontiguousarray(score), images=1, classes=len(objects))
    classes = {}
    for index, (name, total) in enumerate(objects.items()):
        rows = ranking.rows_of(index)
        hit = correct[ranking.source[rows]]
        if hit.sum() > total:
            raise InputError(
                f"--objects gives {name!r} {counted(total, 'object')}, but {hit.sum():,} of its predictions are right. "
                "Each object can be found once: count all true objects, and mark duplicates FP."
            )
        steps = cumulative_steps(hit, ranking.score[rows], total)
        classes[name] = {
            "objects": total,
            "predictions": hit.size,
            "AP": _average_precision(hit, steps["precision"], total, interpolation) if total else None,
            **{key: steps[key].tolist() for key in ("confidence", "correct", "tp", "fp", "precision")},
            "recall": [defined(value) for value in steps["recall"].tolist()],
        }
    mean = mean_of_defined(np.array([record["AP"] for record in classes.values()], float))
    settings = {"interpolation": interpolation, "objects": dict(objects)}
    warnings = [*warnings, *_order_matters(ranking, correct)]
    return new_document("ranked", settings, warnings, summary={"AP": defined(mean)}, classes=classes)


def _average_precision(hit: Flags, precision: Floats, objects: int, interpolation: str) -> float:
    if interpolation == "none":
        return float(precision[hit].sum() / objects)
    rule = _ENVELOPES[interpolation]._replace(epsilon=0.0)
    return float(judged_average_precision(np.array([0, hit.size]), hit, np.array([objects]), rule)[0])


def _order_matters(ranking: Ranking, correct: Flags) -> list[CodedWarning]:
    hit = correct[ranking.source]
    if hit.all() or not hit.any() or ranking.score.min() != ranking.score.max():
        return []
    message = (
        f"All {len(ranking):,} scores are equal ({ranking.score[0]:g}), so AP depends on the order of the rows. "
        "Give the model's own confidences."
    )
    return [warning_codes.SCORES_ALL_EQUAL.saying(message)]

"""Adding the bootstrap's intervals to an evaluation."""

import itertools
from collections.abc import Mapping

import numpy as np

from detecteval.analysis.bootstrap import (
    FEWEST_FOR_AN_INTERVAL,
    Resampled,
    Spread,
    clusters_with_objects,
    resample_classes,
)
from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.document import Document
from detecteval.analysis.froc import RATE_NAMES, RATES, found_at_rates, pooled_rows
from detecteval.analysis.plan import Plan
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.confusion import Confusion
from detecteval.binary.resampling import (
    Cases,
    Draws,
    clusters_of_rarer_label,
    effective_sample_share,
    resampled_auc,
    resampled_steps,
)
from detecteval.binary.sweep import UNSCORED
from detecteval.binary.uncertainty import Nesting, derived_intervals, proportion_intervals
from detecteval.data import warning_codes
from detecteval.data.arrays import Array, Flags, Floats, Integers
from detecteval.data.problems import counted, examples
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED


def add_metric_intervals(
    document: Document, matches: Matches, units: DetectionUnits, plan: Plan, metric: str
) -> Resampled:
    """Adds the intervals of the headline numbers and of `metric`, and returns the resamples of that."""

    draws, records = plan.draws(units.clusters), document["classes"].values()
    keys = [key for key in document["summary"] if key in ("AP", "AP50", "AP75", metric)]
    metrics = {
        key: Resampled(np.array([record[key] for record in records], float), resamples)
        for key, resamples in resample_classes(matches, keys, draws).items()
    }
    if metric not in metrics:
        resamples = [resampled_auc(units.cases(label), draws) for label in range(len(units.names))]
        estimates = np.array([record["one_vs_rest"]["auc"] for record in records], float)
        metrics[metric] = Resampled(estimates, np.reshape(resamples, (-1, draws.resamples)))
    _add_intervals(document, matches, units, metrics, plan.reporting.ci_level)
    holding = clusters_with_objects(matches)[0].tolist()
    if rare := [
        name for name, count in zip(matches.classes, holding, strict=True) if 0 < count < FEWEST_FOR_AN_INTERVAL
    ]:
        message = (
            f"With objects in under {FEWEST_FOR_AN_INTERVAL} {document['settings']['resampled']}s, "
            f"{counted(len(rare), 'class')} ({examples(rare)}) can have no interval, and may widen that of the mean a "
            "lot. --only-classes leaves classes out."
        )
        document["notes"].append(warning_codes.RARE_CLASSES.saying(message)._asdict())
    return metrics[metric]


def clusters_behind(matches: Matches, units: DetectionUnits, metric: str) -> tuple[Integers, int]:
    """How many images or groups a metric rests on: per class, and overall."""
    if measure := matches.protocol.measures().get(metric):
        return clusters_with_objects(matches, measure)
    # An AUC needs negatives as much as positives.
    per_class = np.array([clusters_of_rarer_label(units.cases(label)) for label in range(len(units.names))], np.int64)
    return per_class, int(per_class.max(initial=0))


def _add_intervals(
    document: Document, matches: Matches, units: DetectionUnits, metrics: Mapping[str, Resampled], level: float
) -> None:
    """Gives `document` and its classes a `ci`."""
    records = list(document["classes"].values())
    for holder in (document, *records):
        holder["ci"] = {}
    for key, metric in metrics.items():
        per_class, overall = clusters_behind(matches, units, key)
        intervals = metric.mean().spread(overall).intervals(level) + metric.spread(per_class).intervals(level)
        for holder, interval, clusters in zip((document, *records), intervals, (overall, *per_class), strict=True):
            holder["ci"][key] = interval if clusters >= FEWEST_FOR_AN_INTERVAL else None


def add_box_intervals(document: Document, matches: Matches, plan: Plan, draws: Draws) -> None:
    """Gives every `froc` and `at_threshold` a `ci`."""
    cluster, level = matches.images.clusters()[0], plan.reporting.ci_level
    images = draws.totals(np.zeros(cluster.size, int), cluster, 1)[0]
    missed = matches.counted() & ~matches.found()
    per_class, overall = clusters_with_objects(matches)

    def cases(rows: Array, lost: Flags) -> Cases:
        return Cases(
            np.concatenate([matches.verdict[rows] == HIT, np.ones(int(lost.sum()), bool)]),
            np.concatenate([matches.ranking.score[rows], np.full(int(lost.sum()), UNSCORED)]),
            cluster[np.concatenate([matches.ranking.image[rows], matches.object_image[lost]])],
        )

    for label, record in enumerate(document["classes"].values()):
        span = matches.ranking.rows_of(label)
        boxes = cases(
            span.start + np.flatnonzero(matches.verdict[span] != IGNORED), missed & (matches.object_label == label)
        )
        record["froc"]["ci"] = _froc_intervals(record["froc"], boxes, draws, images, level, per_class[label])
        record["at_threshold"]["ci"] = _count_intervals(record["at_threshold"], boxes, draws, plan)
    rows = pooled_rows(matches, 2 * RATES[-1] * images.max(initial=0))  # twice: a resample may draw few false alarms
    beyond = matches.counted() & ~matches.found(rows)
    document["froc"]["ci"] = _froc_intervals(document["froc"], cases(rows, beyond), draws, images, level, overall)


def _froc_intervals(
    froc: Document, boxes: Cases, draws: Draws, images: Floats, level: float, clusters: int
) -> Document:
    if clusters < FEWEST_FOR_AN_INTERVAL:
        return {"sensitivity_at": dict.fromkeys(RATE_NAMES), "mean": None}
    scored = slice(None, -1 if (boxes.scores == UNSCORED).any() else None)
    columns = [
        found_at_rates(tp[scored], fp[scored], images[resample]) / tp[-1] if tp[-1] else np.full(RATES.size, np.nan)
        for part, gained, _, down_to, _ in resampled_steps(boxes, draws)
        for resample, tp, fp in zip(
            range(draws.resamples)[part], gained.cumsum(axis=0).T, down_to.T.copy(), strict=True
        )
    ]
    values = np.column_stack(columns)
    spread = Spread.of(
        np.array([*froc["sensitivity_at"].values(), froc["mean"]]), np.vstack([values, values.mean(axis=0)])
    )
    *at_rates, mean = spread.corrected(clusters).intervals(level)
    for earlier, later in itertools.combinations(filter(None, at_rates), 2):  # the true curve cannot fall
        earlier[0], later[1] = min(earlier[0], later[0]), max(earlier[1], later[1])
    return {"sensitivity_at": dict(zip(RATE_NAMES, at_rates, strict=True)), "mean": mean}


def _count_intervals(record: Document, boxes: Cases, draws: Draws, plan: Plan) -> Document:
    if record["threshold"] is None:
        return dict.fromkeys(BOX_STATISTICS)
    level = plan.reporting.ci_level
    nesting = Nesting(effective_sample_share(boxes, boxes.scores >= record["threshold"], draws, level), 0.0, 0)
    found = proportion_intervals(
        Confusion(record["tp"], record["fp"], record["fn"], 0), plan.reporting.interval, level, nesting
    )
    found |= derived_intervals({}, {"overlap": found.get("overlap", "")})
    return {name: found[key] if isinstance(found.get(key), list) else None for name, key in BOX_STATISTICS.items()}

"""Adding the bootstrap's intervals to an evaluation."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from detecteval.analysis.bootstrap import (
    FEWEST_FOR_AN_INTERVAL,
    Resampled,
    Spread,
    clusters_with_objects,
    resample_classes,
)
from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.document import as_messages
from detecteval.analysis.froc import RATE_NAMES, RATES, found_at_rates, pooled_rows
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import AtThreshold, EvaluateDocument, Froc, FrocIntervals, Interval, Intervals
from detecteval.analysis.units import DetectionUnits
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import Reporting
from detecteval.binary.resampling import (
    Cases,
    Draws,
    clusters_of_rarer_label,
    effective_sample_share,
    resampled_auc,
    resampled_steps,
)
from detecteval.binary.sweep import UNSCORED
from detecteval.binary.uncertainty import proportion_intervals
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices, Integers
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.spelling import spell
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED

_HEADLINE_KEYS = ("AP", "AP50", "AP75")


# AP and the other metrics that models are compared on


def add_metric_intervals(
    document: EvaluateDocument, matches: Matches, units: DetectionUnits, plan: Plan, metric: str
) -> Resampled:
    """Adds the intervals of the headline numbers and of `metric`, and returns the resamples of that."""
    metrics = _resampled_metrics(document, matches, units, plan.draws(units.clusters), metric)
    level = plan.reporting.ci_level
    records = document["classes"].values()
    document["ci"] = {}
    for record in records:
        record["ci"] = {}
    for key, resampled in metrics.items():
        class_clusters, clusters = clusters_behind(matches, units, key)
        (document["ci"][key],) = _intervals(resampled.mean(), np.array([clusters]), level)
        for record, interval in zip(records, _intervals(resampled, class_clusters, level), strict=True):
            record["ci"][key] = interval
    document["notes"] += as_messages(_rare_class_notes(matches, document["settings"]["resampled"]))
    return metrics[metric]


def clusters_behind(matches: Matches, units: DetectionUnits, metric: str) -> tuple[Integers, int]:
    """How many images or groups a metric rests on: per class, and overall."""
    measures = matches.protocol.measures()
    if metric in measures:
        return clusters_with_objects(matches, measures[metric])
    # An AUC needs negatives as much as positives.
    labels = range(len(units.names))
    per_class = np.array([clusters_of_rarer_label(units.cases(label)) for label in labels], np.int64)
    return per_class, int(per_class.max(initial=0))


def _resampled_metrics(
    document: EvaluateDocument, matches: Matches, units: DetectionUnits, draws: Draws, metric: str
) -> dict[str, Resampled]:
    """A `metric` that is no key of the summary is the one-vs-rest AUC."""
    records = document["classes"].values()
    keys = [key for key in document["summary"] if key in (*_HEADLINE_KEYS, metric)]
    metrics = {
        key: Resampled(_column(records, key), resamples)
        for key, resamples in resample_classes(matches, keys, draws).items()
    }
    if metric not in metrics:
        estimates = _column((record["one_vs_rest"] for record in records), "auc")
        aucs = [resampled_auc(units.cases(label), draws) for label in range(len(units.names))]
        metrics[metric] = Resampled(estimates, np.reshape(aucs, (-1, draws.resamples)))
    return metrics


def _column(records: Iterable[Mapping[str, Any]], key: str) -> Floats:
    return np.array([record[key] for record in records], float)


def _intervals(metric: Resampled, clusters: Integers, level: float) -> list[Interval | None]:
    """None for what rests on too few clusters."""
    intervals = metric.spread(clusters).intervals(level)
    return [
        interval if count >= FEWEST_FOR_AN_INTERVAL else None
        for interval, count in zip(intervals, clusters, strict=True)
    ]


def _rare_class_notes(matches: Matches, cluster_name: str) -> list[CodedWarning]:
    per_class, _ = clusters_with_objects(matches)
    rare = [name for name, count in zip(matches.classes, per_class, strict=True) if 0 < count < FEWEST_FOR_AN_INTERVAL]
    if not rare:
        return []
    message = (
        f"With objects in under {FEWEST_FOR_AN_INTERVAL} {cluster_name}s, "
        f"{counted(len(rare), 'class')} ({examples(rare)}) can have no interval, and may widen that of the mean a "
        f"lot. {spell('only_classes')} leaves classes out."
    )
    return [warning_codes.RARE_CLASSES.saying(message)]


# FROC, and the boxes' precision and recall


def add_box_intervals(document: EvaluateDocument, matches: Matches, plan: Plan, draws: Draws) -> None:
    """Gives every `froc` and `at_threshold` a `ci`."""
    level = plan.reporting.ci_level
    cluster_of_image, _ = matches.images.clusters()
    (images_drawn,) = draws.totals(np.zeros(cluster_of_image.size, int), cluster_of_image, 1)
    class_clusters, clusters = clusters_with_objects(matches)

    missed = matches.counted() & ~matches.found()
    for label, record in enumerate(document["classes"].values()):
        span = matches.ranking.rows_of(label)
        rows = span.start + np.flatnonzero(matches.verdict[span] != IGNORED)
        boxes = _box_cases(matches, cluster_of_image, rows, missed & (matches.object_label == label))
        record["froc"]["ci"] = _froc_intervals(record["froc"], boxes, draws, images_drawn, level, class_clusters[label])
        record["at_threshold"]["ci"] = _count_intervals(record["at_threshold"], boxes, draws, plan.reporting)

    most_alarms = 2 * RATES[-1] * images_drawn.max(initial=0)  # twice: a resample may draw few false alarms
    rows = pooled_rows(matches, most_alarms)
    boxes = _box_cases(matches, cluster_of_image, rows, matches.counted() & ~matches.found(rows))
    document["froc"]["ci"] = _froc_intervals(document["froc"], boxes, draws, images_drawn, level, clusters)


def _box_cases(matches: Matches, cluster_of_image: Indices, rows: Integers, missed: Flags) -> Cases:
    """These predictions, and the objects that they missed as positives without a score."""
    misses = int(missed.sum())
    positive = np.concatenate([matches.verdict[rows] == HIT, np.ones(misses, bool)])
    scores = np.concatenate([matches.ranking.score[rows], np.full(misses, UNSCORED)])
    image = np.concatenate([matches.ranking.image[rows], matches.object_image[missed]])
    return Cases(positive, scores, cluster_of_image[image])


def _froc_intervals(
    froc: Froc, boxes: Cases, draws: Draws, images_drawn: Floats, level: float, clusters: int
) -> FrocIntervals:
    if clusters < FEWEST_FOR_AN_INTERVAL:
        return {"sensitivity_at": dict.fromkeys(RATE_NAMES), "mean": None}
    sensitivities = _resampled_sensitivities(boxes, draws, images_drawn)
    estimates = np.array([*froc["sensitivity_at"].values(), froc["mean"]])
    resamples = np.vstack([sensitivities, sensitivities.mean(axis=0)])
    *at_rates, of_mean = Spread.of(estimates, resamples).corrected(clusters).intervals(level)
    _widen_to_rise([interval for interval in at_rates if interval])
    return {"sensitivity_at": dict(zip(RATE_NAMES, at_rates, strict=True)), "mean": of_mean}


def _resampled_sensitivities(boxes: Cases, draws: Draws, images_drawn: Floats) -> Floats:
    """By [rate, resample]; NaN for a resample without objects."""
    has_misses = (boxes.scores == UNSCORED).any()
    scored = slice(-1) if has_misses else slice(None)  # the misses are the last step
    columns = []
    for steps in resampled_steps(boxes, draws):
        tp_by_resample = steps.tp_gained.cumsum(axis=0).T
        fp_by_resample = steps.fp.T.copy()  # contiguous, for the search
        for tp, fp, images in zip(tp_by_resample, fp_by_resample, images_drawn[steps.batch], strict=True):
            objects = tp[-1]
            if objects:
                columns.append(found_at_rates(tp[scored], fp[scored], images) / objects)
            else:
                columns.append(np.full(RATES.size, np.nan))
    return np.column_stack(columns)


def _widen_to_rise(intervals: list[Interval]) -> None:
    """The true curve cannot fall, so neither end of its intervals may."""
    for earlier, later in itertools.combinations(intervals, 2):
        earlier[0] = min(earlier[0], later[0])
        later[1] = max(earlier[1], later[1])


def _count_intervals(record: AtThreshold, boxes: Cases, draws: Draws, reporting: Reporting) -> Intervals:
    ci: Intervals = dict.fromkeys(BOX_STATISTICS)
    if record["threshold"] is None:
        return ci
    shares = effective_sample_share(boxes, boxes.scores >= record["threshold"], draws, reporting.ci_level)
    counts = Confusion(record["tp"], record["fp"], record["fn"], 0)
    intervals = proportion_intervals(counts, reporting.interval, reporting.ci_level, shares)
    for name, statistic in BOX_STATISTICS.items():
        interval = intervals.get(statistic)
        if isinstance(interval, list):
            ci[name] = interval
    return ci

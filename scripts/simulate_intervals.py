#!/usr/bin/env python3
"""How often the 95% intervals of `evaluate` and the verdicts of `compare` are right, on constructed detectors.

The true values come from one very large data set of each world. Prints the tables of
docs/intervals.md.
"""

import argparse
import functools
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from simulated_worlds import DataSet, Table, World, data_set, detect, print_table, without_images, without_some

import detecteval
from detecteval.analysis.metrics import Metric

TRUE_OBJECTS = 300_000
RESAMPLES = 256
CLUSTERED = {"objects": 4, "evenness": 0.5, "correlation": 0.7}

ORDINARY = World("100 images, 5 classes", 100, 5, objects=5, alarms=5)
NEAR_PERFECT = World("60 images, near-perfect", 60, skill=4.5, objects=1, blind=0.03)
CLUSTERS = World("60 images, clustered errors", 60, **CLUSTERED)
RARE = World("100 images, 40 classes", 100, 40, objects=3)
CROWDED = World("30 images of 30 objects", 30, skill=2.5, objects=30, alarms=20)
TINY = World("12 images", 12, objects=3)
WORLDS = [
    ORDINARY,
    World("1,000 images, 20 classes", 1000, 20),
    TINY,
    NEAR_PERFECT,
    World("300 images, near-perfect", 300, skill=5, objects=1, blind=0.01),
    World("60 images, very poor", 60, skill=-1.5, objects=1),
    CLUSTERS,
    CROWDED,
    World("50 images of 10 objects, near-perfect, 4% of images lost", 50, skill=6, objects=10, blank=0.04),
    World("50 images of 10 objects, 4% of images lost", 50, skill=2, objects=10, blank=0.04),
    RARE,
    World("100 images, 40 classes, near-perfect", 100, 40, skill=4.5, objects=3, blind=0.03),
    World("100 images, 40 classes, poor", 100, 40, skill=-0.5, objects=3),
]
METRICS = {
    "AP": "mAP",
    "AP50": "AP50",
    "froc": "FROC",
    "recall": "Recall",
    "precision": "Precision",
    "false_alarms": "False alarms",
    "count_error": "Count error",
    "sensitivity": "Macro sens.",
    "auc": "Macro AUC",
}


class Contest(NamedTuple):
    world: World
    metric: str = "AP"
    weaker: float = 0.0  # in skill
    loses: float = 0.0  # the share of the baseline's hits, where it is otherwise the same
    whole_images: bool = False  # it loses those, rather than single hits
    models: int = 2
    runs: int = 1  # of each; more make them recipes
    seed_spread: float = 0.0  # of the runs' skill

    def __str__(self) -> str:
        if self.runs > 1:
            return f"{self.runs} runs a recipe, skill spread {self.seed_spread}"
        what = "the images" if self.whole_images else "its hits"
        return f"Loses {self.loses:.0%} of {what}" if self.loses else f"{self.models} models"

    def predictions(self, rng: np.random.Generator, data: DataSet) -> dict[str, Table]:
        """Named by contestant and run. All but the first contestant are weaker."""
        if self.loses:
            baseline = detect(rng, data)
            without = without_images if self.whole_images else without_some
            return {"0-0": baseline, "1-0": without(rng, baseline, self.loses)}
        return {
            f"{model}-{run}": detect(rng, data, self.weaker * (model > 0) + rng.normal(0, self.seed_spread))
            for model in range(self.models)
            for run in range(self.runs)
        }


CONTESTS = [
    Contest(ORDINARY),
    Contest(ORDINARY, models=6),
    Contest(ORDINARY, weaker=0.3),
    Contest(ORDINARY, "recall", weaker=0.3),
    Contest(ORDINARY, "precision"),
    Contest(ORDINARY, "froc", weaker=0.3),
    Contest(ORDINARY, "auc", weaker=0.5),
    Contest(TINY),
    Contest(TINY, weaker=1.5),
    Contest(TINY, "f1"),
    Contest(NEAR_PERFECT),
    Contest(NEAR_PERFECT, loses=0.04),
    Contest(NEAR_PERFECT, "recall", loses=0.04),
    Contest(CROWDED),
    Contest(CROWDED, loses=0.04, whole_images=True),
    Contest(ORDINARY, loses=0.03, whole_images=True),
    Contest(CLUSTERS, weaker=0.5),
    Contest(CLUSTERS, "false_alarms"),
    Contest(RARE),
    Contest(RARE, weaker=0.7),
    Contest(RARE, weaker=3),
    Contest(ORDINARY, runs=2, seed_spread=0.2),
    Contest(ORDINARY, runs=3, seed_spread=0.2),
    Contest(ORDINARY, weaker=0.3, runs=5, seed_spread=0.1),
]


def true_evaluations(contest: Contest) -> list[dict[str, Any]]:
    """Of the baseline and of its rival, on so many images that chance plays no part."""
    rng = np.random.default_rng(0)
    data = data_set(rng, contest.world._replace(images=int(TRUE_OBJECTS / contest.world.objects)))
    models = contest._replace(models=2, runs=1, seed_spread=0).predictions(rng, data)
    truth = data.truth()
    return [detecteval.evaluate(truth, predictions, threads=1).to_dict() for predictions in models.values()]


def holds(interval: list[float] | None, true: float) -> bool:
    return interval is not None and interval[0] <= true <= interval[1]


def relative_width(estimates: list[float], intervals: list[list[float]], true: float) -> float:
    """Over that of a normal interval that knew how far the estimates stray."""
    return float(np.diff(intervals).mean() / (2 * 1.96 * np.sqrt(np.mean((np.array(estimates) - true) ** 2))))


def warned_of_bias(documents: list[dict[str, Any]]) -> float:
    return float(np.mean([any("bias" in own["code"] for own in document["warnings"]) for document in documents]))


def interval_of(metric: Metric, document: Mapping[str, Any]) -> list[float] | None:
    return document["ci"][metric.name] if metric.name in document["ci"] else metric.interval(document)


def coverage_row(world: World, rng: np.random.Generator, data_sets: int) -> list[str]:
    true, _ = true_evaluations(Contest(world))
    documents = []
    for number in range(data_sets):
        data = data_set(rng, world)
        result = detecteval.evaluate(data.truth(), detect(rng, data), bootstrap=RESAMPLES, seed=number, threads=1)
        documents.append(result.to_dict())

    cells = []
    for metric in (Metric.named(name, {}) for name in METRICS):
        defined = [document for document in documents if metric.value(document) is not None]
        held = [holds(interval_of(metric, document), metric.value(true) or 0) for document in defined]
        cells.append(f"{np.mean(held):.2f}" if 2 * len(defined) > data_sets else "-")
    of_classes = [
        holds(record["ci"]["AP"], true["classes"][name]["AP"])
        for document in documents
        for name, record in document["classes"].items()
        if record["objects"]
    ]
    mean_ap = true["summary"]["AP"]
    width = relative_width([own["summary"]["AP"] for own in documents], [own["ci"]["AP"] for own in documents], mean_ap)
    numbers = (np.mean(of_classes), width, warned_of_bias(documents))
    return [world.title, f"{mean_ap:.2f}", *cells, *(f"{number:.2f}" for number in numbers)]


def contest_row(contest: Contest, rng: np.random.Generator, data_sets: int) -> list[str]:
    true = 0.0
    if contest.weaker or contest.loses:
        of_baseline, of_rival = (Metric.named(contest.metric, {}).value(own) or 0 for own in true_evaluations(contest))
        true = of_rival - of_baseline
    documents = []
    for number in range(data_sets):
        data = data_set(rng, contest.world)
        models = contest.predictions(rng, data)
        recipes = {name: name[0] for name in models} if contest.runs > 1 else None
        options = {"metric": contest.metric, "recipes": recipes, "bootstrap": RESAMPLES, "seed": number, "threads": 1}
        documents.append(detecteval.compare(data.truth(), models, **options).to_dict())

    contestants = [list(document.get("recipes", document["models"]).values())[1:] for document in documents]
    changes = [[own["versus_baseline"] for own in rivals] for rivals in contestants]
    first = [rivals[0] for rivals in changes]
    numbers = (
        np.mean([holds(change["ci"], true) for change in first]),
        relative_width([change["difference"] for change in first], [change["ci"] for change in first], true),
        np.mean([any(change["verdict"] != "unclear" for change in rivals) for rivals in changes]),
        np.mean([any(map(has_class_verdict, rivals)) for rivals in changes]),
        warned_of_bias(documents),
    )
    detectable = np.median([change["detectable"] for change in first if change["detectable"]])
    described = [contest.world.title, str(contest), contest.metric, f"{true:.3f}", f"{detectable:.3f}"]
    return [*described, *(f"{number:.2f}" for number in numbers)]


def has_class_verdict(change: Mapping[str, Any]) -> bool:
    return any(own["verdict"] != "unclear" for own in change["classes"].values())


def row_of(study: Callable[..., list[str]], seed: int, data_sets: int, number: int, setting: object) -> list[str]:
    warnings.simplefilter("ignore", detecteval.InputWarning)
    return study(setting, np.random.default_rng([seed, number]), data_sets)


STUDIES: dict[str, tuple[Callable[..., list[str]], list[Any], list[str]]] = {
    "coverage": (coverage_row, WORLDS, ["World", "True mAP", *METRICS.values(), "Class AP", "Width", "Warned"]),
    "contests": (
        contest_row,
        CONTESTS,
        ["World", "Contest", "Metric", "True", "Detectable", "Held", "Width", "Verdict", "Class verdict", "Warned"],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--data-sets", type=int, default=400)
    parser.add_argument("--seed", type=int, default=271828)
    options = parser.parse_args()
    study, settings, header = STUDIES[options.study]
    run = functools.partial(row_of, study, options.seed, options.data_sets)
    with ProcessPoolExecutor() as pool:
        print_table(header, list(pool.map(run, range(len(settings)), settings)))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""How the bootstrap's intervals and verdicts fare on constructed data sets whose true values are known.

Each data set has five objects an image on average, with class frequency 1/rank. Twelve equally good detectors
and three worse ones see it. The true values come from one data set of 300,000 images. Prints the tables of
docs/comparing.md.
"""

import argparse
import functools
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from detecteval.analysis.bootstrap import FEWEST_FOR_AN_INTERVAL, Resampled, clusters_with_objects, resample_classes
from detecteval.analysis.differences import best_and_not_shown_worse, class_changes, is_biased, overall_changes
from detecteval.analysis.schema import Change
from detecteval.binary.resampling import Draws
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.detection.matches import Matches
from detecteval.detection.matching import match
from detecteval.detection.protocols import Protocol, choose_protocol
from detecteval.detection.scoring import accumulate
from detecteval.kernels import using_threads

SEED = 271828
LEVEL = 0.95
SIZES = [(100, 5), (100, 20), (500, 20), (500, 80)]  # images, classes
SKILL = 1.2
EQUAL_MODELS = 12
WORSE_SKILLS = [1.08, 0.6, -0.66]  # mAP lower by about 0.02, 0.1 and 0.35
OBJECTS_PER_IMAGE = 5
FALSE_ALARMS_PER_IMAGE = 5
COCO = choose_protocol("coco")
PROTOCOL = Protocol(name="coco, all sizes", interpolation=COCO.interpolation, max_dets=COCO.max_dets)

Outcomes = dict[str, float]


def random_boxes(rng: np.random.Generator, count: int) -> np.ndarray:
    corner = rng.uniform(0, 500, (count, 2))
    extent = np.exp(rng.normal(4, 0.5, (count, 2)))
    return np.hstack([corner, extent])


def random_labels(rng: np.random.Generator, classes: int, count: int) -> np.ndarray:
    frequency = 1 / np.arange(1, classes + 1)
    return rng.choice(classes, count, p=frequency / frequency.sum()).astype(np.int32)


def data_set(rng: np.random.Generator, images: int, classes: int) -> tuple[Truth, np.ndarray]:
    """The truth, and how hard each object is for every detector. Images differ in that too."""
    image = np.repeat(np.arange(images, dtype=np.int32), rng.poisson(OBJECTS_PER_IMAGE, images))
    box = random_boxes(rng, image.size)
    truth = Truth(
        images=Images(ids=tuple(range(images)), names=(None,) * images, sizes=np.full((images, 2), np.nan)),
        classes=tuple(map(str, range(classes))),
        image=image,
        label=random_labels(rng, classes, image.size),
        box=box,
        area=box[:, 2] * box[:, 3],
        crowd=np.zeros(image.size, bool),
        difficult=np.zeros(image.size, bool),
    )
    of_images = rng.normal(0, 0.5, images)
    of_objects = rng.normal(0, 0.85, image.size)
    return truth, of_images[image] + of_objects


def jittered(rng: np.random.Generator, box: np.ndarray, quality: np.ndarray) -> np.ndarray:
    """The boxes, moved and resized: the more, the lower the quality."""
    spread = 0.02 + 0.14 / (1 + np.exp(quality))
    jitter = spread[:, None] * rng.normal(size=box.shape)
    corner, extent = np.hsplit(box, 2)
    shift, log_scale = np.hsplit(jitter, 2)
    return np.hstack([corner + extent * shift, extent * np.exp(log_scale)])


def detector(rng: np.random.Generator, truth: Truth, hardness: np.ndarray, skill: float) -> Matches:
    """A prediction's quality is its score too."""
    quality = skill - hardness + rng.normal(0, 0.7, hardness.size)
    seen = quality > -2
    near = jittered(rng, truth.box, quality)

    alarms = FALSE_ALARMS_PER_IMAGE * len(truth.images)
    alarm_image = rng.integers(0, len(truth.images), alarms, dtype=np.int32)
    alarm_label = random_labels(rng, len(truth.classes), alarms)
    alarm_score = rng.normal(-1.5, 1.2, alarms)
    alarm_box = random_boxes(rng, alarms)

    predictions = Predictions(
        image=np.concatenate([truth.image[seen], alarm_image]),
        label=np.concatenate([truth.label[seen], alarm_label]),
        score=np.concatenate([quality[seen], alarm_score]),
        box=np.vstack([near[seen], alarm_box]),
    )
    return match(truth, predictions, PROTOCOL)


def true_values() -> list[float]:
    """The mAP of the equally good models, and then of each worse one.

    All classes are equally hard and have false alarms in proportion, so one class gives the value of each.
    """
    rng = np.random.default_rng([SEED, 0])
    truth, hardness = data_set(rng, 300_000, 5)
    models = (detector(rng, truth, hardness, skill) for skill in (SKILL, *WORSE_SKILLS))
    return [accumulate(matches).average_precision.mean() for matches in models]


def trial(number: int, row: int, resamples: int, true: list[float], seed: int) -> Outcomes:
    """All outcomes on one data set."""
    rng = np.random.default_rng([seed, row + 1, number])
    truth, hardness = data_set(rng, *SIZES[row])
    draws = Draws(len(truth.images), resamples, number)
    models = []
    with using_threads(1):
        for skill in [SKILL] * EQUAL_MODELS + WORSE_SKILLS:
            matches = detector(rng, truth, hardness, skill)
            estimates = accumulate(matches).average_precision.mean(axis=1)
            models.append(Resampled(estimates, resample_classes(matches, ["AP"], draws)["AP"]))
    class_clusters, clusters = clusters_with_objects(matches)

    baseline = models[0]
    outcomes = coverage(baseline, true[0], class_clusters, clusters)
    outcomes |= false_verdicts(models[:EQUAL_MODELS], class_clusters, clusters)
    for index, worse in enumerate(models[EQUAL_MODELS:], 1):
        of_worse = true_difference(baseline.mean(), worse.mean(), true[index] - true[0], clusters)
        outcomes |= {f"{key} {index}": value for key, value in of_worse.items()}
    return outcomes


def coverage(model: Resampled, true: float, class_clusters: np.ndarray, clusters: int) -> Outcomes:
    """Whether one model's intervals hold the true value."""
    ((low, high),) = model.mean().spread(clusters).intervals(LEVEL)
    of_classes = zip(model.spread(class_clusters).intervals(LEVEL), class_clusters, strict=True)
    reported = [interval for interval, count in of_classes if interval and count >= FEWEST_FOR_AN_INTERVAL]
    return {
        "held": low <= true <= high,
        "width": high - low,
        "class held": np.mean([interval[0] <= true <= interval[1] for interval in reported]),
    }


def false_verdicts(models: list[Resampled], class_clusters: np.ndarray, clusters: int) -> Outcomes:
    """Whether equally good models are told apart: two of them, and all."""
    means = [model.mean() for model in models]
    present = (class_clusters > 0).tolist()
    outcomes = {}
    for count in (2, len(models)):
        overall = overall_changes([(means[0], other) for other in means[1:count]], clusters, LEVEL)
        by_class = class_changes(models[0], models[1:count], class_clusters, present, LEVEL)
        outcomes[f"overall {count}"] = has_verdict(overall)
        outcomes[f"classes {count}"] = any(map(has_verdict, by_class))
    _, not_shown_worse = best_and_not_shown_worse(dict(enumerate(means)), clusters, LEVEL)
    outcomes["ruled out"] = len(not_shown_worse) < len(models) - 1
    return outcomes


def has_verdict(changes: list[Change]) -> bool:
    return any(change["verdict"] != "unclear" for change in changes)


def true_difference(baseline: Resampled, worse: Resampled, true: float, clusters: int) -> Outcomes:
    """How a real difference between two means fares."""
    (change,) = overall_changes([(baseline, worse)], clusters, LEVEL)
    low, high = change["ci"]
    return {
        "held": low <= true <= high,
        "width": high - low,
        "power": change["verdict"] == "worse",
        "warned": is_biased(worse.spread(clusters, baseline)),
    }


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print(f"| {' | '.join(header)} |")
    print("|---" * len(header) + "|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def print_equal_models(shares: dict[str, Outcomes]) -> None:
    titles = {
        "held": "mAP held",
        "width": "Its width",
        "class held": "Class AP held",
        "overall 2": "Any verdict, 2 equal models",
        f"overall {EQUAL_MODELS}": f"{EQUAL_MODELS} equal models",
        "classes 2": "Any class verdict, 2 models",
        f"classes {EQUAL_MODELS}": f"{EQUAL_MODELS} models",
        "ruled out": "An equal model ruled out as best",
    }
    rows = [[size, *(f"{share[key]:.3f}" for key in titles)] for size, share in shares.items()]
    print_table(["Images, classes", *titles.values()], rows)


def print_worse_models(shares: dict[str, Outcomes], true: list[float]) -> None:
    rows = []
    for size, share in shares.items():
        for index in range(1, len(true)):
            values = [share[f"{key} {index}"] for key in ("held", "width", "power", "warned")]
            rows.append([size, *(f"{value:.3f}" for value in (true[index] - true[0], *values))])
    print_table(["Images, classes", "True difference", "Held", "Width", "Power", "Warned"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=2000)
    parser.add_argument("--resamples", type=int, default=256)
    parser.add_argument("--seed", type=int, default=SEED)
    options = parser.parse_args()
    true = true_values()
    shares = {}
    with ProcessPoolExecutor() as pool:
        for row, (images, classes) in enumerate(SIZES):
            run = functools.partial(trial, row=row, resamples=options.resamples, true=true, seed=options.seed)
            trials = list(pool.map(run, range(options.data_sets), chunksize=10))
            shares[f"{images}, {classes}"] = {key: np.mean([outcomes[key] for outcomes in trials]) for key in trials[0]}
    print_equal_models(shares)
    print_worse_models(shares, true)
    print(f"The true mAP is {true[0]:.3f}.")


if __name__ == "__main__":
    main()

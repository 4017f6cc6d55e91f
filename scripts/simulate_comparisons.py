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
from detecteval.binary.resampling import Draws
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.detection.matches import Matches
from detecteval.detection.matching import match
from detecteval.detection.protocols import Protocol, choose_protocol
from detecteval.detection.scoring import accumulate
from detecteval.kernels import using_threads

SEED = 271828
LEVEL = 0.95
ROWS = [(100, 5), (100, 20), (500, 20), (500, 80)]  # images, classes
SKILL, EQUALS = 1.2, 12
WORSE_SKILLS = [1.08, 0.6, -0.66]  # mAP lower by about 0.02, 0.1 and 0.35
COCO = choose_protocol("coco")
PROTOCOL = Protocol(name="coco, all sizes", interpolation=COCO.interpolation, max_dets=COCO.max_dets)


def boxes(rng: np.random.Generator, count: int) -> np.ndarray:
    return np.hstack([rng.uniform(0, 500, (count, 2)), np.exp(rng.normal(4, 0.5, (count, 2)))])


def labels(rng: np.random.Generator, classes: int, count: int) -> np.ndarray:
    frequency = 1 / np.arange(1, classes + 1)
    return rng.choice(classes, count, p=frequency / frequency.sum()).astype(np.int32)


def data_set(rng: np.random.Generator, images: int, classes: int) -> tuple[Truth, np.ndarray]:
    """The truth, and how hard each object is for every detector. Images differ in that too."""
    image = np.repeat(np.arange(images, dtype=np.int32), rng.poisson(5, images))
    box, no = boxes(rng, image.size), np.zeros(image.size, bool)
    truth = Truth(
        images=Images(ids=tuple(range(images)), names=(None,) * images, sizes=np.full((images, 2), np.nan)),
        classes=tuple(map(str, range(classes))),
        image=image,
        label=labels(rng, classes, image.size),
        box=box,
        area=box[:, 2] * box[:, 3],
        crowd=no,
        difficult=no,
    )
    return truth, rng.normal(0, 0.5, images)[image] + rng.normal(0, 0.85, image.size)


def detector(rng: np.random.Generator, truth: Truth, hardness: np.ndarray, skill: float) -> Matches:
    quality = skill - hardness + rng.normal(0, 0.7, hardness.size)
    seen = quality > -2
    jitter = (0.02 + 0.14 / (1 + np.exp(quality)))[:, None] * rng.normal(size=(quality.size, 4))
    near = np.hstack([truth.box[:, :2] + truth.box[:, 2:] * jitter[:, :2], truth.box[:, 2:] * np.exp(jitter[:, 2:])])
    alarms = 5 * len(truth.images)
    predictions = Predictions(
        image=np.concatenate([truth.image[seen], rng.integers(0, len(truth.images), alarms, dtype=np.int32)]),
        label=np.concatenate([truth.label[seen], labels(rng, len(truth.classes), alarms)]),
        score=np.concatenate([quality[seen], rng.normal(-1.5, 1.2, alarms)]),
        box=np.vstack([near[seen], boxes(rng, alarms)]),
    )
    return match(truth, predictions, PROTOCOL)


def true_values() -> np.ndarray:
    """All classes are equally hard and have false alarms in proportion, so one class gives the value of each."""
    rng = np.random.default_rng([SEED, 0])
    truth, hardness = data_set(rng, 300_000, 5)
    return np.array(
        [accumulate(detector(rng, truth, hardness, s)).average_precision.mean() for s in (SKILL, *WORSE_SKILLS)]
    )


def trial(number: int, row: int, resamples: int, true: np.ndarray, seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, row + 1, number])
    truth, hardness = data_set(rng, *ROWS[row])
    draws, models = Draws(len(truth.images), resamples, number), []
    with using_threads(1):
        for skill in [SKILL] * EQUALS + WORSE_SKILLS:
            matches = detector(rng, truth, hardness, skill)
            models.append(
                Resampled(
                    accumulate(matches).average_precision.mean(axis=1), resample_classes(matches, ["AP"], draws)["AP"]
                )
            )
    per_class, clusters = clusters_with_objects(matches)
    means = [model.mean() for model in models]
    low, high = means[0].spread(clusters).intervals(LEVEL)[0]
    of_classes = [
        ci
        for ci, n in zip(models[0].spread(per_class).intervals(LEVEL), per_class, strict=True)
        if ci and n >= FEWEST_FOR_AN_INTERVAL
    ]
    found = {
        "held": low <= true[0] <= high,
        "width": high - low,
        "class held": np.mean([a <= true[0] <= b for a, b in of_classes]),
    }
    for count in (2, EQUALS):
        overall = overall_changes([(means[0], other) for other in means[1:count]], clusters, LEVEL)
        classes = [
            change
            for changes in class_changes(models[0], models[1:count], per_class, (per_class > 0).tolist(), LEVEL)
            for change in changes
        ]
        found[f"overall {count}"] = any(change["verdict"] != "unclear" for change in overall)
        found[f"classes {count}"] = any(change["verdict"] != "unclear" for change in classes)
    found["ruled out"] = len(best_and_not_shown_worse(dict(enumerate(means[:EQUALS])), clusters, LEVEL)[1]) < EQUALS - 1
    for index, worse in enumerate(means[EQUALS:], 1):
        (change,) = overall_changes([(means[0], worse)], clusters, LEVEL)
        low, high = change["ci"]
        found[f"held {index}"], found[f"width {index}"] = low <= true[index] - true[0] <= high, high - low
        found[f"power {index}"], found[f"warned {index}"] = (
            change["verdict"] == "worse",
            is_biased(worse.spread(clusters, means[0])),
        )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=2000)
    parser.add_argument("--resamples", type=int, default=256)
    parser.add_argument("--seed", type=int, default=SEED)
    options = parser.parse_args()
    true, shares = true_values(), {}
    with ProcessPoolExecutor() as pool:
        for row, size in enumerate(ROWS):
            one = functools.partial(trial, row=row, resamples=options.resamples, true=true, seed=options.seed)
            trials = list(pool.map(one, range(options.data_sets), chunksize=10))
            shares["{}, {}".format(*size)] = {key: np.mean([found[key] for found in trials]) for key in trials[0]}

    print(
        "| Images, classes | mAP held | Its width | Class AP held | Any verdict, 2 equals | 12 equals | Any class "
        "verdict, 2 | 12 | An equal ruled out as best |"
    )
    print("|---" * 9 + "|")
    keys = ["held", "width", "class held", "overall 2", "overall 12", "classes 2", "classes 12", "ruled out"]
    for size, share in shares.items():
        print(f"| {size} | {' | '.join(f'{share[key]:.3f}' for key in keys)} |")
    print("\n| Images, classes | True difference | Held | Width | Power | Warned |\n" + "|---" * 6 + "|")
    for size, share in shares.items():
        for index in range(1, len(true)):
            cells = " | ".join(f"{share[f'{key} {index}']:.3f}" for key in ("held", "width", "power", "warned"))
            print(f"| {size} | {true[index] - true[0]:.3f} | {cells} |")
    print(f"\nThe true mAP is {true[0]:.3f}.")


if __name__ == "__main__":
    main()

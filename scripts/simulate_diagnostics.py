#!/usr/bin/env python3
"""How often the 95% intervals of `classify` hold the true value, on small and on clustered constructed samples.

Scores are normal with unit variance, shifted for positives, so every true value is known exactly.
Prints the table of docs/statistics.md.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist

import numpy as np

import detecteval

SEED = 1
NORMAL = NormalDist()
NAMES = ("sensitivity", "specificity", "ppv", "f1", "lr_positive", "odds_ratio", "auc")
# positive clusters, negative clusters, rows in each, their correlation, true AUC, whether the groups are declared
DESIGNS = [
    (10, 90, 1, 0.0, 0.80, False),
    (10, 90, 1, 0.0, 0.95, False),
    (20, 20, 1, 0.0, 0.80, False),
    (30, 100, 1, 0.0, 0.95, False),
    (100, 300, 1, 0.0, 0.80, False),
    (8, 12, 5, 0.5, 0.80, True),
    (30, 70, 5, 0.5, 0.80, True),
    (30, 70, 5, 0.9, 0.95, True),
    (30, 70, 5, 0.5, 0.80, False),
]


def true_values(ill: int, well: int, auc: float, shift: float) -> dict[str, float]:
    hit = NORMAL.cdf(shift / 2)  # the threshold lies halfway, so sensitivity and specificity are equal
    tp, fp, fn, odds = ill * hit, well * (1 - hit), ill * (1 - hit), hit / (1 - hit)
    return dict(zip(NAMES, (hit, hit, tp / (tp + fp), 2 * tp / (2 * tp + fp + fn), odds, odds**2, auc), strict=True))


def simulate(index: int, data_sets: int) -> str:
    warnings.simplefilter("ignore", detecteval.InputWarning)
    ill, well, size, correlation, auc, declared = DESIGNS[index]
    rng = np.random.default_rng([SEED, index])
    shift = 2**0.5 * NORMAL.inv_cdf(auc)
    group = np.repeat(np.arange(ill + well), size)
    labels, truth = group < ill, true_values(ill, well, auc, shift)
    held: dict[str, list[bool]] = {name: [] for name in NAMES}
    for _ in range(data_sets):
        noise = correlation**0.5 * rng.normal(size=ill + well)[group] + (1 - correlation) ** 0.5 * rng.normal(
            size=group.size
        )
        result = detecteval.classify(
            labels, noise + shift * labels, threshold=shift / 2, group=group if declared else None, unit="row"
        )
        intervals = result.to_dict()["scores"]["score"]["ci"]
        for name in NAMES:
            if intervals[name]:
                held[name].append(intervals[name][0] <= truth[name] <= intervals[name][1])
    shape = f"{ill} + {well}" + (f" patients, {size} rows each, r = {correlation}" if size > 1 else " cases")
    cells = [f"{np.mean(found):.2f}" + ("*" if len(found) < 0.95 * data_sets else "") for found in held.values()]
    return f"| {shape}{', groups not given' if size > 1 and not declared else ''} | {auc} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=2000)
    data_sets = parser.parse_args().data_sets
    print("| Positive + negative | True AUC | Sens. | Spec. | PPV | F1 | LR+ | Odds ratio | AUC |\n" + "|---" * 9 + "|")
    with ProcessPoolExecutor() as pool:
        print(*pool.map(simulate, range(len(DESIGNS)), [data_sets] * len(DESIGNS)), sep="\n")
    print("\n\\* Among the data sets that got an interval; in over 5% it was null, with its reason.")


if __name__ == "__main__":
    main()

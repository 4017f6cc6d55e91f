#!/usr/bin/env python3
"""How often the 95% intervals of `classify` hold the true value, on small and on clustered constructed samples.

Scores are normal with unit variance, shifted for positives, so every true value is known exactly.
Prints the table of docs/statistics.md.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

import detecteval

SEED = 1
NORMAL = NormalDist()
NEARLY_ALL = 0.95  # a cell is starred where a smaller share of the data sets got an interval


class Design(NamedTuple):
    ill: int  # patients
    well: int
    auc: float
    rows: int = 1  # of each patient
    correlation: float = 0.0  # between a patient's rows
    groups_given: bool = False

    @property
    def shift(self) -> float:
        """How far the positives' scores lie above the negatives'."""
        return 2**0.5 * NORMAL.inv_cdf(self.auc)

    def __str__(self) -> str:
        if self.rows == 1:
            return f"{self.ill} + {self.well} cases"
        text = f"{self.ill} + {self.well} patients, {self.rows} rows each, r = {self.correlation}"
        return text if self.groups_given else f"{text}, groups not given"


DESIGNS = [
    Design(10, 90, auc=0.80),
    Design(10, 90, auc=0.95),
    Design(20, 20, auc=0.80),
    Design(30, 100, auc=0.95),
    Design(100, 300, auc=0.80),
    Design(8, 12, auc=0.80, rows=5, correlation=0.5, groups_given=True),
    Design(30, 70, auc=0.80, rows=5, correlation=0.5, groups_given=True),
    Design(30, 70, auc=0.95, rows=5, correlation=0.9, groups_given=True),
    Design(30, 70, auc=0.80, rows=5, correlation=0.5),
]


def true_values(design: Design) -> dict[str, float]:
    right = NORMAL.cdf(design.shift / 2)  # the threshold lies halfway, so sensitivity and specificity are equal
    tp = design.ill * right
    fn = design.ill * (1 - right)
    fp = design.well * (1 - right)
    odds = right / (1 - right)
    return {
        "sensitivity": right,
        "specificity": right,
        "ppv": tp / (tp + fp),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "lr_positive": odds,
        "odds_ratio": odds**2,
        "auc": design.auc,
    }


def intervals_of_one_sample(design: Design, rng: np.random.Generator) -> dict[str, list[float] | None]:
    patients = design.ill + design.well
    patient = np.repeat(np.arange(patients), design.rows)
    labels = patient < design.ill
    shared_noise = design.correlation**0.5 * rng.normal(size=patients)[patient]
    own_noise = (1 - design.correlation) ** 0.5 * rng.normal(size=patient.size)
    scores = shared_noise + own_noise + design.shift * labels
    group = patient if design.groups_given else None
    result = detecteval.classify(labels, scores, threshold=design.shift / 2, group=group, unit="row")
    return result.to_dict()["scores"]["score"]["ci"]


def simulate(index: int, data_sets: int) -> str:
    """One design's row of the table."""
    warnings.simplefilter("ignore", detecteval.InputWarning)
    design = DESIGNS[index]
    rng = np.random.default_rng([SEED, index])
    samples = [intervals_of_one_sample(design, rng) for _ in range(data_sets)]
    cells = []
    for name, true in true_values(design).items():
        intervals = [sample[name] for sample in samples if sample[name]]
        held = np.mean([low <= true <= high for low, high in intervals])
        star = "*" if len(intervals) < NEARLY_ALL * data_sets else ""
        cells.append(f"{held:.2f}{star}")
    return f"| {design} | {design.auc} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=2000)
    data_sets = parser.parse_args().data_sets
    print("| Positive + negative | True AUC | Sens. | Spec. | PPV | F1 | LR+ | Odds ratio | AUC |")
    print("|---" * 9 + "|")
    with ProcessPoolExecutor() as pool:
        print(*pool.map(simulate, range(len(DESIGNS)), [data_sets] * len(DESIGNS)), sep="\n")
    print("\n\\* Among the data sets that got an interval; in over 5% it was null, with its reason.")


if __name__ == "__main__":
    main()

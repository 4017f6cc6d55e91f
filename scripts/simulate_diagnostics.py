#!/usr/bin/env python3
"""How often the 95% intervals of `classify` hold the true value, on small, near-perfect and clustered samples.

The samples are constructed, and the true values come from a very large one. Prints a table of docs/intervals.md.
"""

import argparse
import functools
import warnings
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from simulated_worlds import print_table

import detecteval

TRUE_CASES = 2_000_000
NEARLY_ALL = 0.95  # a cell is starred where a smaller share of the data sets got an interval
RIVAL_LOSES = 0.04  # a second model is the same, but scores this share of the ill patients like well ones
STATISTICS = {
    "sensitivity": "Sens.",
    "specificity": "Spec.",
    "f1": "F1",
    "mcc": "MCC",
    "lr_positive": "LR+",
    "average_precision": "Av. precision",
    "auc": "AUC",
    "delong": "AUC, `delong`",
    "difference": "AUC difference",
    "delong difference": "The same, `delong`",
}


class Design(NamedTuple):
    ill: int  # patients, on average
    well: int
    auc: float  # among the ill that are not missed
    missed: float = 0.0  # the share of the ill that score like the well
    rows: int = 1  # of each patient
    correlation: float = 0.0  # between a patient's rows
    groups_given: bool = False

    @property
    def shift(self) -> float:
        """How far the positives' scores lie above the negatives'."""
        return 2**0.5 * NormalDist().inv_cdf(self.auc)

    def __str__(self) -> str:
        if self.rows == 1:
            return f"{self.ill} + {self.well} cases" + (f", {self.missed:.0%} missed" if self.missed else "")
        text = f"{self.ill} + {self.well} patients, {self.rows} rows each, r = {self.correlation}"
        return text if self.groups_given else f"{text}, groups not given"


DESIGNS = [
    Design(10, 90, auc=0.80),
    Design(10, 90, auc=0.95),
    Design(20, 20, auc=0.80),
    Design(30, 300, auc=0.99),
    Design(100, 300, auc=0.80),
    Design(100, 1000, auc=0.999, missed=0.04),
    Design(8, 12, auc=0.80, rows=5, correlation=0.5, groups_given=True),
    Design(30, 70, auc=0.80, rows=5, correlation=0.5, groups_given=True),
    Design(30, 70, auc=0.98, rows=5, correlation=0.9, groups_given=True),
    Design(30, 70, auc=0.80, rows=5, correlation=0.5),
]


def estimates_and_intervals(design: Design, rng: np.random.Generator) -> dict[str, tuple[Any, Any]]:
    """Of one sample."""
    patients = design.ill + design.well
    patient = np.repeat(np.arange(patients), design.rows)
    is_ill = np.arange(patients) < max(2, rng.binomial(patients, design.ill / patients))
    stands_out = is_ill & (rng.random(patients) >= design.missed)
    shared_noise = design.correlation**0.5 * rng.normal(size=patients)[patient]
    noise = shared_noise + (1 - design.correlation) ** 0.5 * rng.normal(size=patient.size)
    models = {
        "first": noise + design.shift * stands_out[patient],
        "rival": noise + design.shift * (stands_out & (rng.random(patients) >= RIVAL_LOSES))[patient],
    }
    options = {"threshold": design.shift / 2, "group": patient if design.groups_given else None, "unit": "row"}
    (first, rival), (by_delong, rival_by_delong) = (
        detecteval.classify(is_ill[patient], models, auc_interval=method, **options).to_dict()["scores"].values()
        for method in ("score", "delong")
    )
    outcomes = {name: (first[name], interval) for name, interval in first["ci"].items()}
    outcomes["delong"] = first["auc"], by_delong["ci"]["auc"]
    for name, record in (("difference", rival), ("delong difference", rival_by_delong)):
        outcomes[name] = record["versus_baseline"]["difference"], record["versus_baseline"]["ci"]
    return outcomes


def simulate(seed: int, data_sets: int, index: int) -> list[str]:
    """One design's row of the table."""
    warnings.simplefilter("ignore", detecteval.InputWarning)
    design = DESIGNS[index]
    rng = np.random.default_rng([seed, index])
    factor = TRUE_CASES // (design.ill + design.well)
    large = Design(factor * design.ill, factor * design.well, design.auc, design.missed)
    true = {name: estimate for name, (estimate, _) in estimates_and_intervals(large, rng).items()}
    samples = [estimates_and_intervals(design, rng) for _ in range(data_sets)]
    cells = []
    for name in STATISTICS:
        intervals = [interval for _, interval in (sample[name] for sample in samples) if interval]
        held = np.mean([low <= true[name] <= high for low, high in intervals])
        cells.append(f"{held:.2f}{'*' if len(intervals) < NEARLY_ALL * data_sets else ''}")
    return [str(design), f"{true['auc']:.2f}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(functools.partial(simulate, options.seed, options.data_sets), range(len(DESIGNS))))
    print_table(["Positive + negative", "True AUC", *STATISTICS.values()], rows)
    print("\\* Among the data sets that got an interval; in over 5% it was null.")


if __name__ == "__main__":
    main()

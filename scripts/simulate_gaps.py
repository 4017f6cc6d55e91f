#!/usr/bin/env python3
"""How often a gap between slices, or a difference in average precision in `classify`, is found where there is none.

The data are constructed. Prints a table of docs/errors.md, and one of docs/statistics.md.
"""

import argparse
import warnings

import numpy as np
from simulated_worlds import World, data_set, detect, print_table

import detecteval
from detecteval.analysis.slice_gaps import largest_gaps

RESAMPLES = 128
TRUE_ROWS = 2_000_000
SLICE_SIZES = [(60, 60), (100, 15, 5), (20,) * 6]  # in images
# Rows, prevalence, and how far each of two models lifts a positive's score.
TABLES = [(500, 0.02, 2.5, 2.5), (3000, 0.02, 2.5, 2.5), (400, 0.3, 2, 2), (500, 0.02, 2, 3.5), (3000, 0.02, 2, 3.5)]


def shows_a_gap(rng: np.random.Generator, sizes: tuple[int, ...]) -> bool:
    data = data_set(rng, World("", sum(sizes), classes=2))
    sites = {"image": np.arange(sum(sizes)), "site": np.repeat(np.arange(len(sizes)), sizes)}
    result = detecteval.evaluate(data.truth(), detect(rng, data), slices=sites, bootstrap=RESAMPLES)
    return any(gap.is_shown for gap in largest_gaps(result.to_dict()["slices"]["site"], 0.95))


def precision_change(rng: np.random.Generator, rows: int, prevalence: float, old: float, new: float) -> dict:
    labels = rng.random(rows) < prevalence
    labels[:2] = True
    shared = rng.normal(size=rows)
    scores = {name: shared + rng.normal(size=rows) + lift * labels for name, lift in (("old", old), ("new", new))}
    return detecteval.classify(labels, scores).to_dict()["scores"]["new"]["versus_baseline"]["average_precision"]


def precision_row(rng: np.random.Generator, repeats: int, rows: int, prevalence: float, *lifts: float) -> list[str]:
    true = precision_change(rng, TRUE_ROWS, prevalence, *lifts)["difference"] if len(set(lifts)) > 1 else 0
    changes = [precision_change(rng, rows, prevalence, *lifts) for _ in range(repeats)]
    held = np.mean([change["ci"][0] <= true <= change["ci"][1] for change in changes])
    verdicts = np.mean([change["verdict"] != "unclear" for change in changes])
    return [f"{rows:,}", f"{prevalence:.0%}", f"{true:.2f}", f"{held:.1%}", f"{verdicts:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=400)
    repeats = parser.parse_args().repeats
    warnings.simplefilter("ignore", detecteval.InputWarning)
    rng = np.random.default_rng(0)

    header = ["Rows", "Positive", "True difference", "The interval holds it", "Has a verdict"]
    print_table(header, [precision_row(rng, repeats, *table) for table in TABLES])
    shares = {sizes: np.mean([shows_a_gap(rng, sizes) for _ in range(repeats)]) for sizes in SLICE_SIZES}
    rows = [[", ".join(map(str, sizes)), f"{share:.1%}"] for sizes, share in shares.items()]
    print_table(["Images in each slice", "Any gap is shown"], rows)


if __name__ == "__main__":
    main()

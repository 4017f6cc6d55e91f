"""A constructed CT study in LUNA16's columns: nodules, findings to ignore, and a detector's marks."""

from typing import NamedTuple

import numpy as np

AXES = ["seriesuid", "coordX", "coordY", "coordZ"]
CHEST = ([-140, -110, -300], [140, 110, -20])  # millimetres
ILL = 0.55  # the share of scans with nodules


class Table(NamedTuple):
    header: list[str]
    rows: list[tuple]


class Study(NamedTuple):
    scans: list[str]
    nodules: Table
    excluded: Table
    marks: Table


def study(rng: np.random.Generator, scans: int, *, excluded: float, false_marks: float) -> Study:
    """The last two are means per scan. Large nodules get higher scores."""
    made = Study(
        [f"scan{number:03d}" for number in range(1, scans + 1)],
        Table([*AXES, "diameter_mm"], []),
        Table([*AXES, "diameter_mm"], []),
        Table([*AXES, "probability"], []),
    )

    def mark(scan: str, place: np.ndarray, logit: float) -> None:
        made.marks.rows.append((scan, *place.round(1).tolist(), round(1 / (1 + np.exp(-logit)), 4)))

    for scan in made.scans:
        for _ in range((1 + rng.poisson(1)) * (rng.random() < ILL)):
            centre, diameter = rng.uniform(*CHEST), 3 + rng.lognormal(1.3, 0.8)
            made.nodules.rows.append((scan, *centre.round(1).tolist(), round(diameter, 1)))
            for _ in range(rng.choice(3, p=[0.06, 0.74, 0.2])):
                mark(scan, rng.normal(centre, 0.8), rng.normal(2 * np.log(diameter) - 2, 1.5))
        for centre in rng.uniform(*CHEST, (rng.poisson(excluded), 3)):
            made.excluded.rows.append((scan, *centre.round(1).tolist(), -1))
            if rng.random() < 0.25:
                mark(scan, rng.normal(centre, 0.8), rng.normal(0, 1.5))
        for place in rng.uniform(*CHEST, (rng.poisson(false_marks), 3)):
            mark(scan, place, rng.normal(-2.2, 1.5))
    return made

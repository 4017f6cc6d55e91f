"""LUNA16 with 1,000 resamples, beside our own plain run on the `coco` workload.

The study is constructed, at LUNA16's size. An argument names a folder of the published files instead.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from timing import CACHE, DETECTEVAL, box_workload, inputs_in, print_header, print_row, race

sys.path.append(str(Path(__file__).resolve().parent.parent))
from constructed_ct import study

NAMES = ("annotations", "annotations_excluded", "marks")


def constructed() -> Path:
    folder = CACHE / "luna16"
    folder.mkdir(parents=True, exist_ok=True)
    scans, *tables = study(np.random.default_rng(0), 888, excluded=40, false_marks=52)
    (folder / "seriesuids.csv").write_text("\n".join(scans))
    for name, table in zip(NAMES, tables, strict=True):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([table.header, *table.rows])
    return folder


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else constructed()
    truth, excluded, marks = (next(folder.glob(f"{name}.csv*")) for name in NAMES)
    rules = ["--protocol", "luna16", "--images", folder / "seriesuids.csv", "--ignore", excluded]
    costs = race(
        {
            "luna16": [DETECTEVAL, "evaluate", truth, marks, *rules, "--bootstrap", "1000", "--json", "-"],
            "coco": [DETECTEVAL, "evaluate", *inputs_in(box_workload("coco")), "--json", "-"],
        }
    )
    print_header("LUNA16, 1,000 resamples", "Plain `coco` run", "Time")
    print_row(costs["luna16"], costs["coco"], f"**{costs['luna16'].seconds / costs['coco'].seconds:.2f}**")


if __name__ == "__main__":
    main()

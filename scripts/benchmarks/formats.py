"""The coco workload in other formats and styles, beside the same data as plain COCO JSON."""

import json
from pathlib import Path

from agreement import require_close
from timing import DETECTEVAL, Cost, box_workload, inputs_in, print_header, print_row, race, workload

JSON_STYLES = ("indented", "reordered", "extra-keys")
TOLERANCE = 1e-4  # YOLO's numbers are rounded to six digits


def average_precision(cost: Cost) -> float:
    return json.loads(cost.output)["summary"]["AP"]


def size_of(path: Path) -> int:
    files = path.iterdir() if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files)


def main() -> None:
    coco = box_workload("coco")
    copies = workload("copies", "make_copies.py", coco)
    inputs = {
        "COCO JSON": inputs_in(coco),
        "YOLO folders": [copies / "truth", copies / "predictions"],
        "CSV": [copies / "truth.csv", copies / "predictions.csv"],
    }
    for style in JSON_STYLES:
        inputs[f"JSON, {style}"] = [coco / "truth.json", copies / f"{style}.json"]
    costs = race({name: [DETECTEVAL, "evaluate", *files, "--json", "-"] for name, files in inputs.items()})

    plain = costs["COCO JSON"]
    print_header("Input", "Size", "Cost", "Time over COCO JSON's")
    for name, cost in costs.items():
        reference = plain if "JSON" in name else costs["CSV"]  # the copies that are not JSON have no crowds
        require_close(f"The AP of {name}", average_precision(cost), average_precision(reference), TOLERANCE)
        megabytes = sum(map(size_of, inputs[name])) / 1e6
        print_row(name, f"{megabytes:.0f} MB", cost, f"{cost.seconds / plain.seconds:.2f}")


if __name__ == "__main__":
    main()

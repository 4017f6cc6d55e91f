"""The coco workload in other formats and styles, beside the same data as plain COCO JSON."""

import json

from timing import DETECTEVAL, race, workload


def main() -> None:
    coco = workload("coco", "make_workload.py", "coco", "--checkpoints", 2)
    copies = workload("copies", "make_copies.py", coco)
    inputs = {
        "COCO JSON": (coco / "truth.json", coco / "ckpt0.json"),
        "YOLO folders": (copies / "truth", copies / "predictions"),
        "CSV": (copies / "truth.csv", copies / "predictions.csv"),
    } | {
        f"JSON, {style}": (coco / "truth.json", copies / f"{style}.json")
        for style in ("indented", "reordered", "extra-keys")
    }
    costs = race({name: [DETECTEVAL, "evaluate", *files, "--json", "-"] for name, files in inputs.items()})
    plain = costs["COCO JSON"]
    print("| Input | Size | Cost | Time over COCO JSON's |\n|---|---|---|---|")
    for name, cost in costs.items():
        twin = plain if "JSON" in name else costs["CSV"]  # the copies that are not JSON have no crowds
        assert abs(json.loads(cost.output)["summary"]["AP"] - json.loads(twin.output)["summary"]["AP"]) < 1e-4
        size = sum(
            file.stat().st_size for path in inputs[name] for file in (path.iterdir() if path.is_dir() else [path])
        )
        print(f"| {name} | {size / 1e6:.0f} MB | {cost} | {cost.seconds / plain.seconds:.2f} |")


if __name__ == "__main__":
    main()

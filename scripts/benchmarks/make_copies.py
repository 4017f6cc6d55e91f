#!/usr/bin/env python3
"""Rewrite a COCO workload as YOLO folders, as CSV, and as JSON in other styles.

make_copies.py WORKLOAD OUT
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from make_workload import HEIGHT, WIDTH


def score_of(record: dict) -> list[float]:
    """The score as a row's last cell; true objects have none."""
    return [record["score"]] if "score" in record else []


def write_yolo(folder: Path, records: list[dict], stems: dict[int, str]) -> None:
    lines = defaultdict(list)
    for record in records:
        x, y, width, height = record["bbox"]
        centre = [(x + width / 2) / WIDTH, (y + height / 2) / HEIGHT]
        size = [width / WIDTH, height / HEIGHT]
        numbers = " ".join(f"{number:g}" for number in centre + size + score_of(record))
        lines[record["image_id"]].append(f"{record['category_id'] - 1} {numbers}\n")
    folder.mkdir(parents=True, exist_ok=True)
    for image, stem in stems.items():
        (folder / f"{stem}.txt").write_text("".join(lines[image]))


def write_csv(path: Path, header: str, records: list[dict], stems: dict[int, str], names: dict[int, str]) -> None:
    rows = [header]
    for record in records:
        cells = [stems[record["image_id"]], names[record["category_id"]], *record["bbox"], *score_of(record)]
        rows.append(",".join(map(str, cells)))
    path.write_text("\n".join(rows) + "\n")


def write_json_styles(out: Path, results: list[dict]) -> None:
    (out / "indented.json").write_text(json.dumps(results, indent=2))
    reordered = [dict(reversed(record.items())) for record in results]
    (out / "reordered.json").write_text(json.dumps(reordered))
    extra = [record | {"id": index, "model": "baseline", "segmentation": []} for index, record in enumerate(results)]
    (out / "extra-keys.json").write_text(json.dumps(extra))


def main() -> None:
    source, out = map(Path, sys.argv[1:])
    truth = json.loads((source / "truth.json").read_text())
    results = json.loads((source / "ckpt0.json").read_text())
    stems = {image["id"]: Path(image["file_name"]).stem for image in truth["images"]}
    names = {category["id"]: category["name"] for category in truth["categories"]}

    write_yolo(out / "truth", truth["annotations"], stems)
    write_yolo(out / "predictions", results, stems)
    write_csv(out / "truth.csv", "image,class,x,y,w,h", truth["annotations"], stems, names)
    write_csv(out / "predictions.csv", "image,class,x,y,w,h,score", results, stems, names)
    write_json_styles(out, results)


if __name__ == "__main__":
    main()

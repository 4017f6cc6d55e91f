#!/usr/bin/env python3
"""Rewrite a COCO workload as YOLO folders, as CSV, and as JSON in other styles.

make_copies.py WORKLOAD OUT
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from make_workload import HEIGHT, WIDTH


def main() -> None:
    source, out = map(Path, sys.argv[1:])
    truth, results = (json.loads((source / name).read_text()) for name in ("truth.json", "ckpt0.json"))
    stems = {image["id"]: Path(image["file_name"]).stem for image in truth["images"]}
    names = {category["id"]: category["name"] for category in truth["categories"]}
    for side, records in (("truth", truth["annotations"]), ("predictions", results)):
        (out / side).mkdir(parents=True, exist_ok=True)
        lines, rows = defaultdict(list), ["image,class,x,y,w,h" + ",score" * (side == "predictions")]
        for record in records:
            (x, y, w, h), score = record["bbox"], [record["score"]] if "score" in record else []
            numbers = [(x + w / 2) / WIDTH, (y + h / 2) / HEIGHT, w / WIDTH, h / HEIGHT, *score]
            lines[record["image_id"]].append(f"{record['category_id'] - 1} {' '.join(f'{n:g}' for n in numbers)}\n")
            rows.append(
                ",".join(map(str, [stems[record["image_id"]], names[record["category_id"]], x, y, w, h, *score]))
            )
        for image, stem in stems.items():
            (out / side / f"{stem}.txt").write_text("".join(lines[image]))
        (out / f"{side}.csv").write_text("\n".join(rows) + "\n")
    (out / "indented.json").write_text(json.dumps(results, indent=2))
    (out / "reordered.json").write_text(json.dumps([dict(reversed(record.items())) for record in results]))
    extra = [record | {"id": index, "model": "baseline", "segmentation": []} for index, record in enumerate(results)]
    (out / "extra-keys.json").write_text(json.dumps(extra))


if __name__ == "__main__":
    main()

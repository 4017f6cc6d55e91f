#!/usr/bin/env python3
"""Record what the installed Ultralytics gives for the tests' constructed scenes, and for VOC data if it is named.

    record_ultralytics.py [TRUTH.json PREDICTIONS.json]

Run it once for each release, in an environment of its own: Ultralytics is AGPL, and only an oracle here.
The boxes go through the validator's own matching and AP functions, without a model.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
import ultralytics
from ultralytics.models.yolo.detect import DetectionValidator
from ultralytics.utils.metrics import ap_per_class

ROOT = Path(__file__).resolve().parent.parent
SEEDS = range(16)


def summary(truth: dict, predictions: dict) -> list[float]:
    """mAP50-95, mAP50 and mAP75 of two COCO documents, which are joined by name."""
    names = sorted(category["name"] for category in truth["categories"])

    def tensors(document: dict, file_name: str) -> dict[str, torch.Tensor]:
        ids = [image["id"] for image in document["images"] if image["file_name"] == file_name]
        label = {category["id"]: names.index(category["name"]) for category in document["categories"]}
        records = [r for r in document["annotations"] if r["image_id"] in ids and not r.get("iscrowd")]
        records.sort(key=lambda record: -record.get("score", 0))  # as non-maximum suppression leaves them
        return {
            "bboxes": torch.tensor([[x, y, x + w, y + h] for x, y, w, h in (r["bbox"] for r in records)])
            .reshape(-1, 4)
            .float(),
            "cls": torch.tensor([label[record["category_id"]] for record in records]).float(),
            "conf": torch.tensor([record.get("score", 0) for record in records]).float(),
        }

    validator, columns = DetectionValidator(save_dir=Path(tempfile.gettempdir())), []
    for image in truth["images"]:
        objects, found = (tensors(side, image["file_name"]) for side in (truth, predictions))
        hits = validator._process_batch(found, objects)["tp"]
        columns.append((hits, found["conf"].numpy(), found["cls"].numpy(), objects["cls"].numpy()))
    ap = ap_per_class(*(np.concatenate(column) for column in zip(*columns, strict=True)))[5]
    return [float(ap.mean()), float(ap[:, 0].mean()), float(ap[:, 5].mean())]


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from scenes import random_scene

    scenes = (random_scene(seed, images=15, ties=False) for seed in SEEDS)
    values = {"constructed": [summary(truth, truth | {"annotations": found}) for truth, found in scenes]}
    if sys.argv[1:]:
        values["voc100"] = summary(*(json.loads(Path(name).read_text()) for name in sys.argv[1:]))
    path = ROOT / "fixtures" / "ultralytics.json"
    recorded = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(recorded | {ultralytics.__version__: values}).replace("], ", "],\n") + "\n")


if __name__ == "__main__":
    main()

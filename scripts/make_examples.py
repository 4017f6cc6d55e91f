#!/usr/bin/env python3
"""Construct the examples that `detecteval demo` ships, and the fixtures with their answers.

Nothing here is real data. The answers come from pycocotools, scikit-learn and exact arithmetic,
never from detecteval.
"""

import contextlib
import csv
import io
import json
from fractions import Fraction
from pathlib import Path

import numpy as np
from constructed_ct import study
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES, FIXTURES = ROOT / "detecteval" / "examples", ROOT / "fixtures"
SEED = 2026
WIDTH, HEIGHT, IMAGES = 640, 480, 120
# name: share of the objects, and how easy it is to find
WASTE = {"plastic": (0.42, 0.8), "glass": (0.16, -0.5), "metal": (0.18, 0.5), "paper": (0.24, 0.1)}
# Training helps until the last checkpoint, which forgets glass.
CHECKPOINTS = {"epoch2": (-0.4, 0.0), "epoch10": (1.3, 0.0), "epoch30": (1.8, -1.9)}
PLASTIC = [0.96, 0.91, 0.87, 0.79, 0.72, 0.66, 0.58, 0.45, 0.33, 0.24], "TTFTTFTFTF"
TB_THRESHOLD = 0.226


def random_box(rng: np.random.Generator) -> np.ndarray:
    size = np.clip(np.exp(rng.normal(4.2, 0.55) + rng.normal(0, 0.2, 2)), 12, 300)
    return np.concatenate([rng.random(2) * ([WIDTH, HEIGHT] - size), size]).round()


def waste_truth(rng: np.random.Generator) -> dict:
    annotations = []
    for image in range(1, IMAGES + 1):
        for _ in range(rng.poisson(2.2)):
            box = random_box(rng).astype(int).tolist()
            label = int(rng.choice(len(WASTE), p=[share for share, _ in WASTE.values()])) + 1
            record = {"id": len(annotations) + 1, "image_id": image, "category_id": label, "bbox": box}
            annotations.append(record | {"area": box[2] * box[3], "iscrowd": 0})
    return {
        "info": {"description": "Constructed example; there are no such images."},
        "images": [
            {"id": i, "file_name": f"belt{i:03d}.jpg", "width": WIDTH, "height": HEIGHT} for i in range(1, IMAGES + 1)
        ],
        "annotations": annotations,
        "categories": [{"id": index, "name": name} for index, name in enumerate(WASTE, 1)],
    }


def waste_predictions(rng: np.random.Generator, truth: dict, hardness: np.ndarray, skill: float, glass: float) -> list:
    found = []

    def add(image: int, label: int, box: np.ndarray, logit: float) -> None:
        score = round(float(1 / (1 + np.exp(-logit))), 3)
        found.append({"image_id": image, "category_id": int(label), "bbox": box.round(1).tolist(), "score": score})

    for annotation, hard in zip(truth["annotations"], hardness, strict=True):
        name = list(WASTE)[annotation["category_id"] - 1]
        quality = skill + WASTE[name][1] + glass * (name == "glass") - hard + rng.normal(0, 0.6)
        box = np.array(annotation["bbox"], float)
        for penalty in [0.0] * bool(quality > -2) + [2.5] * bool(rng.random() < 0.15):
            jitter = rng.normal(0, 0.02 + 0.13 / (1 + np.exp(quality - penalty)), 4)
            moved = np.concatenate([box[:2] + box[2:] * jitter[:2], box[2:] * np.exp(jitter[2:])])
            confused = rng.random() < 0.3 / (1 + np.exp(quality))
            label = rng.integers(1, len(WASTE) + 1) if confused else annotation["category_id"]
            add(annotation["image_id"], label, moved, quality - penalty)
    for image in truth["images"]:
        for _ in range(rng.poisson(1.2)):
            add(image["id"], rng.integers(1, len(WASTE) + 1), random_box(rng), rng.normal(-1.8, 1.2))
    return sorted(found, key=lambda record: record["image_id"])


def tuberculosis(rng: np.random.Generator) -> list[tuple]:
    """TP 120, FN 13, FP 434 and TN 465 at 0.226, which is the lowest score of a found patient."""

    def above(count: int, a: float, b: float) -> np.ndarray:
        return 0.227 + 0.77 * rng.beta(a, b, count)

    def below(count: int, a: float, b: float) -> np.ndarray:
        return 0.002 + 0.222 * rng.beta(a, b, count)

    ill = np.concatenate([[TB_THRESHOLD], above(119, 1.5, 1.1), below(13, 2, 1)])
    well = np.concatenate([above(434, 0.9, 2.6), below(465, 1.2, 1.3)])
    cases = [(1, score) for score in ill] + [(0, score) for score in well]
    shuffled = [cases[index] for index in rng.permutation(len(cases))]
    return [(f"P{number:04d}", label, round(float(score), 3)) for number, (label, score) in enumerate(shuffled, 1)]


def imbalanced(rng: np.random.Generator) -> list[tuple]:
    """Two models of like AUC. One gives a few healthy cases its top scores, which ruins its precision."""
    ill = rng.permutation(3000) < 60
    shared = rng.normal(0, 0.85, ill.size)
    fooled = ~ill & (rng.random(ill.size) < 0.02)
    logistic = shared + rng.normal(0, 0.5, ill.size) + 2.1 * ill + 3.6 * fooled
    forest = shared + rng.normal(0, 0.5, ill.size) + ill * rng.choice([1.2, 4.0], ill.size)
    scores = (1 / (1 + np.exp(2.5 - logit)) for logit in (logistic, forest))
    return [(int(label), round(float(a), 3), round(float(b), 3)) for label, a, b in zip(ill, *scores, strict=True)]


def write_table(name: str, header: list[str], rows: list[tuple], *folders: Path) -> None:
    for folder in folders:
        with (folder / name).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([header, *rows])


def coco_summary(predictions: Path) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(EXAMPLES / "waste" / "truth.json")
        evaluation = COCOeval(truth, truth.loadRes(str(predictions)), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats.tolist()


def plastic_answers() -> dict:
    hits = [mark == "T" for mark in PLASTIC[1]]
    precision = [Fraction(sum(hits[:rank]), rank) for rank in range(1, len(hits) + 1)]
    area = sum(max(precision[index:]) for index, hit in enumerate(hits) if hit) / 10
    recall = [sum(hits[:rank]) / 10 for rank in range(1, len(hits) + 1)]
    return {"basis": "exact arithmetic", "AP": float(area), "precision": list(map(float, precision)), "recall": recall}


def tuberculosis_answers(rows: list[tuple]) -> dict:
    _, labels, scores = zip(*rows, strict=True)
    cells = confusion_matrix(labels, np.array(scores) >= TB_THRESHOLD).ravel().tolist()
    areas = {"auc": roc_auc_score(labels, scores), "average_precision": average_precision_score(labels, scores)}
    return {
        "basis": "scikit-learn",
        "threshold": TB_THRESHOLD,
        **dict(zip(("tn", "fp", "fn", "tp"), cells, strict=True)),
        **areas,
    }


def scan_rows(scans: list[str], ill: set[str]) -> list[tuple]:
    """Each pair of scans is one patient's, if both or neither have a nodule. The first 60 are for validation."""
    rows = []
    patient = 0
    for place, scan in enumerate(scans):
        is_follow_up = place % 2 == 1 and (scan in ill) == (scans[place - 1] in ill)
        patient += not is_follow_up
        rows.append((scan, f"patient{patient:03}", "val" if place < 60 else "test"))
    return rows


def write_ct_study() -> None:
    folder = EXAMPLES / "nodules"
    folder.mkdir(exist_ok=True)
    scans, *tables = study(np.random.default_rng(SEED), 160, excluded=1, false_marks=5)
    for name, table in zip(("truth", "excluded", "marks"), tables, strict=True):
        write_table(f"{name}.csv", *table, folder)
    ill = {row[0] for row in tables[0][1]}
    write_table("scans.csv", ("seriesuid", "patient", "split"), scan_rows(scans, ill), folder)
    (folder / "scans.txt").write_text("\n".join(scans) + "\n")


def main() -> None:
    rng = np.random.default_rng(SEED)
    (EXAMPLES / "waste" / "checkpoints").mkdir(parents=True, exist_ok=True)
    truth = waste_truth(rng)
    hardness = rng.normal(0, 1, len(truth["annotations"]))
    documents = {
        f"checkpoints/{name}": waste_predictions(rng, truth, hardness, *skills) for name, skills in CHECKPOINTS.items()
    }
    for name, document in (documents | {"truth": truth}).items():
        (EXAMPLES / "waste" / f"{name}.json").write_text(json.dumps(document).replace("}, {", "},\n{") + "\n")

    judged = [("plastic", score, f"{mark}P") for score, mark in zip(*PLASTIC, strict=True)]
    write_table("plastic.csv", ["class", "confidence", "result"], judged, EXAMPLES, FIXTURES)
    patients = tuberculosis(rng)
    write_table("tuberculosis.csv", ["patient", "tb", "score"], patients, EXAMPLES, FIXTURES)

    write_table("imbalanced.csv", ["ill", "logistic", "forest"], imbalanced(rng), EXAMPLES)
    batches = [(image["file_name"], f"batch{index // 4 + 1:02d}") for index, image in enumerate(truth["images"])]
    sites = [(name, "north" if index < 70 else "south") for index, (name, _) in enumerate(batches)]
    write_table("sites.csv", ["image", "site"], sites, EXAMPLES / "waste")
    write_table("batches.csv", ["image", "group"], batches, EXAMPLES / "waste")

    write_ct_study()

    summaries = {name: coco_summary(EXAMPLES / "waste" / "checkpoints" / f"{name}.json") for name in CHECKPOINTS}
    answers = {
        "about": "Answers for the constructed examples, written by scripts/make_examples.py.",
        "plastic": plastic_answers(),
        "tuberculosis": tuberculosis_answers(patients),
        "waste": {"basis": "pycocotools", **summaries},
    }
    (FIXTURES / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()

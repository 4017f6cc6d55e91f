"""Evaluation batch by batch, as the training scripts of DETR and torchvision do it, beside pycocotools.

    facade_batches.py [--images 5000] [--batch 2] [--loops DETR torchvision]

Each run is a process of its own. It counts the CPU time from the copy of the truth that those scripts make to the
summary, including their own work on the results. Loading the truth and running the model are not counted.
"""

import argparse
import contextlib
import copy
import gc
import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from pycocotools import coco, cocoeval
from timing import box_workload, inputs_in, measure, print_header, print_row, script


def by_own_loop(evaluation) -> list:
    """DETR does not call evaluate(), but each of its steps."""
    params = evaluation.params
    params.imgIds = list(np.unique(params.imgIds))
    params.catIds = list(np.unique(params.catIds))
    params.maxDets = sorted(params.maxDets)
    evaluation._prepare()
    compare = evaluation.computeIoU
    judge = evaluation.evaluateImg
    images, labels, cap = params.imgIds, params.catIds, params.maxDets[-1]
    evaluation.ious = {(image, label): compare(image, label) for image in images for label in labels}
    entries = [judge(image, label, size, cap) for label in labels for size in params.areaRng for image in images]
    evaluation._paramsEval = copy.deepcopy(params)
    return entries


def by_evaluate(evaluation) -> list:
    evaluation.evaluate()
    return evaluation.evalImgs


LOOPS = {"DETR": by_own_loop, "torchvision": by_evaluate}


def model_outputs(path: Path) -> dict[int, np.ndarray]:
    """Per image, rows of class, score and box."""
    rows = defaultdict(list)
    for record in json.loads(path.read_bytes()):
        rows[record["image_id"]].append([record["category_id"], record["score"], *record["bbox"]])
    return {image: np.array(of_image) for image, of_image in rows.items()}


def as_results(image: int, output: np.ndarray) -> list[dict]:
    columns = output[:, 0].astype(int).tolist(), output[:, 1].tolist(), output[:, 2:].tolist()
    return [
        {"image_id": image, "category_id": label, "score": score, "bbox": box}
        for label, score, box in zip(*columns, strict=True)
    ]


def one_epoch(truth, outputs: dict[int, np.ndarray], batches: list[list[int]], loop: str) -> dict:
    start = time.process_time()
    truth = copy.deepcopy(truth)
    evaluation = cocoeval.COCOeval(truth, iouType="bbox")
    params = evaluation.params
    blocks = []
    for batch in batches:
        results = [record for image in batch if image in outputs for record in as_results(image, outputs[image])]
        evaluation.cocoDt = coco.COCO.loadRes(truth, results) if results else coco.COCO()
        params.imgIds = list(batch)
        entries = LOOPS[loop](evaluation)
        blocks.append(np.asarray(entries).reshape(-1, len(params.areaRng), len(batch)))
    images, first_places = np.unique(np.concatenate(batches), return_index=True)
    evaluation.evalImgs = list(np.concatenate(blocks, axis=2)[..., first_places].flatten())
    params.imgIds = list(images)
    evaluation._paramsEval = copy.deepcopy(params)
    evaluation.accumulate()
    evaluation.summarize()
    return {"seconds": time.process_time() - start, "stats": evaluation.stats.tolist()}


def run(evaluator: str, loop: str, images: int, batch: int) -> None:
    if evaluator == "detecteval":
        from detecteval import compat

        compat.install()
    truth_path, results_path = inputs_in(box_workload("coco"))
    with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
        document = json.loads(truth_path.read_bytes())
        ids = sorted(image["id"] for image in document["images"])[:images]
        truth = coco.COCO()
        truth.dataset = document | {"annotations": [a for a in document["annotations"] if a["image_id"] <= ids[-1]]}
        truth.createIndex()
        del document
        outputs = model_outputs(results_path)
        gc.collect()
        epoch = one_epoch(truth, outputs, [ids[first : first + batch] for first in range(0, len(ids), batch)], loop)
    json.dump(epoch, sys.stdout)


def compare(loop: str, images: int, batch: int) -> None:
    options = ("--loops", loop, "--images", images, "--batch", batch)
    costs = [measure(script("facade_batches.py", "--only", name, *options)) for name in ("pycocotools", "detecteval")]
    theirs, ours = (json.loads(cost.output) for cost in costs)
    if ours["stats"] != theirs["stats"]:
        raise SystemExit(f"The stats differ:\n{ours['stats']}\n{theirs['stats']}")
    ratio = theirs["seconds"] / ours["seconds"]
    print_row(loop, batch, f"{ours['seconds']:.2f} s", f"{theirs['seconds']:.2f} s", f"**{ratio:.1f}**")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=5000)
    parser.add_argument("--batch", type=int, default=2, help="images in a batch; DETR's default is 2")
    parser.add_argument("--loops", nargs="+", choices=LOOPS, default=list(LOOPS))
    parser.add_argument("--only", choices=["detecteval", "pycocotools"], help="run just this one, and print JSON")
    given = parser.parse_args()
    if given.only:
        run(given.only, given.loops[0], given.images, given.batch)
        return
    print_header("Loop", "Batch", "detecteval.compat", "pycocotools", "Times as fast")
    for loop in given.loops:
        compare(loop, given.images, given.batch)


if __name__ == "__main__":
    main()

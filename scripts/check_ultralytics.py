#!/usr/bin/env python3
"""Train a tiny Ultralytics model for two epochs on constructed images, and hold `attach` to the mAP that it prints.

    check_ultralytics.py [detect | obb ...]

It needs Ultralytics beside detecteval, runs offline on a CPU, and writes only to a temporary folder. The exit status
is 1 if a number differs by more than 1e-6, or if the model learnt too little for that to mean anything.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from detecteval.integrations.ultralytics import attach

TOLERANCE = 1e-6
LEAST_MAP = 0.1
COLOURS = {"red": (230, 40, 40), "blue": (40, 70, 230)}
IMAGE_SIZES = ((150, 101), (97, 140), (120, 120), (171, 90))  # none fits the network's input
IMAGES = {"train": 600, "val": 40}
HEADS = {
    "detect": ("Detect", ["nc"]),
    "obb": ("OBB", ["nc", 1]),
    "segment": ("Segment", ["nc", 8, 16]),
    "pose": ("Pose", ["nc", [1, 2]]),
}
QUIET = {"imgsz": 64, "device": "cpu", "workers": 0, "plots": False, "verbose": False}
TRAINING = {"epochs": 2, "batch": 8, "nbs": 8, "optimizer": "AdamW", "lr0": 0.01, "warmup_epochs": 0, "amp": False}
NO_AUGMENTATION = dict.fromkeys(("mosaic", "scale", "translate", "hsv_h", "hsv_s", "hsv_v", "fliplr"), 0.0)


def offline_environment(folder: Path) -> dict[str, str]:
    """Ultralytics reads these as it is imported."""
    switches = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    return switches | {"YOLO_CONFIG_DIR": str(folder)}


def tiny_model(folder: Path, task: str) -> Any:
    import ultralytics

    ultralytics.settings.update(sync=False, runs_dir=str(folder / "runs"))
    for font in ("Arial.ttf", "Arial.Unicode.ttf"):  # it would fetch a font that is not there, even for no plots
        (ultralytics.utils.USER_CONFIG_DIR / font).touch()
    layers = [[-1, 1, "Conv", [width, 3, step]] for width, step in ((16, 2), (32, 2), (32, 2), (32, 1), (32, 1))]
    design = {"nc": len(COLOURS), "backbone": layers, "head": [[[4], 1, *HEADS[task]]]}
    file = folder / f"tiny-{task}.yaml"
    file.write_text(json.dumps(design | ({"kpt_shape": [1, 2]} if task == "pose" else {})))
    return ultralytics.YOLO(str(file), task=task)


def constructed_data(folder: Path, task: str, images: dict[str, int] = IMAGES) -> Path:
    """Coloured rectangles on noise. Upright ones may be cut by the image's edge."""
    random = np.random.default_rng(0)
    for split, count in images.items():
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
        for index in range(count):
            image, rows = _scene(random, IMAGE_SIZES[index % len(IMAGE_SIZES)], index % 3 + 1, task)
            image.save(folder / "images" / split / f"scene{index}.png", compress_level=0)
            (folder / "labels" / split / f"scene{index}.txt").write_text("".join(rows))
    settings = {"path": str(folder), "train": "images/train", "val": "images/val", "names": list(COLOURS)}
    file = folder / "data.yaml"
    file.write_text(json.dumps(settings | ({"kpt_shape": [1, 2]} if task == "pose" else {})))
    return file


def _scene(random: np.random.Generator, size: tuple[int, int], objects: int, task: str) -> tuple[Image.Image, list]:
    image = Image.fromarray(random.integers(90, 140, (size[1], size[0], 3), np.uint8))
    rows = []
    for _ in range(objects):
        label = int(random.integers(len(COLOURS)))
        corners = random.uniform(14, 24, 2) * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        if task == "obb":
            angle = random.uniform(0, np.pi)
            corners = corners @ np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
        border = 35 if task == "obb" else 10
        corners = (corners + random.uniform(border, np.subtract(size, border))).clip(0, size)
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), list(COLOURS.values())[label], "white")
        fractions = corners / size
        box = [*fractions.mean(axis=0), *np.ptp(fractions, axis=0)]
        numbers = {"detect": box, "pose": box + box[:2]}.get(task, fractions.ravel())
        rows.append(f"{label} {' '.join(f'{number:.6f}' for number in numbers)}\n")
    return image, rows


def printed_maps(model: Any) -> list[float]:
    """It fills with the validator's own mAP50-95, before that is rounded for printing."""
    printed: list[float] = []
    model.add_callback("on_val_end", lambda validator: printed.append(float(validator.metrics.box.map)))
    return printed


def agrees(folder: Path, task: str) -> bool:
    data = str(constructed_data(folder / task, task))
    model = tiny_model(folder, task)
    validations = attach(model)
    printed = printed_maps(model)
    model.train(data=data, project=str(folder), **QUIET, **TRAINING, **NO_AUGMENTATION)
    model.val(data=data, project=str(folder), **QUIET)

    differences = []
    for (name, result), theirs in zip(validations.items(), printed, strict=True):
        ours = result.summary["AP"]
        differences.append(abs(ours - theirs))
        print(f"{task:8}{name:10}Ultralytics {theirs:.9f}  detecteval {ours:.9f}  difference {differences[-1]:.1e}")
    return max(differences) <= TOLERANCE and printed[-1] >= LEAST_MAP


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(offline_environment(Path(folder)))
        import ultralytics

        print(f"Ultralytics {ultralytics.__version__}, mAP50-95 on {IMAGES['val']} constructed images")
        outcomes = [agrees(Path(folder), task) for task in sys.argv[1:] or ("detect", "obb")]
    print(
        f"{'Passed' if all(outcomes) else 'FAILED'}: equal within {TOLERANCE:g}, with a last mAP of {LEAST_MAP} or more"
    )
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())

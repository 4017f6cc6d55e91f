"""Telling a path's format from its suffix and first bytes."""

import re
from collections import Counter
from pathlib import Path

from detecteval.data.problems import InputError
from detecteval.formats.files.decoding import first_text, plain_suffix
from detecteval.formats.files.folders import files_under, with_suffix

FORMAT_NAMES = ("coco", "yolo", "darknet", "text", "voc", "imagenet", "cvat", "labelme", "table", "openimages")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq")
_PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".npy", ".npz", ".joblib")


def detect_format(path: Path) -> str:
    if path.is_dir():
        return _of_folder(path)
    suffix = plain_suffix(path)
    if suffix in _PICKLES:
        raise InputError(f"{path}: such files can hold code, and are never loaded. Save the boxes as JSON or CSV.")
    if suffix in TABLE_SUFFIXES:
        return "table"
    if suffix in (".yaml", ".yml", ".data"):
        return "yolo"
    if not path.is_file():  # a pipe cannot be looked into; a missing file gets its message from the reader
        return "coco"
    start = first_text(path)
    if suffix == ".xml" or start.startswith("<"):
        return "cvat" if re.search(r"<annotations[\s>]", start) else "voc"
    if suffix == ".json" or start.startswith(("{", "[")):
        is_labelme = re.search(r'"(shapes|imagePath|imageData)"\s*:', start)
        return "labelme" if is_labelme and '"annotations"' not in start else "coco"
    return (
        "table"
        if re.search(r"(?im)^.*\b(image|file|img)\w*\b.*\b(x_?min|x[01]?|c?xn?|left|bbox|x_center)\b", start)
        else "yolo"
    )


def _of_folder(folder: Path) -> str:
    if (folder / "Annotations").is_dir() and any((folder / "Annotations").rglob("*.xml")):
        return "voc"
    is_root = (folder / "labels").is_dir() or any(folder.glob("*.y*ml")) or any(folder.glob("*.data"))
    if is_root and not any(folder.glob("labels/*.xml")) and not any(folder.glob("labels/*.json")):
        return "yolo"
    found = files_under(folder)
    kinds = Counter(name.lower().removesuffix(".gz").rpartition(".")[2] for name in found)
    suffix = max((".xml", ".json", ".txt", *TABLE_SUFFIXES), key=lambda suffix: kinds[suffix[1:]])
    if suffix == ".txt" or not found:
        return "yolo"
    if not (fitting := with_suffix(found, suffix)):
        raise InputError(
            f"{folder}: holds no .txt, .xml or .json files, only such as {next(iter(found))}. "
            "Give the folder of the boxes."
        )
    first = Path(next(iter(fitting.values())))
    if (form := detect_format(first)) in ("voc", "labelme") or (form == "cvat" and first == folder / "annotations.xml"):
        return form
    raise InputError(
        f"{folder}: holds whole files of boxes, such as {first}. Give one file at a time; only the predictions of "
        "evaluate and compare may be in parts."
    )

"""Telling a data set's folder by its layout."""

from pathlib import Path


def is_yolo_root(folder: Path) -> bool:
    if any(folder.glob("labels/*.xml")) or any(folder.glob("labels/*.json")):
        return False
    return (folder / "labels").is_dir() or any(folder.glob("*.y*ml")) or any(folder.glob("*.data"))


def is_voc_root(folder: Path) -> bool:
    annotations = folder / "Annotations"
    return annotations.is_dir() and any(annotations.rglob("*.xml"))

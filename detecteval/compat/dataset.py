"""`COCO`, which parses its file only once somebody asks for the objects."""

import contextlib
import copy
import io
import json
import os
import time
from pathlib import Path
from typing import Any

from pycocotools import coco

from detecteval.compat.unparsed import Unparsed, scan_text

# The attributes that a scanned file lacks until it is parsed.
_PARSED = frozenset({"dataset", "anns", "cats", "imgs", "imgToAnns", "catToImgs"})
_INDEXED = "creating index...\nindex created!"


class COCO(coco.COCO):  # type: ignore[misc]
    """A truth or a set of results. Reading or assigning `dataset`, `anns`, `imgs` and the like parses the file."""

    def __init__(self, annotation_file: str | os.PathLike[str] | None = None) -> None:
        super().__init__()
        if annotation_file is None:
            return
        print("loading annotations into memory...")
        start = time.perf_counter()
        text = Path(annotation_file).read_bytes()
        unparsed = scan_text(text)
        document = {} if unparsed else json.loads(text)
        if not isinstance(document, dict):
            raise AssertionError(f"{annotation_file}: the truth must be an object with images and annotations.")
        print(f"Done (t={time.perf_counter() - start:.2f}s)")
        if unparsed:
            self._defer(unparsed)
        else:
            self.dataset = document
            self.createIndex()

    def __getattr__(self, name: str) -> Any:
        if name in _PARSED:
            self._parse()
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PARSED:
            self._parse()
        super().__setattr__(name, value)

    def getImgIds(self, imgIds: Any = (), catIds: Any = ()) -> Any:
        unparsed = unparsed_of(self)
        if unparsed and _unfiltered(imgIds, catIds):
            return list(images_of(unparsed.header))
        return super().getImgIds(imgIds, catIds)

    def getCatIds(self, catNms: Any = (), supNms: Any = (), catIds: Any = ()) -> Any:
        unparsed = unparsed_of(self)
        if unparsed and _unfiltered(catNms, supNms, catIds):
            return [category["id"] for category in unparsed.header["categories"]]
        return super().getCatIds(catNms, supNms, catIds)

    def loadRes(self, resFile: Any) -> "COCO":
        """Results from a path, a list or an array, which stay unchanged. `self` may be pycocotools' own class."""
        start = time.perf_counter()
        results = COCO()
        header = header_of(self)
        if isinstance(resFile, str | os.PathLike):
            text = Path(resFile).read_bytes()
            unparsed = scan_text(text, header)
            if unparsed and images_of(header).keys() >= set(unparsed.columns.image_ids):
                print(f"Loading and preparing results...\nDONE (t={time.perf_counter() - start:.2f}s)")
                results._defer(unparsed)
                return results
            resFile = json.loads(text)
        elif isinstance(resFile, list):
            resFile = [dict(record) for record in resFile]
        results.__dict__.update(vars(_completed(header, resFile)))
        return results

    def _defer(self, unparsed: Unparsed) -> None:
        for name in _PARSED:
            delattr(self, name)
        self._unparsed = unparsed
        print(_INDEXED)

    def _parse(self) -> None:
        unparsed = unparsed_of(self)
        if unparsed is None:
            return
        with contextlib.redirect_stdout(io.StringIO()):  # these lines were printed on loading
            if unparsed.scored:
                parsed = _completed(unparsed.header, json.loads(unparsed.text))
            else:
                parsed = coco.COCO()
                parsed.dataset = unparsed.header | {"annotations": json.loads(unparsed.text)["annotations"]}
                parsed.createIndex()
        self.__dict__.update(vars(parsed), _unparsed=None)


def unparsed_of(dataset: Any) -> Unparsed | None:
    """The file behind a dataset whose objects nobody has seen, and so nobody can have changed."""
    return getattr(dataset, "_unparsed", None)


def header_of(dataset: Any) -> dict[str, Any]:
    """The document without its annotations. Its lists are copies, which later edits do not reach."""
    unparsed = unparsed_of(dataset)
    header: dict[str, Any] = unparsed.header if unparsed else dataset.dataset
    return {key: copy.copy(value) for key, value in header.items() if key != "annotations"}


def images_of(header: dict[str, Any]) -> dict[Any, dict[str, Any]]:
    return {image["id"]: image for image in header.get("images", ())}


def _unfiltered(*filters: Any) -> bool:
    return all(isinstance(given, list | tuple) and not given for given in filters)


def _completed(header: dict[str, Any], records: Any) -> Any:
    """Results with the ids, areas and boxes that pycocotools writes into `records`."""
    truth = coco.COCO()
    truth.dataset = header
    truth.imgs = images_of(header)
    if isinstance(records, list) and not records:  # a detector may find nothing; pycocotools fails on that
        truth.dataset = header | {"annotations": []}
        truth.createIndex()
        return truth
    return truth.loadRes(records)

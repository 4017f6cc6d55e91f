"""`COCO`, which parses its file only once somebody asks for the objects."""

import contextlib
import copy
import io
import json
import os
import time
from collections.abc import Callable, Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.compat.copying import copied_data
from detecteval.compat.originals import OriginalCOCO, is_changed, is_known
from detecteval.compat.printing import PrintFunction, printing_of
from detecteval.compat.unparsed import Unparsed, scan_text

# The attributes that a scanned file lacks until it is parsed.
_PARSED = frozenset({"dataset", "anns", "cats", "imgs", "imgToAnns", "catToImgs"})
_INDEXED = "creating index...\nindex created!"
_image_of = itemgetter("image_id")
_create_index = OriginalCOCO.createIndex  # a patch that comes after loading must not reach back


class Listed(NamedTuple):
    """Results with boxes that came as a list, and have not been indexed."""

    header: dict[str, Any]  # the truth's
    records: list[dict[str, Any]]  # copies, with all that loadRes adds except the box as a polygon


class COCO(OriginalCOCO):  # type: ignore[misc]
    """A truth or a set of results. Reading or assigning `dataset`, `anns`, `imgs` and the like parses the file."""

    print_function: PrintFunction | None = None

    def __init__(
        self,
        annotation_file: str | os.PathLike[str] | dict[str, Any] | None = None,
        *,
        print_function: PrintFunction | None = None,
    ) -> None:
        super().__init__()
        if print_function is not None:
            self.print_function = print_function
        if annotation_file is not None:
            with printing_of(self):
                _load(self, annotation_file)

    def __getattr__(self, name: str) -> Any:
        if name in _PARSED:
            self._parse()
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PARSED:
            self._parse()
        super().__setattr__(name, value)

    @property
    def __deepcopy__(self) -> Callable[[dict[int, Any]], "COCO"] | None:
        """None leaves it to `copy`: a subclass may have its own idea of its state."""
        return self._copy if type(self) is COCO and vars(self).keys() == _PARSED else None

    def getImgIds(self, imgIds: Any = (), catIds: Any = ()) -> Any:
        unparsed = unparsed_of(self)
        if unparsed and _unfiltered(imgIds, catIds) and is_known(super().getImgIds, "getImgIds"):
            return list(images_of(self))
        return super().getImgIds(imgIds, catIds)

    def getCatIds(self, catNms: Any = (), supNms: Any = (), catIds: Any = ()) -> Any:
        unparsed = unparsed_of(self)
        if unparsed and _unfiltered(catNms, supNms, catIds) and is_known(super().getCatIds, "getCatIds"):
            return [category["id"] for category in unparsed.header["categories"]]
        return super().getCatIds(catNms, supNms, catIds)

    def loadRes(self, resFile: Any) -> "COCO":
        """Results from a path, a list or an array, which stay unchanged. `self` may be pycocotools' own class."""
        with printing_of(self):
            return _results(self, resFile)

    def _copy(self, memo: dict[int, Any]) -> "COCO":
        is_part = bool(memo)  # of a larger copy, in which something else may share the annotations
        twin = object.__new__(COCO)
        memo[id(self)] = twin
        twin.__dict__.update(copy.deepcopy(self.__dict__, memo) if is_part else copied_data(self.__dict__))
        return twin

    def _defer(self, pending: Unparsed | Listed) -> None:
        for name in _PARSED:
            delattr(self, name)
        self._unparsed = pending
        print(_INDEXED)

    def _parse(self) -> None:
        pending = vars(self).get("_unparsed")
        if pending is None:
            return
        with contextlib.redirect_stdout(io.StringIO()):  # these lines were printed on loading
            if isinstance(pending, Listed):
                parsed = _completed(pending.header, pending.records)
            elif pending.scored:
                parsed = _completed(pending.header, json.loads(pending.text))
            else:
                parsed = OriginalCOCO()
                parsed.dataset = pending.header | {"annotations": json.loads(pending.text)["annotations"]}
                _create_index(parsed)
        self.__dict__.update(vars(parsed))
        self.__dict__.pop("_unparsed", None)


def _load(dataset: COCO, given: str | os.PathLike[str] | dict[str, Any]) -> None:
    print("loading annotations into memory...")
    start = time.perf_counter()
    unparsed = None
    if isinstance(given, dict):
        document = dict(given)
    else:
        text = Path(given).read_bytes()
        unparsed = scan_text(text) if _may_defer(dataset) else None
        document = {} if unparsed else json.loads(text)
    if not isinstance(document, dict):
        raise AssertionError(f"{given}: the truth must be an object with images and annotations.")
    print(f"Done (t={time.perf_counter() - start:.2f}s)")
    if unparsed:
        dataset._defer(unparsed)
    else:
        dataset.dataset = document
        dataset.createIndex()


def _may_defer(dataset: COCO) -> bool:
    """Not if the caller's code builds the index, or has a say in where it is kept."""
    has_own_attributes = any(not _PARSED.isdisjoint(vars(owner)) for owner in type(dataset).__mro__)
    return not (has_own_attributes or is_changed(dataset, "createIndex", "__getattr__"))


def _results(truth: Any, given: Any) -> COCO:
    start = time.perf_counter()
    results = COCO()
    is_path = isinstance(given, str | os.PathLike)
    text = Path(given).read_bytes() if is_path else b""
    pending: Unparsed | Listed | None = None
    if _may_defer(results) and is_known(OriginalCOCO.loadRes, "loadRes"):
        pending = scan_text(text, header_of(truth)) if is_path else _listed(truth, given)
    if pending:
        _check_images(truth, pending.columns.image_ids if isinstance(pending, Unparsed) else map(_image_of, given))
        print(f"Loading and preparing results...\nDONE (t={time.perf_counter() - start:.2f}s)")
        results._defer(pending)
        return results
    records = json.loads(text) if is_path else _own_records(truth, given)
    if not isinstance(records, list):
        raise AssertionError("The results must be a list of objects.")
    _check_images(truth, map(_image_of, records))
    completed = _completed(header_of(truth), records)
    results.__dict__.update(vars(completed))
    if type(completed).createIndex is not COCO.createIndex:  # a patch that pycocotools' loadRes has not met
        results.createIndex()
    return results


def _own_records(truth: Any, given: Any) -> Any:
    if isinstance(given, np.ndarray):
        return truth.loadNumpyAnnotations(given)
    return list(map(dict, given)) if isinstance(given, list) else given


def _listed(truth: Any, given: Any) -> Listed | None:
    """Indexing a batch's results would take longer than evaluating them."""
    if not isinstance(given, list) or not given or "caption" in given[0] or not len(given[0].get("bbox", ())):
        return None
    records = list(map(dict, given))
    for number, record in enumerate(records, 1):
        box = record["bbox"]
        record["area"] = box[2] * box[3]
        record["id"] = number
        record["iscrowd"] = 0
    return Listed(_shared_header_of(truth), records)


def _check_images(truth: Any, used: Iterable[Any]) -> None:
    known = set(truth.getImgIds()) if is_changed(truth, "getImgIds") else images_of(truth)
    for image in set(used):
        if image not in known:
            raise AssertionError(f"Results do not correspond to current coco set: the truth has no image {image!r}.")


def unparsed_of(dataset: Any) -> Unparsed | None:
    """The file behind a dataset whose objects nobody has seen, and so nobody can have changed."""
    pending = getattr(dataset, "_unparsed", None)
    return pending if isinstance(pending, Unparsed) else None


def listed_of(dataset: Any) -> Listed | None:
    """Likewise, the list behind it."""
    pending = getattr(dataset, "_unparsed", None)
    return pending if isinstance(pending, Listed) else None


def header_of(dataset: Any) -> dict[str, Any]:
    """The document without its annotations. Its lists are copies, which later edits do not reach."""
    return {key: copy.copy(value) for key, value in _shared_header_of(dataset).items()}


def _shared_header_of(dataset: Any) -> dict[str, Any]:
    unparsed = unparsed_of(dataset)
    document = unparsed.header if unparsed else dataset.dataset
    return {key: value for key, value in document.items() if key != "annotations"}


def images_of(dataset: Any) -> dict[Any, dict[str, Any]]:
    """`imgs`, without parsing the file."""
    unparsed = unparsed_of(dataset)
    return _by_id(unparsed.header["images"]) if unparsed else dataset.imgs


def categories_of(dataset: Any) -> list[dict[str, Any]]:
    return list(_shared_header_of(dataset).get("categories", ()))


def _by_id(entries: list[dict[str, Any]]) -> dict[Any, dict[str, Any]]:
    return {entry["id"]: entry for entry in entries}


def _unfiltered(*filters: Any) -> bool:
    return all(isinstance(given, list | tuple) and not given for given in filters)


def _completed(header: dict[str, Any], records: list[Any]) -> Any:
    """Results with the ids, areas and boxes that pycocotools writes into `records`."""
    truth = OriginalCOCO()
    if not records:  # a detector may find nothing; pycocotools fails on that
        truth.dataset = header | {"annotations": []}
        truth.createIndex()
        return truth
    truth.dataset = header
    truth.imgs = dict.fromkeys(map(_image_of, records))  # they have been checked
    return truth.loadRes(records)

"""pycocotools' steps for one image and class, run on copies of the annotations."""

import itertools
from collections import defaultdict
from operator import itemgetter
from typing import Any

import numpy as np
from pycocotools import mask

from detecteval.compat.cells import (
    CAP,
    OBJECT_KEYS,
    RESULT_KEYS,
    Cell,
    has_odd_ids,
    judged,
    unread_entry,
)
from detecteval.compat.dataset import listed_of
from detecteval.compat.federation import EXCUSED_AREA, Federation
from detecteval.compat.originals import OriginalCOCOeval, is_changed, is_mask_iou_changed
from detecteval.compat.records import records_of
from detecteval.data.arrays import Floats

Groups = dict[tuple[Any, Any], list[dict[str, Any]]]

STEPS = ("_prepare", "computeIoU", "computeOks", "evaluateImg")

_UNSEEN: Any = object()
_flattened = itertools.chain.from_iterable
_box_of = itemgetter("bbox")
_key_of = itemgetter("image_id", "category_id")
_object_row = itemgetter(*OBJECT_KEYS)
_score_of = itemgetter("score")
_result_row = itemgetter(*RESULT_KEYS)


class PerImage(OriginalCOCOeval):  # type: ignore[misc]
    """Callers run these steps for every image, class and size range, so the empty cases must cost next to nothing."""

    lvis_style = False
    _knows_ious = False  # whether computeIoU may answer without pycocotools' method
    _cells: dict[tuple[Any, Any], Cell | None] | None = None  # None: each entry is worked out at once

    def _prepare(self) -> None:
        params = self.params
        objects = self._copies(self.cocoGt)
        has_own_steps = is_changed(self, *STEPS)
        if has_own_steps and listed_of(self.cocoDt):
            self.cocoDt._parse()  # those steps may read all that loadRes adds
        results = self._copies(self.cocoDt)
        has_keypoints = params.iouType == "keypoints"
        for record in objects:
            record["ignore"] = record.setdefault("iscrowd", 0) or (has_keypoints and _is_unlabelled(record))
        self._gts = _grouped(objects)
        self._dts = _grouped(results)
        if self.lvis_style:
            self._keep_checked_results()
        self.evalImgs: Any = defaultdict(list)
        self.eval: dict[str, Any] = {}
        self._knows_ious = bool(params.useCats) and not (has_own_steps or is_mask_iou_changed())
        self._first_size = params.areaRng[0]
        self._cells = None if has_own_steps and is_changed(self, "evaluateImg") else {}

    def computeIoU(self, imgId: Any, catId: Any) -> Any:
        if not self._knows_ious:
            return super().computeIoU(imgId, catId)
        key = imgId, catId
        objects = self._gts.get(key)
        results = objects and self._dts.get(key)
        if not objects or not results:
            return []
        if self.params.iouType == "bbox":
            return _box_ious(objects, results, self.params.maxDets[-1])
        return super().computeIoU(imgId, catId)

    def evaluateImg(self, imgId: Any, catId: Any, aRng: Any, maxDet: int) -> Any:
        key = imgId, catId
        cells = self._cells
        if cells is None:
            return self._entry_at_once(key, aRng, maxDet)
        # The size ranges share a cell. The first one starts afresh, in case the caller has changed something.
        cell = _UNSEEN if aRng is self._first_size else cells.get(key, _UNSEEN)
        if cell is None:
            return None
        if cell is _UNSEEN or cell[CAP] != maxDet:
            may_be_filled = key in self._dts or key in self._gts or not self.params.useCats
            cell = cells[key] = self._cell(key, maxDet) if may_be_filled else None
            if cell is None:
                return None
        return unread_entry(imgId, cell, aRng)

    def _entry_at_once(self, key: tuple[Any, Any], size: Any, cap: int) -> Any:
        cell = self._cell(key, cap)
        if cell and has_odd_ids(cell):
            return judged(key[0], cell, size)
        return super().evaluateImg(*key, size, cap)

    def _cell(self, key: tuple[Any, Any], cap: int) -> Cell | None:
        params = self.params
        image, label = key
        if params.useCats:
            objects = self._gts.get(key, ())
            results = self._dts.get(key, ())
        else:
            objects = [record for pooled in params.catIds for record in self._gts.get((image, pooled), ())]
            results = [record for pooled in params.catIds for record in self._dts.get((image, pooled), ())]
        if not objects and not results:
            return None
        ious = np.array(self.ious[key], float) if objects and results and len(self.ious[key]) else None
        thresholds = np.asarray(params.iouThrs, float).tobytes()
        object_rows = tuple(_flattened(map(_object_row, objects))) if objects else ()
        result_rows = _result_row(results[0]) if len(results) == 1 else tuple(_flattened(map(_result_row, results)))
        return object_rows, result_rows, ious, thresholds, cap, label

    def _copies(self, dataset: Any) -> list[dict[str, Any]]:
        records = records_of(dataset, self.params)
        if dataset is not self.cocoGt and listed_of(dataset) and not self.lvis_style:
            return records  # loadRes made these copies, and nothing here writes to them
        copies = list(map(dict, records))
        if self.params.iouType == "segm":
            for record in copies:
                record["segmentation"] = dataset.annToRLE(record)
        return copies

    def _keep_checked_results(self) -> None:
        federation = Federation(self.cocoGt, self._gts)
        for key, results in list(self._dts.items()):
            if not federation.is_checked(*key):
                del self._dts[key]
            elif federation.is_partial(*key):
                for record in results:
                    record["area"] = EXCUSED_AREA


def _box_ious(objects: list[dict[str, Any]], results: list[dict[str, Any]], cap: int) -> Any:
    """pycocotools spends most of this step on finding out that its lists hold boxes."""
    best = sorted(results, key=_score_of, reverse=True)[:cap]
    return mask.iou(_boxes_of(best), _boxes_of(objects), [int(record["iscrowd"]) for record in objects])


def _boxes_of(records: list[dict[str, Any]]) -> Floats:
    return np.fromiter(_flattened(map(_box_of, records)), float).reshape(len(records), 4)


def _is_unlabelled(record: dict[str, Any]) -> bool:
    visibilities = record["keypoints"][2::3]
    return bool(record.get("num_keypoints", np.count_nonzero(visibilities)) == 0)


def _grouped(records: list[dict[str, Any]]) -> Groups:
    groups: Groups = defaultdict(list)
    for record in records:
        groups[_key_of(record)].append(record)
    return groups

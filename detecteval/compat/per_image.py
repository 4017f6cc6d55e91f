"""pycocotools' steps for one image and class, run on copies of the annotations."""

from collections import defaultdict
from typing import Any

import numpy as np
from pycocotools import cocoeval

from detecteval.compat.accumulation import MATCHED
from detecteval.compat.scene import records_on
from detecteval.data.arrays import Floats

Groups = dict[tuple[Any, Any], list[dict[str, Any]]]


class PerImage(cocoeval.COCOeval):  # type: ignore[misc]
    _given_ids: tuple[list[Any], list[Any]] | None = None  # of objects and results, where they were renumbered

    def _prepare(self) -> None:
        objects = self._copies(self.cocoGt)
        results = self._copies(self.cocoDt)
        has_keypoints = self.params.iouType == "keypoints"
        for record in objects:
            record["ignore"] = record.setdefault("iscrowd", 0) or (has_keypoints and _is_unlabelled(record))
        self._given_ids = None
        # pycocotools takes id 0 for "unmatched".
        if any(isinstance(record["id"], str) or record["id"] <= 0 for record in objects + results):
            self._given_ids = _renumber(objects), _renumber(results)
        self._gts = _grouped(objects)
        self._dts = _grouped(results)
        self.evalImgs: Any = defaultdict(list)
        self.eval: dict[str, Any] = {}

    def evaluateImg(self, imgId: Any, catId: Any, aRng: Any, maxDet: int) -> Any:
        entry = super().evaluateImg(imgId, catId, aRng, maxDet)
        if entry is None or self._given_ids is None:
            return entry
        object_ids, result_ids = self._given_ids
        entry[MATCHED] = entry["dtMatches"] > 0
        entry["gtIds"] = [object_ids[number] for number in entry["gtIds"]]
        entry["dtIds"] = [result_ids[number] for number in entry["dtIds"]]
        entry["dtMatches"] = _given_partners(entry["dtMatches"], object_ids)
        entry["gtMatches"] = _given_partners(entry["gtMatches"], result_ids)
        return entry

    def _copies(self, dataset: Any) -> list[dict[str, Any]]:
        classes = set(self.params.catIds)
        records = records_on(dataset, dict.fromkeys(self.params.imgIds))
        copies = [dict(record) for record in records if record["category_id"] in classes]
        if self.params.iouType == "segm":
            for record in copies:
                record["segmentation"] = dataset.annToRLE(record)
        return copies


def _is_unlabelled(record: dict[str, Any]) -> bool:
    visibilities = record["keypoints"][2::3]
    return bool(record.get("num_keypoints", np.count_nonzero(visibilities)) == 0)


def _renumber(records: list[dict[str, Any]]) -> list[Any]:
    """Number the records from 1, and return the ids they had by that number."""
    given = [0, *(record["id"] for record in records)]
    for number, record in enumerate(records, 1):
        record["id"] = number
    return given


def _given_partners(partners: Floats, given_ids: list[Any]) -> Floats:
    """The partners' numbers as their ids. A text id does not fit into the array, so there the number stays."""
    restored = []
    for number in partners.astype(int).flat:
        given = given_ids[number]
        restored.append(number if isinstance(given, str) else given)
    return np.array(restored, float).reshape(partners.shape)


def _grouped(records: list[dict[str, Any]]) -> Groups:
    groups: Groups = defaultdict(list)
    for record in records:
        groups[record["image_id"], record["category_id"]].append(record)
    return groups

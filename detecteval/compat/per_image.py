"""pycocotools' steps for one image and class, run on copies of the annotations."""

from collections import defaultdict
from typing import Any

import numpy as np
from pycocotools import cocoeval

from detecteval.compat.accumulation import MATCHED
from detecteval.compat.scene import records_on

Groups = dict[tuple[Any, Any], list[dict[str, Any]]]


class PerImage(cocoeval.COCOeval):  # type: ignore[misc]
    _given_ids: tuple[list[Any], list[Any]] | None = None  # of objects and results, where they were renumbered

    def _prepare(self) -> None:
        objects, results = self._copies(self.cocoGt), self._copies(self.cocoDt)
        posed = self.params.iouType == "keypoints"
        for record in objects:
            record["ignore"] = record.setdefault("iscrowd", 0) or (posed and _is_unlabelled(record))
        self._given_ids = None
        # pycocotools takes id 0 for "unmatched".
        if any(isinstance(record["id"], str) or record["id"] <= 0 for record in objects + results):
            self._given_ids = _renumber(objects), _renumber(results)
        self._gts, self._dts = _grouped(objects), _grouped(results)
        self.evalImgs: Any = defaultdict(list)
        self.eval: dict[str, Any] = {}

    def evaluateImg(self, imgId: Any, catId: Any, aRng: Any, maxDet: int) -> Any:
        entry = super().evaluateImg(imgId, catId, aRng, maxDet)
        if entry is not None and self._given_ids is not None:
            entry[MATCHED] = entry["dtMatches"] > 0
            for ids, own, partners in zip(self._given_ids, ("gtIds", "dtIds"), ("dtMatches", "gtMatches"), strict=True):
                entry[own] = [ids[number] for number in entry[own]]
                numbers = entry[partners].astype(int)
                given = [number if isinstance(ids[number], str) else ids[number] for number in numbers.flat]
                entry[partners] = np.array(given, float).reshape(numbers.shape)
        return entry

    def _copies(self, dataset: Any) -> list[dict[str, Any]]:
        classes = set(self.params.catIds)
        records = records_on(dataset, dict.fromkeys(self.params.imgIds))
        copies = [dict(record) for record in records if record["category_id"] in classes]
        for record in copies if self.params.iouType == "segm" else ():
            record["segmentation"] = dataset.annToRLE(record)
        return copies


def _is_unlabelled(record: dict[str, Any]) -> bool:
    return bool(record.get("num_keypoints", np.count_nonzero(record["keypoints"][2::3])) == 0)


def _renumber(records: list[dict[str, Any]]) -> list[Any]:
    """Number the records from 1, and return the ids they had by that number."""
    given = [0, *(record["id"] for record in records)]
    for number, record in enumerate(records, 1):
        record["id"] = number
    return given


def _grouped(records: list[dict[str, Any]]) -> Groups:
    groups: Groups = defaultdict(list)
    for record in records:
        groups[record["image_id"], record["category_id"]].append(record)
    return groups

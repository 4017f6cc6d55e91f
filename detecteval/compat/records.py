"""The annotations that pycocotools would evaluate: those of `loadAnns(getAnnIds(...))`."""

from typing import Any

import numpy as np

from detecteval.compat.dataset import listed_of
from detecteval.compat.originals import is_changed
from detecteval.data.problems import InputError


def has_own_lookup(dataset: Any) -> bool:
    return is_changed(dataset, "getAnnIds", "loadAnns")


def records_of(dataset: Any, params: Any) -> list[dict[str, Any]]:
    """From the index, so a batch costs no more than its own images."""
    if has_own_lookup(dataset):
        of_classes = {"catIds": params.catIds} if params.useCats else {}
        return list(dataset.loadAnns(dataset.getAnnIds(imgIds=params.imgIds, **of_classes)))
    classes = set(plain_ids(params.catIds))
    listed = listed_of(dataset)
    if listed and params.iouType != "segm":
        images = set(plain_ids(params.imgIds))
        return [
            record for record in listed.records if record["image_id"] in images and record["category_id"] in classes
        ]
    by_image = dataset.imgToAnns
    by_id = dataset.anns
    return [
        record if by_id.get(record.get("id")) is record else _entry_for(record, dataset)
        for image in dict.fromkeys(params.imgIds)
        for record in by_image.get(image, ())
        if record["category_id"] in classes
    ]


def plain_ids(ids: Any) -> list[Any]:
    """NumPy's numbers compare several times more slowly."""
    return list(map(int, ids) if set(map(type, ids)) == {np.int64} else ids)


def _entry_for(record: dict[str, Any], dataset: Any) -> dict[str, Any]:
    """What replaces it in `anns`. Another annotation that merely shares its id does not."""
    if "id" not in record:
        return record
    entry: dict[str, Any] | None = dataset.anns.get(record["id"])
    if entry is None:
        raise InputError(
            f"Annotation {record['id']!r} of image {record['image_id']!r} is in imgToAnns but not in anns. "
            "Change dataset['annotations'], and then call createIndex()."
        )
    is_listed_itself = any(entry is listed for listed in dataset.imgToAnns.get(entry["image_id"], ()))
    return record if is_listed_itself else entry

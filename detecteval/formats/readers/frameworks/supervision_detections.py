"""supervision's `Detections`, and its `DetectionDataset`."""

from typing import Any

from detecteval.data.arrays import as_array
from detecteval.data.keys import to_name
from detecteval.data.problems import InputError
from detecteval.formats.readers.frameworks.restated import TURNED_KEY, Restated
from detecteval.formats.source.class_names import parse_names


def recognises(given: Any) -> bool:
    return all(hasattr(given, name) for name in ("xyxy", "class_id", "confidence"))


def restate(detections: Any) -> Restated:
    """Whatever its `data` and `metadata` hold serves as in a dict, such as iscrowd or image_id."""
    data = getattr(detections, "data", None) or {}
    item = Restated({**(getattr(detections, "metadata", None) or {}), **data})
    item.update(boxes=detections.xyxy, scores=detections.confidence, masks=getattr(detections, "mask", None))
    item[TURNED_KEY] = data.get("xyxyxyxy")
    numbers, names = detections.class_id, data.get("class_name")
    if numbers is None and names is None and len(detections.xyxy):
        raise InputError("these Detections have no classes. Give them class_id, or data['class_name'].")
    item["labels"] = next((labels for labels in (numbers, names) if labels is not None), [])
    if numbers is not None and names is not None:
        pairs = set(zip(as_array(numbers).tolist(), map(to_name, names), strict=False))
        item.vocabulary = {number: name for number, name in pairs if name}
        if len({number for number, _ in pairs}) < len(pairs):  # a model that takes prompts may number them all alike
            item["labels"], item.vocabulary = names, {}
    return item


def is_dataset(given: Any) -> bool:
    return all(hasattr(given, name) for name in ("image_paths", "annotations", "classes"))


def images_of_dataset(dataset: Any) -> list[Restated]:
    """No image is loaded."""
    names = parse_names(dataset.classes, "the classes of the dataset", []).of_index
    items = [restate(dataset.annotations[path]) for path in dataset.image_paths]
    for item, path in zip(items, dataset.image_paths, strict=True):
        item["path"], item.vocabulary = path, names
    return items

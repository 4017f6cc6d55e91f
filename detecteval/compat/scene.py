"""Two datasets as the engine's columns, joined by id alone."""

from typing import Any

import numpy as np

from detecteval.compat.dataset import header_of, images_of, unparsed_of
from detecteval.compat.unparsed import Rows
from detecteval.data.arrays import Array, Floats, Indices
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.data.masks import Masks
from detecteval.data.problems import InputError
from detecteval.geometry.registry import SHAPE_KEYS


def scene_of(truth: Any, results: Any, params: Any) -> tuple[Truth, Predictions]:
    """Images and classes stand in the order of `params`."""
    header, ids = header_of(truth), np.asarray(params.imgIds).tolist()
    listed = images_of(header)
    entries = [listed.get(image, {}) for image in ids]
    images = Images(
        ids=tuple(ids),
        names=tuple(entry.get("file_name") for entry in entries),
        sizes=np.array([(entry.get("width"), entry.get("height")) for entry in entries], float).reshape(-1, 2),
    )
    true, found = _side(truth, params, images, scored=False), _side(results, params, images, scored=True)
    names = {category["id"]: category.get("name") for category in header.get("categories", ())}
    classes = [str(names.get(label) or label) for label in params.catIds] if params.useCats else ["all"]
    if len(set(classes)) < len(classes):
        classes = [f"{name} ({label})" for name, label in zip(classes, params.catIds, strict=True)]
    return Truth(images=images, classes=tuple(classes), **true), Predictions(**found)


def records_on(dataset: Any, image_ids: Any) -> list[dict[str, Any]]:
    """From the index, as pycocotools takes them; a batch then costs no more than its own images."""
    index = dataset.imgToAnns
    return [record for image in image_ids for record in index.get(image, ())]


def _side(dataset: Any, params: Any, images: Images, *, scored: bool) -> dict[str, Any]:
    """The columns of a `Truth`, or of `Predictions` if `scored`."""
    geometry, origin = params.iouType, "The results" if scored else "The truth"
    unparsed = unparsed_of(dataset)
    if unparsed and unparsed.scored == scored and _needs_no_objects(unparsed.rows, unparsed.text, geometry):
        rows, values = unparsed.rows, unparsed.values
    else:
        records = records_on(dataset, images.ids)
        rows = _rows_of(records, scored)

        def values(key: str) -> list[Any]:
            return [record.get(key) for record in records]

    image, label = (
        _positions(rows.image_ids, images.ids)[rows.image],
        _positions(rows.class_ids, params.catIds)[rows.label],
    )
    kept = np.flatnonzero((image >= 0) & (label >= 0))
    if not params.useCats:  # pooled class by class, which decides ties
        kept, label = kept[np.argsort(label[kept], kind="stable")], np.zeros_like(label)
    image, box, shapes = image[kept], rows.box.take(kept, axis=0), None
    area = rows.area[kept] if rows.area.size else box[:, 2] * box[:, 3]
    if geometry != "bbox" and kept.size:
        given = values(SHAPE_KEYS[geometry])
        given = [given[row] for row in kept.tolist()]
        if geometry == "segm" and not rows.area.size:
            given = [_outline(*box[row]) if shape is None else shape for row, shape in enumerate(given)]
        shapes, around = _shapes_of(given, geometry, images, image, origin)
        if np.isnan(box).all() and (scored or geometry == "segm"):
            box = around
            if not rows.area.size:
                area = shapes.area if isinstance(shapes, Masks) else box[:, 2] * box[:, 3]
    if scored:
        details: dict[str, Any] = {"score": rows.score[kept]}
    else:
        unlabelled = np.zeros(kept.size, bool)
        if geometry == "keypoints" and kept.size:
            unlabelled = np.array([count == 0 for count in values("num_keypoints")])[kept]
        details = {"crowd": rows.crowd[kept], "difficult": unlabelled}
    for name, column in (("bbox", box), ("area", area), ("score", details.get("score", area))):
        if not np.isfinite(column).all():
            row = np.argwhere(~np.isfinite(column))[0, 0]
            raise InputError(f"{origin}, image {images.ids[image[row]]!r}: {name} is missing or not finite. Mend it.")
    return {"image": image, "label": label[kept], "box": box, "area": area, "shapes": shapes, **details}


def _needs_no_objects(rows: Rows, text: bytes, geometry: str) -> bool:
    """Without boxes, pycocotools measures a result by its mask if it has one, whatever is evaluated."""
    unboxed = np.isnan(rows.box[:, 0])
    if not unboxed.any():
        return True
    return bool(unboxed.all()) and geometry == ("segm" if b'"segmentation"' in text else "keypoints")


def _rows_of(records: list[dict[str, Any]], scored: bool) -> Rows:
    def coded(key: str) -> tuple[list[Any], Indices]:
        codes: dict[Any, int] = {}
        column = np.array([codes.setdefault(record[key], len(codes)) for record in records], np.int32)
        return list(codes), column

    (image_ids, image), (class_ids, label) = coded("image_id"), coded("category_id")
    boxes = [box if len(box := record.get("bbox", ())) else (np.nan,) * 4 for record in records]
    if any(len(box) != 4 for box in boxes):
        raise InputError("A bbox does not hold four numbers. Give [x, y, width, height].")
    return Rows(
        image_ids,
        class_ids,
        image,
        label,
        np.array(boxes, float).reshape(-1, 4),
        np.array([record.get("score") for record in records if scored], float),
        np.array([record.get("area") for record in records], float),
        np.array([bool(record.get("iscrowd")) for record in records], bool),
    )


def _positions(used: list[Any], wanted: Any) -> Indices:
    position = {identifier: index for index, identifier in enumerate(wanted)}
    return np.array([position.get(identifier, -1) for identifier in used], np.int32)


def _outline(x: float, y: float, width: float, height: float) -> list[list[float]]:
    """The mask of a result that has only a box."""
    return [[x, y, x, y + height, x + width, y + height, x + width, y]]


def _shapes_of(
    given: list[Any], geometry: str, images: Images, image: Array, origin: str
) -> tuple[Masks | Floats, Floats]:
    """The shapes, and the box around each."""
    from detecteval.geometry.keypoints import gather_keypoints
    from detecteval.geometry.masks import finished_masks, gather_masks, sizes_of_masks

    def place(row: int) -> str:
        return f"{origin}, image {images.ids[image[row]]!r}"

    shapes, around, faults = (gather_masks if geometry == "segm" else gather_keypoints)(given, len(given))
    if faults:
        raise InputError(f"{place(min(faults))}: {faults[min(faults)]}")
    if isinstance(shapes, np.ndarray):
        return shapes, around
    masks = finished_masks(shapes, sizes_of_masks(shapes, image, images.sizes)[image], False, place)
    return masks, masks.box

"""Two datasets as the engine's columns, joined by id alone."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.compat.dataset import categories_of, images_of, listed_of, unparsed_of
from detecteval.compat.federation import EXCUSED_AREA, Federation
from detecteval.compat.records import has_own_lookup, plain_ids, records_of
from detecteval.compat.unparsed import AnnotationColumns, Unparsed
from detecteval.data.arrays import Flags, Floats, Indices, Integers
from detecteval.data.columns import Images, Predictions, Shapes, Truth
from detecteval.data.problems import InputError
from detecteval.formats.source.object_ids import ids_of_records
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.registry import geometry_named

_NO_BOX = (np.nan,) * 4
_UNWANTED = -1


class Scene(NamedTuple):
    truth: Truth
    predictions: Predictions
    zero_results: Flags  # the predictions whose id is 0


def scene_of(truth: Any, results: Any, params: Any, *, lvis_style: bool) -> Scene:
    """Images and classes stand in the order of `params`."""
    images = _images(truth, params)
    objects = _DatasetSide(truth, params, images, scored=False).as_truth(_class_names(truth, params))
    side = _DatasetSide(results, params, images, scored=True)
    if not lvis_style:
        return Scene(objects, side.as_predictions(), side.has_id_zero())
    class_ids = plain_ids(params.catIds)

    def id_pairs(rows: Truth | _DatasetSide) -> Iterator[tuple[Any, Any]]:
        positions = zip(rows.image.tolist(), rows.label.tolist(), strict=True)
        return ((images.ids[image], class_ids[label]) for image, label in positions)

    federation = Federation(truth, id_pairs(objects))
    side.keep(np.array([federation.is_checked(*pair) for pair in id_pairs(side)], bool))
    is_partial = np.array([federation.is_partial(*pair) for pair in id_pairs(side)], bool)
    predictions = side.as_predictions()
    assert predictions.area is not None
    excused = dataclasses.replace(predictions, area=np.where(is_partial, EXCUSED_AREA, predictions.area))
    return Scene(objects, excused, side.has_id_zero())


def _images(truth: Any, params: Any) -> Images:
    ids = np.asarray(params.imgIds).tolist()
    listed = images_of(truth)
    entries = [listed.get(image, {}) for image in ids]
    sizes = [(entry.get("width"), entry.get("height")) for entry in entries]
    return Images(
        ids=tuple(ids),
        names=tuple(entry.get("file_name") for entry in entries),
        sizes=np.array(sizes, float).reshape(-1, 2),
    )


def _class_names(truth: Any, params: Any) -> tuple[str, ...]:
    if not params.useCats:
        return ("all",)
    name_of = {category["id"]: category.get("name") for category in categories_of(truth)}
    names = [str(name_of.get(label) or label) for label in plain_ids(params.catIds)]
    if len(set(names)) < len(names):
        names = [f"{name} ({label})" for name, label in zip(names, params.catIds, strict=True)]
    return tuple(names)


class _DatasetSide:
    """The annotations of the truth, or of the results if `scored`, on the evaluated images and classes."""

    def __init__(self, dataset: Any, params: Any, images: Images, *, scored: bool) -> None:
        self.dataset = dataset
        self.params = params
        self.images = images
        self.scored = scored
        self.geometry = geometry_named(params.iouType)
        self.unparsed = _usable_scan(dataset, params.iouType, scored=scored)
        self.columns = self.unparsed.columns if self.unparsed else _columns_of(self._records, scored=scored)
        self.kept, self.image, self.label = _evaluated_rows(self.columns, images, params)

    def as_truth(self, classes: tuple[str, ...]) -> Truth:
        box, area, shapes = self._extents()
        unlabelled = np.zeros(self.kept.size, bool)
        if self.geometry.name == "keypoints" and self.kept.size:
            unlabelled = np.array([count == 0 for count in self._values("num_keypoints")])
        return Truth(
            images=self.images,
            classes=classes,
            image=self.image,
            label=self.label,
            box=box,
            area=area,
            shapes=shapes,
            crowd=self.columns.crowd[self.kept],
            difficult=unlabelled,
            ids=None if self.columns.ids is None else self.columns.ids[self.kept],
        )

    def as_predictions(self) -> Predictions:
        box, area, shapes = self._extents()
        score = self.columns.score[self.kept]
        self._check_finite("score", score)
        return Predictions(image=self.image, label=self.label, score=score, box=box, area=area, shapes=shapes)

    def keep(self, wanted: Flags) -> None:
        self.kept, self.image, self.label = self.kept[wanted], self.image[wanted], self.label[wanted]

    def has_id_zero(self) -> Flags:
        if self.unparsed or listed_of(self.dataset):  # loadRes numbers results from 1
            return np.zeros(self.kept.size, bool)
        return np.array([given == 0 for given in self._values("id")], bool)

    @functools.cached_property
    def _records(self) -> list[dict[str, Any]]:
        return records_of(self.dataset, self.params)

    def _values(self, key: str) -> list[Any]:
        """Each kept row's value under `key`, or None."""
        values = self.unparsed.values(key) if self.unparsed else [record.get(key) for record in self._records]
        return [values[row] for row in self.kept.tolist()]

    def _extents(self) -> tuple[Floats, Floats, Shapes | None]:
        """Boxes, areas and shapes, with the first two filled in as pycocotools would."""
        box = self.columns.box.take(self.kept, axis=0)
        area = self.columns.area[self.kept] if self.columns.area.size else None
        shapes = None
        if not self.geometry.is_plain_box and self.kept.size:
            shapes, around = self._shapes(box)
            may_lack_boxes = self.scored or self.geometry.name == "segm"
            if may_lack_boxes and np.isnan(box).all():
                box = around
                if area is None:
                    area = self.geometry.areas(shapes)
        if area is None:
            area = box_areas(box)
        self._check_finite("bbox", box)
        self._check_finite("area", area)
        return box, area, shapes

    def _shapes(self, box: Floats) -> tuple[Shapes, Floats]:
        """The shapes, and the box around each."""
        from detecteval.data.masks import Masks

        given = self._values(self.geometry.record_key)
        is_results_file = not self.columns.area.size
        if self.geometry.name == "segm" and is_results_file:
            given = [_rectangle(*box[row]) if shape is None else shape for row, shape in enumerate(given)]
        gathered, around, faults = self.geometry.gather(given, len(given), scored=self.scored)
        if faults:
            first = min(faults)
            raise InputError(f"{self._place(first)}: {faults[first]}")
        sizes = gathered.image_sizes(self.image, self.images.sizes)
        shapes = gathered.finished(sizes[self.image], self._place, fractions=False)
        if isinstance(shapes, Masks):
            around = shapes.box  # that of the pixels, where there were polygons
        return shapes, around

    def _place(self, row: int) -> str:
        origin = "The results" if self.scored else "The truth"
        return f"{origin}, image {self.images.ids[self.image[row]]!r}"

    def _check_finite(self, name: str, column: Floats) -> None:
        if not np.isfinite(column).all():
            row = np.argwhere(~np.isfinite(column))[0, 0]
            raise InputError(f"{self._place(row)}: {name} is missing or not finite. Mend it.")


def _usable_scan(dataset: Any, iou_type: str, *, scored: bool) -> Unparsed | None:
    """The dataset's scanned file, where that says all that its objects would."""
    unparsed = unparsed_of(dataset)
    if unparsed is None or unparsed.scored != scored or has_own_lookup(dataset):
        return None
    unboxed = np.isnan(unparsed.columns.box[:, 0])
    if not unboxed.any():
        return unparsed
    # Without boxes, pycocotools measures a result by its mask if it has one, whatever is evaluated.
    measured_by = "segm" if b'"segmentation"' in unparsed.text else "keypoints"
    return unparsed if unboxed.all() and iou_type == measured_by else None


def _columns_of(records: list[dict[str, Any]], *, scored: bool) -> AnnotationColumns:
    image_ids, image = _coded(records, "image_id")
    class_ids, label = _coded(records, "category_id")
    given_boxes = [record.get("bbox", ()) for record in records]
    boxes = [box if len(box) else _NO_BOX for box in given_boxes]
    if any(len(box) != 4 for box in boxes):
        raise InputError("A bbox does not hold four numbers. Give [x, y, width, height].")
    scores = [record.get("score") for record in records] if scored else []
    return AnnotationColumns(
        image_ids=image_ids,
        class_ids=class_ids,
        image=image,
        label=label,
        box=np.array(boxes, float).reshape(-1, 4),
        score=np.array(scores, float),
        area=np.array([record.get("area") for record in records], float),
        crowd=np.array([bool(record.get("iscrowd")) for record in records], bool),
        ids=ids_of_records([] if scored else records),
    )


def _coded(records: list[dict[str, Any]], key: str) -> tuple[list[Any], Indices]:
    """The distinct values under `key`, and each record's position among them."""
    code_of: dict[Any, int] = {}
    codes = [code_of.setdefault(record[key], len(code_of)) for record in records]
    return list(code_of), np.array(codes, np.int32)


def _evaluated_rows(columns: AnnotationColumns, images: Images, params: Any) -> tuple[Integers, Indices, Indices]:
    """The rows on the evaluated images and classes, with the position of their image and of their class."""
    image = _positions(columns.image_ids, images.ids)[columns.image]
    label = _positions(columns.class_ids, params.catIds)[columns.label]
    kept = np.flatnonzero((image != _UNWANTED) & (label != _UNWANTED))
    if not params.useCats:
        kept = kept[np.argsort(label[kept], kind="stable")]  # pooled class by class, which decides ties
        label = np.zeros_like(label)
    return kept, image[kept], label[kept]


def _positions(used: list[Any], wanted: Sequence[Any]) -> Indices:
    position = {identifier: index for index, identifier in enumerate(plain_ids(wanted))}
    return np.array([position.get(identifier, _UNWANTED) for identifier in used], np.int32)


def _rectangle(left: float, top: float, width: float, height: float) -> list[list[float]]:
    """The mask of a result that has only a box."""
    right = left + width
    bottom = top + height
    return [[left, top, left, bottom, right, bottom, right, top]]

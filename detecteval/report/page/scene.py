"""The sampled images with their objects and predictions, as the columns of `Scene` in `script/types.d.ts`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.analysis.errors import NO_OBJECT
from detecteval.analysis.evidence import Evidence, Predicted, Shaped
from detecteval.data.arrays import Array, Floats, Indices, Integers, stable_order, starts_of
from detecteval.data.problems import printable
from detecteval.detection.closeness import Closeness
from detecteval.kernels.loops import HIT
from detecteval.report.page.dials import Dial
from detecteval.report.page.packing import Noisy, single_precision
from detecteval.report.page.sample import Sample
from detecteval.report.page.shapes import drawn_columns, origins_of

Part = dict[str, Any]
ABSENT = -1
_MOST_LINES = 600_000  # of all outlines together
_MOST_OUTLINES = 20_000
MOST_REGIONS = 50_000


class Scene:
    """Images are numbered the worst first, and each one's objects and predictions lie together."""

    def __init__(self, evidence: Evidence, sample: Sample, closeness: Closeness) -> None:
        self._evidence = evidence
        self._sample = sample
        self._closeness = closeness
        self._origins = origins_of(evidence)
        self.image_place = _places(sample.images, len(evidence.images))
        objects = evidence.objects
        self._objects = self._by_image(np.flatnonzero(self.image_place[objects.image] != ABSENT), objects.image)
        self.object_place = _places(self._objects, objects.image.size)
        self._rows = {name: self._by_image(rows, evidence.models[name].image) for name, rows in sample.rows.items()}

    def _by_image(self, rows: Integers, image: Indices) -> Integers:
        return rows[stable_order(self.image_place[image[rows]])]

    def _starts(self, image: Indices) -> Integers:
        return starts_of(self.image_place[image], self._sample.images.size)

    def row_place(self) -> Indices:
        """Where each prediction of the first model is in the page."""
        name, rows = next(iter(self._rows.items()))
        return _places(rows, self._evidence.models[name].score.size)

    def columns(self, dials: Mapping[str, Dial], strata: Sequence[str]) -> Part:
        """`strata` names the columns of the objects' strata."""
        evidence = self._evidence
        objects = self._object_columns(strata)
        models = [self._model_columns(name, dials) for name in self._rows]
        outlined = self._add_outlines(evidence.shaped, objects, models[0]) if evidence.shaped else None
        return {
            "images": self._image_columns(),
            "objects": objects,
            "models": models,
            "regions": self._region_columns(),
            "inPixels": evidence.objects.in_pixels,
            "confusable": self._confusable(),
            "floor": self._sample.floor,
            "outlined": outlined,
        }

    def _image_columns(self) -> Part:
        images = self._evidence.images
        kept = self._sample.images.tolist()
        attributes = self._evidence.attributes
        return {
            "name": _distinct(printable(images.title(image)) for image in kept),
            "size": images.sizes[kept].astype(float),
            "cluster": images.clusters()[0][kept],
            "slices": [_coded(name, [values[image] for image in kept]) for name, values in attributes.items()],
        }

    def _object_columns(self, strata: Sequence[str]) -> Part:
        objects = self._evidence.objects.take(self._objects)
        values = [] if objects.strata is None else objects.strata.T.tolist()
        return {
            "starts": self._starts(objects.image),
            "label": objects.label,
            "counted": objects.counted,
            "kind": objects.kind,
            "isGroup": objects.is_group,
            **drawn_columns(objects.image, objects.box, objects.sketch, self._origins),
            "strata": [_coded(name, column) for name, column in zip(strata, values, strict=False)],
        }

    def _region_columns(self) -> Part | None:
        """Those of as many of the worst images as there is room for."""
        regions = self._evidence.objects.regions
        if regions is None:
            return None
        kept = self._by_image(np.flatnonzero(self.image_place[regions.image] != ABSENT), regions.image)
        starts = self._starts(regions.image[kept])
        images = int(starts.searchsorted(MOST_REGIONS, "right")) - 1
        kept = kept[: starts[images]]
        sketch = regions.sketch and regions.sketch.take(kept)
        return {
            "images": images,
            "starts": starts.clip(max=kept.size),
            **drawn_columns(regions.image[kept], regions.box[kept], sketch, self._origins),
        }

    def _model_columns(self, name: str, dials: Mapping[str, Dial]) -> Part:
        predicted = self._evidence.models[name].take(self._rows[name])
        covered = self._sample.covered.get(name)
        return {
            "name": printable(name),
            "covers": None if covered is None else covered[self._sample.images],
            "starts": self._starts(predicted.image),
            "label": predicted.label,
            "score": Noisy(predicted.score),
            "level": self._levels(predicted, dials) if dials else predicted.called,
            "verdict": predicted.verdict,
            "kind": predicted.kind,
            # NO_OBJECT, being -1, picks the last
            "target": np.append(self.object_place, np.int64(ABSENT))[predicted.target],
            "closeness": self._closenesses(predicted.iou),
            "unitState": predicted.unit_state,
            **drawn_columns(predicted.image, predicted.boxes, predicted.sketch, self._origins),
        }

    def _closenesses(self, similarity: Floats) -> Array:
        if self._closeness.is_distance:
            return single_precision(np.nan_to_num(self._closeness.shown(similarity), nan=ABSENT))
        return np.nan_to_num(similarity * 100, nan=ABSENT).astype(np.int8)

    def _levels(self, predicted: Predicted, dials: Mapping[str, Dial]) -> Array:
        """A level stands in for the score, so that the page calls just the predictions that the dials count."""
        levels = np.zeros(predicted.score.size, np.int8)  # there are just over 100 stops
        classes = self._evidence.classes
        of_classes = np.split(stable_order(predicted.label), starts_of(predicted.label, len(classes))[1:-1])
        for name, rows in zip(classes, of_classes, strict=False):
            if rows.size:
                levels[rows] = dials[name].levels(predicted.score[rows])
        return levels

    def _confusable(self) -> Part:
        pairs = self._evidence.confusable
        if pairs is None:
            return {"row": np.empty(0, int), "object": np.empty(0, int)}
        pairs = pairs.where(self.object_place[pairs.object] != ABSENT)
        return {"row": self.row_place()[pairs.row], "object": self.object_place[pairs.object]}

    def _add_outlines(self, shaped: Shaped, objects: Part, model: Part) -> int:
        """For as many of the worst images as there is room for. Returns their number."""
        name, rows = next(iter(self._rows.items()))
        predicted = self._evidence.models[name]
        is_telling = predicted.called[rows] | (predicted.verdict[rows] == HIT) | (predicted.target[rows] != NO_OBJECT)
        of_objects = _Outlines(shaped.of_object, self._objects)
        of_predictions = _Outlines(shaped.of_prediction, predicted.source[rows])
        images = 0
        for images in range(1, self._sample.images.size + 1):
            of_objects.add(np.arange(*objects["starts"][images - 1 : images + 1]))
            own = np.arange(*model["starts"][images - 1 : images + 1])
            of_predictions.add(own if rows.size <= _MOST_OUTLINES // 2 else own[is_telling[own]])
            lines = of_objects.lines + of_predictions.lines
            if lines > _MOST_LINES or len(of_objects) + len(of_predictions) > _MOST_OUTLINES:
                break
        objects["outlines"] = of_objects.columns()
        model["outlines"] = of_predictions.columns()
        return images


class _Outlines:
    """Gathers the outlines of some of one side's rows, in their order."""

    def __init__(self, outline: Callable[[int], Floats], sources: Array) -> None:
        self._outline = outline
        self._sources = sources
        self._gathered: list[Floats] = []
        self._lengths = np.zeros(sources.size, np.int64)
        self.lines = 0

    def __len__(self) -> int:
        return len(self._gathered)

    def add(self, rows: Integers) -> None:
        for row in rows.tolist():
            lines = self._outline(int(self._sources[row]))
            self._gathered.append(lines)
            self._lengths[row] = len(lines)
            self.lines += len(lines)

    def columns(self) -> Part:
        lines = np.concatenate([np.empty((0, 2, 2)), *self._gathered])
        return {"starts": np.r_[0, self._lengths.cumsum()], "lines": single_precision(lines)}


def _places(kept: Integers, count: int) -> Indices:
    """For each of `count` things, its place among the kept ones."""
    places = np.full(count, ABSENT, np.int32)
    places[kept] = np.arange(kept.size)
    return places


def _distinct(names: Iterable[str]) -> list[str]:
    """An image's name is its address, so namesakes get a number."""
    distinct: dict[str, None] = {}
    namesakes: Counter[str] = Counter()
    for name in names:
        numbered = name
        while numbered in distinct:
            namesakes[name] += 1
            numbered = f"{name} ({namesakes[name] + 1})"
        distinct[numbered] = None
    return list(distinct)


def _coded(attribute: str, values: Sequence[str]) -> Part:
    distinct, codes = np.unique(np.array(values, str), return_inverse=True)
    return {"attribute": printable(attribute), "values": list(map(printable, distinct.tolist())), "code": codes}

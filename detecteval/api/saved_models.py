"""A result, saved or in memory, as one model's predictions. Its boxes are matched anew, under the present options."""

import dataclasses
import os
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.matched import Matched
from detecteval.api.job import Job
from detecteval.api.load import load
from detecteval.api.results import Result
from detecteval.data.arrays import Floats, Indices, take_rows
from detecteval.data.columns import Predictions, Truth
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.data.warning_codes import scope_of
from detecteval.formats.join.classes import class_names
from detecteval.formats.loader import Loader
from detecteval.formats.source.image_index import ABSENT, ImageIndex

_TOLERANCE = 1e-5  # a training loop holds the same truth in 32 bits


class SavedModel(NamedTuple):
    origin: str
    truth: Truth
    predictions: Predictions
    warnings: list[CodedWarning]

    @classmethod
    def of(cls, given: Any, name: str, job: Job) -> "SavedModel":
        result = given if isinstance(given, Result) else load(given)
        origin = name if isinstance(given, Result) else os.fspath(given)
        curves = result._curves
        if not isinstance(curves, DetectionCurves):
            raise InputError(f"{origin}: this result holds no one detector's predictions. Save that of evaluate.")
        if curves.matched.scene is None:
            raise InputError(f"{origin}: this result did not keep its boxes. Make it with {spell('keep_boxes', True)}.")
        own = curves.matches.protocol
        if own.geometry != job.protocol.geometry:
            raise InputError(f"{origin}: this result holds other shapes. Give {spell('iou_type', own.geometry)}.")
        if own.unscored and not job.protocol.unscored:
            raise InputError(f"{origin}: this result was made without scores. Give {spell('unscored', True)}.")
        # A fix would be for reading the predictions, which is over.
        warnings = [own._replace(fix=()) for own in curves.matched.warnings if scope_of(own) != "truth"]
        return cls(origin, *curves.matched.scene, warnings)

    @property
    def images(self) -> list[Key]:
        return _keys_of(self.truth)

    def matched(self, job: Job) -> Matched:
        joined = job.loader.join(None)
        truth = joined.truth
        image = self._places_of_images(truth, job.loader)
        label = self._places_of_classes(truth, job.loader)
        self._refuse_other_objects(truth, image, label, job.loader)
        own = self.predictions
        rows = np.flatnonzero((image[own.image] != ABSENT) & (label[own.label] != ABSENT))
        kept = take_rows(own, rows, "score", "box", "area", "shapes")
        predictions = dataclasses.replace(own, image=image[own.image[rows]], label=label[own.label[rows]], **kept)
        return job.match(joined._replace(predictions=predictions, warnings=[*joined.warnings, *self.warnings]))

    def _other_truth(self, cause: str) -> InputError:
        return InputError(
            f"{self.origin}: this result was made on another truth: {cause}. Give the truth, and the choice of images "
            "and classes, that it was made with; or evaluate its model again."
        )

    def _places_of_images(self, truth: Truth, loader: Loader) -> Indices:
        """Of each saved image among those that are evaluated now, or ABSENT."""
        own = self.images
        keys = _keys_of(truth)
        places, _ = ImageIndex(keys, loader.truth.origin).find(own, self.origin, own_ids=True)
        spare = [str(key) for key, place in zip(own, places, strict=True) if place == ABSENT]
        if spare and loader.only_images is None:
            raise self._other_truth(f"it has {counted(len(spare), 'image')} more ({examples(spare)})")
        # A truth that cannot list its images may have gained empty ones from other predictions.
        needed = range(len(keys)) if loader.truth.lists_images else np.unique(truth.image).tolist()
        if lacking := [str(keys[place]) for place in sorted(set(needed) - set(places))]:
            raise self._other_truth(f"it lacks {counted(len(lacking), 'image')} ({examples(lacking)})")
        return np.array(places, np.int32)

    def _places_of_classes(self, truth: Truth, loader: Loader) -> Indices:
        """Likewise. The saved classes may be those that are merged now."""
        source = loader.truth
        names, _ = class_names(source.classes, source.origin, source.label)
        merged = dict(zip(names, loader.merged_names() or names, strict=True))
        is_merged_already = not set(self.truth.classes) <= set(names)
        label_of = {name: label for label, name in enumerate(truth.classes)}
        own = self.truth.classes if is_merged_already else [merged[name] for name in self.truth.classes]
        return np.array([label_of.get(name, ABSENT) for name in own], np.int32)

    def _refuse_other_objects(self, truth: Truth, image: Indices, label: Indices, loader: Loader) -> None:
        own = self.truth
        own_image, own_label = image[own.image], label[own.label]
        strays = sorted(
            {own.classes[each] for each in own.label[(own_image != ABSENT) & (own_label == ABSENT)].tolist()}
        )
        if strays and loader.reading.options["only_classes"] is None:
            raise self._other_truth(f"it has objects of {examples(strays)}")
        rows = np.flatnonzero((own_image != ABSENT) & (own_label != ABSENT))
        saved = _sums_by_image(own_image[rows], _traits(own, own_label)[rows], len(truth.images))
        present = _sums_by_image(truth.image, _traits(truth, truth.label), len(truth.images))
        differs = ~np.isclose(saved, present, rtol=_TOLERANCE, atol=_TOLERANCE).all(axis=1)
        if differing := list(map(truth.images.title, np.flatnonzero(differs).tolist())):
            raise self._other_truth(f"the objects differ in {counted(len(differing), 'image')} ({examples(differing)})")


def _keys_of(truth: Truth) -> list[Key]:
    return list(map(Key, truth.images.ids, truth.images.names))


def _traits(truth: Truth, label: Indices) -> Floats:
    """Numbers per object whose sums, in any order, change with its box, its class or its flags."""
    own = np.column_stack([np.ones(label.size), np.abs(truth.box), truth.crowd, truth.difficult])
    by_class = np.sqrt(label + 2.0)[:, None]
    return np.hstack([own, own**2, own * by_class])


def _sums_by_image(image: Indices, traits: Floats, images: int) -> Floats:
    return np.column_stack([np.bincount(image, column, images) for column in traits.T])

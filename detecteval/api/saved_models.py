"""A result, saved or in memory, as one model's predictions. Its boxes are matched anew, under the present options."""

import dataclasses
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.matched import Matched
from detecteval.analysis.schema import Settings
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
from detecteval.formats.join.link import Joined
from detecteval.formats.loader import Loader
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.merging import ALL
from detecteval.geometry.stored import marks_of

_TOLERANCE = 1e-5  # a training loop holds the same truth in 32 bits


class SavedModel(NamedTuple):
    origin: str
    truth: Truth
    predictions: Predictions
    warnings: list[CodedWarning]
    settings: Settings  # how its input was read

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
        return cls(origin, *curves.matched.scene, warnings, curves.matched.settings)

    @property
    def images(self) -> list[Key]:
        return _keys_of(self.truth)

    def matched(self, job: Job) -> Matched:
        joined = self._truth_at_its_sizes(job.loader)
        truth = joined.truth
        image = self._places_of_images(truth, job.loader)
        self._refuse_fractions(truth, image, job)
        label = self._places_of_classes(joined, job.loader)
        self._refuse_other_objects(joined, image, label, job.loader)
        own = self.predictions
        rows = np.flatnonzero((image[own.image] != ABSENT) & (label[own.label] != ABSENT))
        kept = take_rows(own, rows, "score", "box", "area", "shapes")
        predictions = dataclasses.replace(own, image=image[own.image[rows]], label=label[own.label[rows]], **kept)
        return job.match(joined._replace(predictions=predictions, warnings=[*joined.warnings, *self.warnings]))

    def _truth_at_its_sizes(self, loader: Loader) -> Joined:
        """Sizes that are unknown now may have come with the predictions, or from image files that are not here."""
        joined = loader.join(None)
        images = joined.truth.images
        if not np.isnan(images.sizes).any() or np.isnan(self.truth.images.sizes).all():
            return joined
        source = loader.truth
        index = ImageIndex(source.images, source.origin)
        sizes = source.known_sizes().copy()
        for known in (joined.truth, self.truth):
            places = np.array(index.find(_keys_of(known), self.origin, own_ids=True)[0], np.int32)
            fills = (places != ABSENT) & np.isnan(sizes[places, 0])
            sizes[places[fills]] = known.images.sizes[fills]
        return loader._replace(truth=dataclasses.replace(source, sizes=sizes)).join(None)

    def _refuse_fractions(self, truth: Truth, image: Indices, job: Job) -> None:
        if self.truth.in_pixels:
            return
        unsized = image[np.isnan(self.truth.images.sizes[:, 0]) & (image != ABSENT)]
        if job.protocol.needs_pixels:
            cause = "this protocol needs pixels"
        elif not np.isnan(truth.images.sizes[unsized]).all():
            cause = "the truth is in pixels now"
        else:
            return
        raise InputError(
            f"{self.origin}: this result was made without the images' sizes, so its boxes are fractions, and {cause}. "
            f"Evaluate its model again with the images at hand, or with {spell('images', placeholder='DIR')}."
        )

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
        needs_all = loader.truth.lists_images or "only_images" in self.settings
        needed = range(len(keys)) if needs_all else np.unique(truth.image).tolist()
        if lacking := [str(keys[place]) for place in sorted(set(needed) - set(places))]:
            raise self._other_truth(f"it lacks {counted(len(lacking), 'image')} ({examples(lacking)})")
        return np.array(places, np.int32)

    def _places_of_classes(self, joined: Joined, loader: Loader) -> Indices:
        """Likewise. The saved classes may be those that are merged now."""
        source = loader.truth
        names, _ = class_names(source.classes, source.origin, source.label)
        chosen = joined.settings.get("only_classes", names)
        self._refuse_classes_left_out(chosen)
        label_of = {name: label for label, name in enumerate(joined.truth.classes)}
        merged = dict(zip(names, loader.merged_names() or names, strict=True))
        places = {name: label_of[merged[name]] for name in chosen}
        if "merge_classes" in self.settings:
            is_one_class = joined.settings.get("merge_classes") == ALL and len(chosen) == len(names)
            places |= dict.fromkeys(self.truth.classes, 0) if is_one_class else label_of
        return np.array([places.get(name, ABSENT) for name in self.truth.classes], np.int32)

    def _refuse_classes_left_out(self, chosen: Sequence[str]) -> None:
        """Even a class without objects had predictions, which are gone."""
        if "only_classes" not in self.settings:
            return
        held = {*self.settings["only_classes"], *self.truth.classes}
        if lacking := [name for name in chosen if name not in held]:
            raise InputError(
                f"{self.origin}: this result was made with {spell('only_classes')}, and lacks {examples(lacking)}. "
                "Choose among its classes, or evaluate its model again."
            )

    def _refuse_other_objects(self, joined: Joined, image: Indices, label: Indices, loader: Loader) -> None:
        own, truth = self.truth, joined.truth
        geometry = loader.reading.geometry
        merging = self.settings.get("merge_classes")
        note = (
            ""
            if merging in (None, joined.settings.get("merge_classes"))
            else f", under another {spell('merge_classes')}"
        )
        own_image, own_label = image[own.image], label[own.label]
        strays = sorted(
            {own.classes[each] for each in own.label[(own_image != ABSENT) & (own_label == ABSENT)].tolist()}
        )
        if strays and loader.reading.options["only_classes"] is None:
            raise self._other_truth(f"it has objects of {examples(strays)}{note}")
        rows = np.flatnonzero((own_image != ABSENT) & (own_label != ABSENT))
        saved = _sums_by_image(own_image[rows], _traits(own, own_label, geometry)[rows], len(truth.images))
        present = _sums_by_image(truth.image, _traits(truth, truth.label, geometry), len(truth.images))
        differs = ~np.isclose(saved, present, rtol=_TOLERANCE, atol=_TOLERANCE).all(axis=1)
        if differing := list(map(truth.images.title, np.flatnonzero(differs).tolist())):
            where = f"{counted(len(differing), 'image')} ({examples(differing)})"
            raise self._other_truth(f"the objects differ in {where}{note}")


def _keys_of(truth: Truth) -> list[Key]:
    return list(map(Key, truth.images.ids, truth.images.names))


def _traits(truth: Truth, label: Indices, geometry: str) -> Floats:
    """Numbers per object whose sums, in any order, change with its box, its shape, its class or its flags."""
    box = np.abs(truth.box)
    shape = marks_of(geometry, truth.shapes, label.size)
    own = np.column_stack([np.ones(label.size), box, box.sum(axis=1), shape, truth.crowd, truth.difficult])
    by_class = np.sqrt(label + 2.0)[:, None]
    return np.hstack([own, own**2, own * by_class])


def _sums_by_image(image: Indices, traits: Floats, images: int) -> Floats:
    return np.column_stack([np.bincount(image, column, images) for column in traits.T])

"""A result, saved or in memory, as one model's predictions. Its boxes are matched anew, under the present options."""

import dataclasses
import os
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.detection_curves import DetectionCurves
from detecteval.analysis.matched import Matched
from detecteval.analysis.schema import Settings
from detecteval.api.job import Job
from detecteval.api.load import load
from detecteval.api.results import Result
from detecteval.api.saved_truth import SavedTruth, image_keys
from detecteval.data.arrays import Indices, take_rows
from detecteval.data.columns import Predictions, Truth
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.data.warning_codes import scope_of
from detecteval.formats.join.link import Joined
from detecteval.formats.loader import Loader
from detecteval.formats.source.image_index import ABSENT, ImageIndex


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
        return image_keys(self.truth)

    def matched(self, job: Job) -> Matched:
        joined = self._truth_at_its_sizes(job.loader)
        truth = joined.truth
        saved = SavedTruth(self.origin, self.truth, self.settings)
        image = saved.places_of_images(truth, job.loader)
        self._refuse_fractions(truth, image, job)
        label = saved.places_of_classes(joined, job.loader)
        saved.refuse_other_objects(joined, image, label, job.loader)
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
            places = np.array(index.find(image_keys(known), self.origin, own_ids=True)[0], np.int32)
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

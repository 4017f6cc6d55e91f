"""Whether a result was made on the truth that is given now, and where its images and classes stand in that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detecteval.analysis.schema import Settings
from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Truth
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.join.classes import class_names
from detecteval.formats.join.link import Joined
from detecteval.formats.loader import Loader
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.merging import ALL
from detecteval.geometry.stored import marks_of

_TOLERANCE = 1e-5  # a training loop holds the same truth in 32 bits


class SavedTruth(NamedTuple):
    origin: str
    truth: Truth
    settings: Settings  # how it was read

    def _other_truth(self, cause: str) -> InputError:
        return InputError(
            f"{self.origin}: this result was made on another truth: {cause}. Give the truth, and the choice of images "
            "and classes, that it was made with; or evaluate its model again."
        )

    def places_of_images(self, truth: Truth, loader: Loader) -> Indices:
        """Of each saved image among those that are evaluated now, or ABSENT."""
        own = image_keys(self.truth)
        keys = image_keys(truth)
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

    def places_of_classes(self, joined: Joined, loader: Loader) -> Indices:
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

    def refuse_other_objects(self, joined: Joined, image: Indices, label: Indices, loader: Loader) -> None:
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


def image_keys(truth: Truth) -> list[Key]:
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

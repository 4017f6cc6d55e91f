"""From what the user gave to joined columns: read, join, look for trouble, narrow."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Flags
from detecteval.data.columns import narrowed
from detecteval.data.problems import CodedWarning
from detecteval.formats.checks.plausibility import plausibility_warnings
from detecteval.formats.join.link import Joined, admit_images, as_columns, in_order, link
from detecteval.formats.read_side import read_predictions, read_truth
from detecteval.formats.source.image_index import ImageIndex
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Loader:
    """Holds the truth, read once, and joins any number of predictions to it."""

    reading: Reading
    truth: Source
    groups: Any = None
    only_images: Any = None

    @classmethod
    def of(cls, given: Any, reading: Reading) -> "Loader":
        truth, groups, only = in_order(read_truth(given, reading)), None, None
        if truth.shapes is not None:
            from detecteval.formats.source.shapes import with_polygons_drawn

            truth = with_polygons_drawn(truth)
        if reading.options["groups"] is not None:
            from detecteval.formats.join.image_attributes import read_groups

            groups = read_groups(reading.options["groups"], reading.options["encoding"])
            truth = admit_images(truth, groups.images, groups.origin)
            doubts = ImageIndex(truth.images, truth.origin).ambiguous_number_warnings(groups.images, groups.origin)
            truth = truth.with_warnings(*groups.warnings, *doubts)
        if reading.options["only_images"] is not None:
            from detecteval.formats.join.subset import image_keys_of

            only = image_keys_of(reading.options["only_images"], reading.options["encoding"])
            truth = admit_images(truth, only, "--only-images")
            truth = truth.with_warnings(
                *ImageIndex(truth.images, truth.origin).ambiguous_number_warnings(only, "--only-images")
            )
        # The options are sent to workers, which need no second copy of these.
        return cls(reading.with_options(groups=None, only_images=None if only is None else ()), truth, groups, only)

    def read(self, predictions: Any, name: str = "the predictions") -> Source:
        """`name` serves in messages where there is no path."""
        return read_predictions(predictions, name, self.truth, self.reading)

    def admitting(self, sources: Iterable[Source]) -> "Loader":
        """With the images that only these predictions have, so that all of them are judged on the same ones."""
        truth = self.truth
        for source in sources if self.only_images is None else ():
            truth = admit_images(truth, source.images, source.origin)
        return dataclasses.replace(self, truth=truth)

    def portable(self) -> "Loader":
        """One that can be sent to another process."""
        reading = self.reading
        paths = {
            name: value.absolute() for name in ("names", "only_classes") if (value := _file(reading.options.get(name)))
        }
        return dataclasses.replace(self, truth=self.truth.portable(), reading=reading.with_options(**paths))  # type: ignore[arg-type]

    def chosen_images(self) -> Flags:
        """Which of the truth's images are evaluated."""
        if self.only_images is None:
            return np.ones(len(self.truth.images), bool)
        from detecteval.formats.join.subset import chosen_images

        return chosen_images(self.truth, self.only_images)

    def warnings_of_outline(self, outline: Source) -> list[CodedWarning]:
        linked = link(self.truth, outline, self.reading)
        return linked.warnings + plausibility_warnings(
            linked, self.chosen_images(), self.reading, with_predictions=True
        )

    def load(self, predictions: Any, name: str = "the predictions") -> Joined:
        source = self.read(predictions, name)
        return self.admitting([source]).join(source)

    def join(self, predictions: Source | None) -> Joined:
        linked = link(self.truth, self.truth.without_rows() if predictions is None else predictions, self.reading)
        joined = as_columns(linked, self.reading.geometry)
        images, classes = self.chosen_images(), self._chosen_classes(joined.truth.classes)
        warnings = joined.warnings + plausibility_warnings(
            linked, images, self.reading, with_predictions=predictions is not None
        )
        truth, found, settings = joined.truth, joined.predictions, self.reading.settings()
        if not images.all() or not classes.all():
            truth, found = narrowed(truth, found, images, classes)
        if self.only_images is not None:
            settings["only_images"] = [truth.images.title(index) for index in range(len(truth.images))]
        if self.reading.options["only_classes"] is not None:
            settings["only_classes"] = list(truth.classes)
        if self.groups is not None:
            from detecteval.formats.join.image_attributes import groups_of

            keys = [key for key, chosen in zip(linked.truth.images, images, strict=True) if chosen]
            grouped = dataclasses.replace(truth.images, groups=groups_of(keys, self.truth.origin, self.groups))
            truth = dataclasses.replace(truth, images=grouped)
        return Joined(truth, found, warnings, joined.formats, settings)

    def _chosen_classes(self, names: tuple[str, ...]) -> Flags:
        if self.reading.options["only_classes"] is None:
            return np.ones(len(names), bool)
        from detecteval.formats.join.subset import chosen_classes

        return chosen_classes(names, self.reading.options["only_classes"], self.reading.options["encoding"])


def _file(option: Any) -> Path | None:
    return Path(option) if isinstance(option, str | os.PathLike) and os.path.isfile(option) else None  # noqa: PTH113

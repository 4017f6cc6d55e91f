"""From what the user gave to joined columns: read, join, look for trouble, narrow."""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.columns import Truth, narrowed
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.checks.fitting.findings import with_findings
from detecteval.formats.checks.fitting.sample import Sample, sample_of
from detecteval.formats.checks.plausibility import plausibility_warnings
from detecteval.formats.join.classes import class_names
from detecteval.formats.join.link import Joined, Linked, admit_images, as_columns, in_order, link, with_all_images
from detecteval.formats.read_side import read_predictions, read_truth
from detecteval.formats.source.image_index import ImageIndex
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.options.inputs import MergingInput, PredictionsInput, TruthInput

if TYPE_CHECKING:
    from detecteval.formats.checks.fitting.shards import ShardSample
    from detecteval.formats.join.image_attributes import ImageTable
    from detecteval.formats.join.image_splits import ImageSplits
    from detecteval.formats.join.verified import Verification

_OF_OTHER_SHAPES = (warning_codes.TURNED_BOXES.name, warning_codes.SOLID_BOXES.name)


class HasImages(Protocol):
    @property
    def images(self) -> Sequence[Key]: ...
    @property
    def origin(self) -> str: ...


class Loader(NamedTuple):
    """Holds the truth, read once, and joins any number of predictions to it."""

    reading: Reading
    truth: Source
    groups: "ImageTable | None" = None
    only_images: list[Key] | None = None
    regions: Source | None = None
    verification: "Verification | None" = None

    @classmethod
    def of(cls, given: TruthInput, reading: Reading, beside: Sequence[PredictionsInput] = ()) -> "Loader":
        """`beside` are the predictions to come, which may complete a truth that is a list of images."""
        options = reading.options
        splits = _splits_of_images(reading)
        truth, only_images = _truth_and_split(given, reading, beside, splits)
        verification = None
        if reading.hierarchical:
            truth, verification = _with_verification(truth, reading)
        truth = in_order(dataclasses.replace(truth, images_as_listed=_as_listed(truth)))
        regions = None
        if options["ignore"] is not None:
            from detecteval.formats.regions import read_regions

            regions = read_regions(options["ignore"], reading, given)
        if truth.shapes is not None:
            from detecteval.formats.source.shapes import with_polygons_drawn

            truth = with_polygons_drawn(truth)
        groups = None
        if options["groups"] is not None:
            from detecteval.formats.join.image_attributes import read_groups

            groups = read_groups(options["groups"], options["encoding"])
            truth = _with_listed_images(truth, groups.images, groups.origin, groups.warnings)
        truth = _with_warnings_of_splits(truth, splits, groups)
        reading = _with_classes_listed(reading)
        if options["only_images"] is not None:
            from detecteval.formats.join.subset import image_keys_of

            only_images = image_keys_of(options["only_images"], truth, options["encoding"])
        if only_images is not None:
            truth = _with_listed_images(truth, only_images, spell("only_images"))
            reading = reading.with_options(only_images=())
        if options["merge_classes"] is not None:
            truth, reading = _with_merging(truth, reading, options["merge_classes"])
        # The options are sent to workers, which need no second copy of these lists.
        reading = reading.with_options(groups=None, merge_classes=None, ignore=None, hierarchy=None, image_labels=None)
        return cls(reading, truth, groups, only_images, regions, verification)

    def read(self, predictions: PredictionsInput, name: str = "the predictions") -> Source:
        """`name` serves in messages where there is no path."""
        return read_predictions(predictions, name, self.truth, self.reading)

    def admitting(self, sources: Iterable[HasImages]) -> "Loader":
        """With the images that only these predictions have, so that all of them are judged on the same ones."""
        if self.only_images is not None:
            return self
        truth = self.truth
        for source in sources:
            truth = admit_images(truth, source.images, source.origin)
        return self._replace(truth=truth)

    def portable(self) -> "Loader":
        """One that can be sent to another process, which may have another working directory."""
        options = self.reading.options
        reading = self.reading.with_options(
            names=_absolute_if_file(options["names"]), only_classes=_absolute_if_file(options["only_classes"])
        )
        return self._replace(
            truth=self.truth.portable(), reading=reading, regions=self.regions and self.regions.portable()
        )

    def chosen_images(self) -> Flags:
        """Which of the truth's images are evaluated."""
        if self.only_images is None:
            return np.ones(len(self.truth.images), bool)
        from detecteval.formats.join.subset import chosen_images

        return chosen_images(self.truth, self.only_images)

    def warnings_of_outline(self, outline: Source) -> list[CodedWarning]:
        linked = link(self.truth, outline, self.reading)
        return linked.warnings + plausibility_warnings(
            linked, *self._chosen(linked), self.reading, with_predictions=True
        )

    def with_findings_of_shards(
        self, warnings: list[CodedWarning], outline: Source, shards: Sequence["ShardSample"]
    ) -> list[CodedWarning]:
        from detecteval.formats.checks.fitting.shards import pooled

        linked = link(self.truth, outline, self.reading)
        return with_findings(warnings, pooled(self._sample(linked), shards, self.chosen_images()))

    def load(self, predictions: PredictionsInput, name: str = "the predictions") -> Joined:
        source = self.read(predictions, name)
        return self.admitting([source]).join(source)

    def join(self, source: Source | None) -> Joined:
        """Without a `source` of predictions, the truth alone."""
        linked = link(self.truth, self.truth.without_rows() if source is None else source, self.reading)
        joined = self._joined(linked, with_predictions=source is not None)
        if source is None:
            return joined
        return joined._replace(warnings=with_findings(joined.warnings, self._sample(linked)))

    def join_shard(self, source: Source, shards: int) -> tuple[Joined, "ShardSample"]:
        """One of so many `shards`. Mistakes are fitted later, to the samples of all."""
        from detecteval.formats.checks.fitting.shards import ShardSample

        linked = link(self.truth, source, self.reading)
        held = np.bincount(linked.image, minlength=len(linked.truth.images)) > 0
        return self._joined(linked, with_predictions=True), ShardSample.of(self._sample(linked, shards), held)

    def _sample(self, linked: Linked, shards: int = 1) -> Sample:
        images, classes = self._chosen(linked)
        can_be_fitted = linked.truth.lies_in_pixels and linked.predictions.lies_in_pixels
        sample = sample_of(linked, images & can_be_fitted, classes, self.reading.options, shards=shards)
        if self.verification is not None:
            sample = sample._replace(ancestors=self.verification.inner_classes())
        if self.reading.merging is None:
            return sample
        _, merged_label = np.unique(self.merged_names(), return_inverse=True)
        return sample._replace(merged_label=merged_label.astype(np.int32))

    def merged_names(self) -> list[str]:
        """What each class of the truth becomes. Empty unless classes are merged."""
        if self.reading.merging is None:
            return []
        from detecteval.formats.join.merged import merged_names

        return merged_names(self.truth, self.reading.merging)

    def _chosen(self, linked: Linked) -> tuple[Flags, Flags]:
        """Which images, and which classes, are evaluated."""
        truth = linked.truth
        options = self.reading.options
        if options["only_classes"] is None:
            return self.chosen_images(), np.ones(len(truth.classes), bool)
        from detecteval.formats.join.subset import chosen_classes

        names, _ = class_names(truth.classes, truth.origin, truth.label)
        return self.chosen_images(), chosen_classes(
            names, options["only_classes"], options["encoding"], self.merged_names()
        )

    def _joined(self, linked: Linked, *, with_predictions: bool) -> Joined:
        joined = as_columns(linked, self.reading.geometry, self.reading.reach)
        images, classes = self._chosen(linked)
        implausible = plausibility_warnings(linked, images, classes, self.reading, with_predictions=with_predictions)
        truth, predictions = joined.truth, joined.predictions
        warnings = joined.warnings + implausible
        if self.reading.strata:
            from detecteval.formats.join.strata import strata_of

            strata, of_strata = strata_of(linked.truth, truth, self.reading.strata)
            truth = dataclasses.replace(truth, strata=strata)
            warnings += of_strata
        if any(warning.code in _OF_OTHER_SHAPES for warning in warnings):
            from detecteval.formats.checks.shape_advice import with_shape_advice

            warnings = with_shape_advice(warnings, [linked.truth, linked.predictions], self.reading)
        truth, of_regions = self._with_regions(self._with_checked(truth, linked.truth), linked.truth)
        warnings += of_regions
        if not images.all() or not classes.all():
            truth, predictions = narrowed(truth, predictions, images, classes)
        truth = self._with_groups(truth, linked, images)
        settings = self._settings(truth)
        if self.reading.merging is not None:
            from detecteval.formats.join.merged import relabelled

            truth, predictions = relabelled(truth, predictions, list(itertools.compress(self.merged_names(), classes)))
        return Joined(truth, predictions, warnings, joined.formats, settings)

    def _with_checked(self, truth: Truth, source: Source) -> Truth:
        if self.verification is None:
            return truth
        name_of = dict(zip(map(str, source.classes), truth.classes, strict=True))
        checked = self.verification.checked(source.images, source.origin, name_of)
        return dataclasses.replace(truth, images=dataclasses.replace(truth.images, checked=checked))

    def _with_regions(self, truth: Truth, source: Source) -> tuple[Truth, list[CodedWarning]]:
        if self.regions is None:
            return truth, []
        from detecteval.formats.regions import warnings_of_regions, with_regions

        reading = self.reading
        truth = with_regions(truth, self.regions, source.images, source.origin, reading.geometry, reading.reach)
        return truth, warnings_of_regions(self.regions, source.images, source.origin)

    def _with_groups(self, truth: Truth, linked: Linked, chosen: Flags) -> Truth:
        if self.groups is None:
            return truth
        from detecteval.formats.join.image_attributes import groups_of

        keys = list(itertools.compress(linked.truth.images, chosen))
        images = dataclasses.replace(truth.images, groups=groups_of(keys, self.truth.origin, self.groups))
        return dataclasses.replace(truth, images=images)

    def _settings(self, evaluated: Truth) -> dict[str, Any]:
        settings = self.reading.settings()
        if self.only_images is not None:
            settings["only_images"] = evaluated.images.titles()
        if self.reading.options["only_classes"] is not None:
            settings["only_classes"] = list(evaluated.classes)
        if self.regions is not None:
            settings["ignore"] = True
        return settings | (self.verification.settings() if self.verification else {})


def _splits_of_images(reading: Reading) -> "ImageSplits | None":
    images = reading.options["images"]
    if not isinstance(images, str | os.PathLike) or not Path(images).is_file():
        return None
    from detecteval.formats.join.image_splits import ImageSplits

    return ImageSplits.read(Path(images), reading)


def _truth_and_split(
    given: TruthInput, reading: Reading, beside: Sequence[PredictionsInput], splits: "ImageSplits | None"
) -> tuple[Source, list[Key] | None]:
    """Where the table of images says the splits, the truth is read whole, and the split's images come with it."""
    if splits is None or splits.chosen is None:
        return read_truth(given, reading, beside=beside), None
    truth = read_truth(given, reading.with_options(split=None, only_images=()), beside=beside)
    return truth, splits.images_of(splits.chosen, truth)


def _with_warnings_of_splits(truth: Source, splits: "ImageSplits | None", groups: "ImageTable | None") -> Source:
    return truth if splits is None else truth.with_warnings(*splits.warnings, *splits.overlap_warnings(truth, groups))


def _with_classes_listed(reading: Reading) -> Reading:
    """An iterator can be read only once."""
    given = reading.options["only_classes"]
    return (
        reading if isinstance(given, str | os.PathLike | int | None) else reading.with_options(only_classes=list(given))
    )


def _as_listed(truth: Source) -> Sequence[Key]:
    """The order that its reader noted, unless images were added or dropped since."""
    noted = truth.images_as_listed
    return noted if noted and set(noted) == set(truth.images) else truth.images


def _with_verification(truth: Source, reading: Reading) -> tuple[Source, "Verification"]:
    from detecteval.formats.join.verified import Verification, with_hierarchy

    verification = Verification.of(reading.options)
    labels = verification.labels
    truth = with_all_images(truth, labels.images if labels else [], labels.origin if labels else "")
    return with_hierarchy(truth, verification), verification


def _with_merging(truth: Source, reading: Reading, given: MergingInput) -> tuple[Source, Reading]:
    from detecteval.formats.join.merged import merging_warnings
    from detecteval.formats.source.merging import read_merging

    if reading.federated:
        raise InputError(
            f"{spell('protocol', reading.protocol)} knows for each class which images were checked, but not for "
            f"merged ones. Leave out {spell('merge_classes')}."
        )
    merging = read_merging(given, truth.classes, truth.parents, truth.origin, reading.options["encoding"])
    return truth.with_warnings(*merging_warnings(merging, truth.classes)), reading._replace(merging=merging)


def _with_listed_images(truth: Source, keys: list[Key], origin: str, warnings: Iterable[CodedWarning] = ()) -> Source:
    """A list of images may hold empty ones that the truth cannot list."""
    truth = admit_images(truth, keys, origin)
    ambiguous = ImageIndex(truth.images, truth.origin).ambiguous_number_warnings(keys, origin)
    return truth.with_warnings(*warnings, *ambiguous)


def _absolute_if_file(option: Any) -> Any:
    is_file = isinstance(option, str | os.PathLike) and os.path.isfile(option)  # noqa: PTH113  (it may be a long list)
    return Path(option).absolute() if is_file else option

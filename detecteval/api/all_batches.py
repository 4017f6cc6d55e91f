"""Joining what an `Evaluator` has kept of its batches into one model's matches, with the warnings about the whole."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.analysis.merging import merge, part_on_images
from detecteval.api.repeats import one_of_each
from detecteval.data.arrays import Indices
from detecteval.data.columns import Images, Truth
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning
from detecteval.detection.matches import Matches
from detecteval.formats.batches import BatchReading, Entry
from detecteval.formats.checks.batches import box_warnings, label_warnings, padding_warnings
from detecteval.formats.checks.fitting.findings import with_findings
from detecteval.formats.checks.fitting.kept import (
    KeptImage,
    relabelled,
    sample_of_kept,
    shared_layout_warnings,
    with_totals,
)
from detecteval.formats.checks.scores import score_warnings
from detecteval.formats.join.classes import class_names
from detecteval.formats.join.image_attributes import ImageTable, groups_of
from detecteval.formats.readers.batch_images import titles
from detecteval.formats.source.image_index import tie_order
from detecteval.formats.source.labels import Named, class_number, in_class_order, is_of_text, settled_classes
from detecteval.geometry.registry import geometry_named

if TYPE_CHECKING:
    from detecteval.api.batch_classes import MergedLabels
    from detecteval.api.batch_files import FilesBeside


class Part(NamedTuple):
    """What is kept of one batch. Its classes are named by their labels."""

    matched: Matched
    unknown_labels: frozenset[str]  # predicted, but without a name
    entries: list[Entry]
    largest: tuple[float, float]  # the largest coordinate of the objects, and of the predictions
    negative_boxes: int
    zero_boxes: int = 0
    learnt: tuple[Named, ...] = ()  # the names that its labels came with


class AllBatches(NamedTuple):
    parts: Sequence[Part]
    kept: Sequence[KeptImage]
    reading: BatchReading
    mending: Mapping[str, Any]
    names: Mapping[int, str]  # by label, once classes are merged
    groups: ImageTable | None
    merging: "MergedLabels | None"
    files: "FilesBeside | None"

    def matched(self) -> Matched:
        class_of = self._classes()
        return self._named(self._merged(class_of), class_of)

    def _learnt(self) -> set[Named]:
        return {named for part in self.parts for named in part.learnt}

    def _classes(self) -> dict[int, Key]:
        """By the label under which each was matched."""
        names = self.names
        labels = {int(name) for part in self.parts for name in part.matched.matches.classes} | set(names)
        if names:
            return {label: Key(label, names.get(label)) for label in labels}
        return settled_classes(labels, self._learnt())

    def _merged(self, class_of: Mapping[int, Key]) -> Matched:
        images, positions, repeated = self._distinct_images()
        parts = [
            _with_classes(part.matched if own.min() >= 0 else part_on_images(part.matched, own >= 0), class_of)
            for part, own in zip(self.parts, positions, strict=True)
        ]
        classes = tuple(str(key.id) for key in in_class_order(class_of.values()))
        merged = merge(parts, [own[own >= 0] for own in positions], images, classes)

        largest_true, largest_predicted = np.max([part.largest for part in self.parts], axis=0)
        negative_boxes = sum(part.negative_boxes for part in self.parts)
        warnings = [
            *score_warnings("the predictions", merged.matches.ranking.score, unscored=self.reading.unscored),
            *repeated,
            *sorted(set(merged.warnings)),  # many batches say the same
            *box_warnings((largest_true, largest_predicted), negative_boxes),
        ]
        return merged._replace(warnings=warnings)

    def _distinct_images(self) -> tuple[Images, list[Indices], list[CodedWarning]]:
        """The images in the order that breaks ties; and per batch, each image's position among them, or -1."""
        kept, warnings = one_of_each([part.entries for part in self.parts])
        unordered = [Key(identifier) for identifier in kept]
        order = tie_order(unordered)
        places = list(kept.values())
        positions = [np.full(len(part.entries), -1, np.int32) for part in self.parts]
        for position, index in enumerate(order):
            place = places[index]
            positions[place.batch][place.image] = position
        keys = [unordered[index] for index in order]
        of_batches = [(self.parts[places[index].batch].matched.matches.images, places[index].image) for index in order]
        names = titles([own.names[image] for own, image in of_batches])
        files = tuple(own.files[image] if own.files else None for own, image in of_batches)
        has_only_names = self.parts[0].entries[0].id is None and all(names)
        known_as = [Key(key.id, name) for key, name in zip(keys, names, strict=True)] if has_only_names else keys
        images = Images(
            ids=tuple(key.id for key in keys),
            names=tuple(names),
            sizes=np.array([own.sizes[image] for own, image in of_batches]),
            groups=None if self.groups is None else groups_of(known_as, "the batches", self.groups),
            files=files if any(files) else None,
        )
        return images, positions, warnings

    def _named(self, merged: Matched, class_of: Mapping[int, Key]) -> Matched:
        matches = merged.matches
        labels = [int(label) for label in matches.classes]
        names = self.names
        keys = in_class_order(class_of.values())
        classes, warnings = class_names(keys, "the names")
        unknown = {int(label) for part in self.parts for label in part.unknown_labels}
        true = set(itertools.compress(labels, matches.objects()))
        predicted = set(itertools.compress(labels, matches.predictions()))
        text_of = {label: name for label, name in self._learnt() if is_of_text(label)}
        warnings += label_warnings(true, predicted | unknown, [text_of.get(label, label) for label in sorted(unknown)])
        warnings += padding_warnings(true - names.keys(), sum(part.zero_boxes for part in self.parts))
        warnings = self._with_findings([*merged.warnings, *warnings], class_of, text_of, matches)
        given = {**self.mending, "unscored": self.reading.unscored}
        if self.merging:
            given["merge_classes"] = self.merging.setting
            warnings += self.merging.warnings
        settings = {name: value for name, value in given.items() if value}
        matches = dataclasses.replace(matches, classes=classes)
        if self.files:
            name_of = dict(zip(map(str, keys), classes, strict=True))
            images, of_files = self.files.added_to_images(matches.images, name_of)
            matches = dataclasses.replace(matches, images=images)
            warnings += of_files
            settings |= self.files.settings()
        scene = merged.scene and (_on_lists_of(merged.scene[0], matches), merged.scene[1])
        return merged._replace(matches=matches, warnings=warnings, settings=settings, scene=scene)

    def _with_findings(
        self, warnings: list[CodedWarning], class_of: Mapping[int, Key], text_of: Mapping[int, str], matches: Matches
    ) -> list[CodedWarning]:
        if not self.kept:
            return warnings
        reading = self.reading
        options = {"box_format": reading.layout, **self.mending}
        if reading.names is None or self.merging:  # without the truth's whole list, positions mean nothing
            del options["class_positions"]
        has_shapes = not geometry_named(reading.geometry).is_plain_box
        layouts = ("xywh", "xywh") if has_shapes else (reading.truth_layout, reading.layout)
        settled = {label: class_number(key) for label, key in class_of.items() if label != key.id}
        kept = [relabelled(image, settled) for image in self.kept] if settled else self.kept
        sample = sample_of_kept(kept, in_class_order(class_of.values()), layouts, options, text_of)
        sample = with_totals(sample, matches.objects(), matches.predictions())
        if self.files and self.files.verification:
            sample = sample._replace(ancestors=self.files.verification.inner_classes())
        return with_findings(warnings + shared_layout_warnings(sample), sample._replace(has_shapes=has_shapes))


def _with_classes(part: Matched, class_of: Mapping[int, Key]) -> Matched:
    classes = tuple(str(class_of[int(label)].id) for label in part.matches.classes)
    return part._replace(matches=dataclasses.replace(part.matches, classes=classes))


def _on_lists_of(truth: Truth, matches: Matches) -> Truth:
    regions = truth.regions and dataclasses.replace(truth.regions, images=matches.images)
    return dataclasses.replace(truth, images=matches.images, classes=matches.classes, regions=regions)

"""Open Images' truth: boxes and labels spread along the hierarchy, and the classes that each image is judged for."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Integers
from detecteval.data.columns import Checked
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.source.class_tree import ClassTree, read_class_tree
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.image_labels import ImageLabels, Label, read_image_labels
from detecteval.formats.source.source import Source


class Verification(NamedTuple):
    tree: ClassTree | None
    labels: ImageLabels | None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Verification":
        encoding = options.get("encoding")
        return cls(
            None if options["hierarchy"] is None else read_class_tree(options["hierarchy"], encoding),
            None if options["image_labels"] is None else read_image_labels(options["image_labels"], encoding),
        )

    @property
    def ancestors(self) -> Mapping[str, Sequence[str]]:
        return self.tree.ancestors if self.tree else {}

    def inner_classes(self) -> frozenset[str]:
        """Those with descendants."""
        return frozenset(itertools.chain.from_iterable(self.ancestors.values()))

    def settings(self) -> dict[str, bool]:
        return {"hierarchy": self.tree is not None, "image_labels": self.labels is not None}

    def class_names(self) -> list[str]:
        """Those that are evaluated even without a box."""
        if self.tree is not None:
            return sorted(self.tree.ancestors)
        return self.labels.classes() if self.labels else []

    def warnings(self, classes: Sequence[str], origin: str) -> list[CodedWarning]:
        """`classes` are the truth's own. A hierarchy that has none of them is refused."""
        warnings = self._of_labels([*classes, *self.ancestors], origin)
        if lacking := [name for name, is_given in self.settings().items() if not is_given]:
            message = (
                f"Without {' and '.join(map(spell, lacking))}, this is the official number only if {origin} "
                "already holds what the challenge's files add: every box once for each ancestor of its class, and "
                "all classes that were checked in an image. Predictions of other classes are not judged."
            )
            warnings.append(warning_codes.OPEN_IMAGES_INCOMPLETE.saying(message))
        if self.tree is None or not (strays := [name for name in classes if name not in self.tree.ancestors]):
            return warnings
        cause = f"{self.tree.origin} lacks {counted(len(strays), 'class')} of {origin} ({examples(strays)})"
        remedy = f"Name the classes alike in both, as in {examples(self.class_names(), 2)}."
        if len(strays) == len(classes):
            raise InputError(f"{cause}, which is all of them. {remedy}")
        return [*warnings, warning_codes.OPEN_IMAGES_INCOMPLETE.saying(f"{cause}, so they have no ancestors. {remedy}")]

    def _of_labels(self, known: Sequence[str], origin: str) -> list[CodedWarning]:
        """The real labels name thousands of classes that have no boxes, so only a file of nothing else is odd."""
        if self.labels is None:
            return []
        labelled = self.labels.classes()
        if not known or not set(labelled).isdisjoint(known):
            return list(self.labels.warnings)
        cause = "it holds no label"
        if labelled:
            cause = f"its classes ({examples(labelled, 2)}) are not those of {origin} ({examples(known, 2)})"
        message = (
            f"In {self.labels.origin}, {cause}. So a class is judged only where it has a box, which can raise AP. "
            "Check that it is the right file, and that it names the classes alike."
        )
        return [*self.labels.warnings, warning_codes.OPEN_IMAGES_INCOMPLETE.saying(message)]

    def checked(self, images: Sequence[Key], origin: str, name_of: Mapping[str, str]) -> tuple[Checked, ...]:
        """Per image. `name_of` has each evaluated class, and what it is called in the columns."""
        labels: list[list[Label]] = [[] for _ in images]
        if self.labels is not None:
            positions, _ = ImageIndex(images, origin).find(self.labels.images, self.labels.origin, own_ids=True)
            for position, own in zip(positions, self.labels.labels, strict=True):
                if position != ABSENT:
                    labels[position] += own
        descendants = self.tree.descendants() if self.tree else {}

        def spread(own: list[Label], is_present: bool, relatives: Mapping[str, Sequence[str]]) -> set[str]:
            names = (name for name, holds in own if holds == is_present)
            return {name_of[each] for name in names for each in (name, *relatives.get(name, ())) if each in name_of}

        checked = []
        for own in labels:
            present = spread(own, True, self.ancestors)
            absent = spread(own, False, descendants) - present
            checked.append(Checked(tuple(sorted(absent)), (), tuple(sorted(present))))
        return tuple(checked)


def with_hierarchy(truth: Source, verification: Verification) -> Source:
    """With the classes that have no box of their own, and each box once more for every ancestor of its class."""
    names = [str(key) for key in truth.classes]
    own = [names[label] for label in np.unique(truth.label).tolist()]
    truth = truth.with_warnings(*verification.warnings(own, truth.origin))
    label_of = {name: label for label, name in enumerate(names)}
    added = [name for name in verification.class_names() if name not in label_of]
    label_of |= {name: label for label, name in enumerate(added, start=len(names))}
    ancestors = {label_of[name]: [label_of[each] for each in above] for name, above in verification.ancestors.items()}
    copied, labels = copied_to_ancestors(truth, truth.label.astype(np.int64), ancestors)
    classes = [*truth.classes, *(Key(None, name) for name in added)]
    return dataclasses.replace(copied, classes=classes, label=labels.astype(np.int32))


def copied_to_ancestors(
    truth: Source, labels: Integers, ancestors: Mapping[int, Sequence[int]]
) -> tuple[Source, Integers]:
    """Each row is followed by its copies. `labels` are the rows', and so are the ones returned."""
    lineages = [(label, *ancestors.get(label, ())) for label in labels.tolist()]
    rows = np.arange(labels.size).repeat(np.array(list(map(len, lineages)), np.int64))
    return truth.take(rows), np.fromiter(itertools.chain.from_iterable(lineages), np.int64)

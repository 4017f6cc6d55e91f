"""`ignore`, `hierarchy` and `image_labels` for an `Evaluator`, whose images meet those files by `image_id`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from detecteval.api.keywords import checked
from detecteval.api.pipeline import reading_of
from detecteval.data.arrays import Floats
from detecteval.data.columns import Images, Truth
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.detection.protocols import Protocol
from detecteval.formats.batches import Entry
from detecteval.formats.join.verified import Verification
from detecteval.formats.regions import read_regions, warnings_of_regions, with_finished_shapes, with_regions
from detecteval.formats.source.source import Source
from detecteval.geometry.stored import arrays_of_gathered
from detecteval.options.reading import ReadingOptions

_ORIGIN = "the batches"
_FIRST_ADDED_LABEL = 2**40  # for the classes that only these files name; no model has so many


class FilesBeside(NamedTuple):
    protocol: Protocol
    regions: Source | None
    verification: Verification | None
    names: Mapping[int, str] | None  # by label
    warnings: Sequence[CodedWarning]

    @classmethod
    def of(cls, options: Mapping[str, Any], protocol: Protocol, names: Mapping[int, str] | None) -> "FilesBeside":
        regions = None
        if options["ignore"] is not None:
            reading = reading_of(checked(ReadingOptions, {}, "Evaluator"), protocol)
            regions = with_finished_shapes(read_regions(options["ignore"], reading), reading.geometry).portable()
        if not protocol.hierarchical:
            return cls(protocol, regions, None, names, ())
        if names is None or options["merge_classes"] is not None:
            raise InputError(
                f"{spell('protocol', protocol.name)} needs each label's own name, as its files have it. "
                f"Give {spell('names')}, and no {spell('merge_classes')}."
            )
        verification = Verification.of(options)
        known = set(names.values())
        added = enumerate([name for name in verification.class_names() if name not in known], _FIRST_ADDED_LABEL)
        warnings = verification.warnings(list(names.values()), _ORIGIN)
        return cls(protocol, regions, verification, {**names, **dict(added)}, warnings)

    def settings(self) -> dict[str, bool]:
        settings = {"ignore": True} if self.regions else {}
        return settings | (self.verification.settings() if self.verification else {})

    def content(self) -> dict[str, Any]:
        """What must agree for a merge."""
        regions, verification = self.regions, self.verification or Verification(None, None)
        return {
            "ignore": regions and (regions.images, regions.image.tobytes(), regions.box.tobytes(), _shapes(regions)),
            "hierarchy": verification.ancestors or None,
            "image_labels": verification.labels and (verification.labels.images, verification.labels.labels),
        }

    def ancestors(self) -> dict[int, list[int]]:
        """By label."""
        label_of = {name: label for label, name in (self.names or {}).items()}
        by_name = self.verification.ancestors if self.verification else {}
        return {label_of[name]: [label_of[each] for each in above] for name, above in by_name.items()}

    def added_to_batch(self, truth: Truth, entries: Sequence[Entry], sizes: Floats) -> Truth:
        """A batch's classes are named by their labels."""
        needs_ids = self.regions or (self.verification and self.verification.labels)
        if needs_ids and any(entry.id is None for entry in entries):
            option = spell("ignore" if self.regions else "image_labels")
            raise InputError(f"targets: {option} names its images, so each target needs an image_id. Add it.")
        keys = [Key(index if entry.id is None else entry.id) for index, entry in enumerate(entries)]
        name_of = {name: str(label) for label, name in (self.names or {}).items()}
        images = dataclasses.replace(self._with_checked(truth.images, keys, name_of), sizes=sizes)
        truth = dataclasses.replace(truth, images=images)
        if self.regions is None:
            return truth
        return with_regions(truth, self.regions, keys, _ORIGIN, self.protocol.geometry, self.protocol.reach)

    def added_to_images(self, images: Images, name_of: Mapping[str, str]) -> tuple[Images, list[CodedWarning]]:
        """For all batches together."""
        keys = list(map(Key, images.ids))
        of_regions = warnings_of_regions(self.regions, keys, _ORIGIN) if self.regions else []
        return self._with_checked(images, keys, name_of), [*self.warnings, *of_regions]

    def _with_checked(self, images: Images, keys: Sequence[Key], name_of: Mapping[str, str]) -> Images:
        if self.verification is None:
            return images
        return dataclasses.replace(images, checked=self.verification.checked(keys, _ORIGIN, name_of))


def _shapes(regions: Source) -> list[bytes]:
    """What a box does not tell: corners, depths and radii."""
    return [] if regions.shapes is None else [part.tobytes() for part in arrays_of_gathered(regions.shapes)]

"""`Evaluator`: `evaluate`, batch by batch."""

import copy
import dataclasses
import itertools
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.analysis.merging import merge
from detecteval.api.keywords import checked, taking
from detecteval.api.pipeline import plan_of, protocol_of, result_of
from detecteval.api.results import Result, announced
from detecteval.data import warning_codes
from detecteval.data.columns import Id, Images, narrowed
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.detection.matching import match
from detecteval.formats.batches import Entry, read_batch
from detecteval.formats.checks.batches import box_warnings, label_warnings
from detecteval.formats.checks.plausibility import score_warnings
from detecteval.formats.join.classes import class_names
from detecteval.formats.join.image_attributes import groups_of, read_groups
from detecteval.formats.source.class_names import read_names
from detecteval.formats.source.image_index import tie_order
from detecteval.kernels import using_threads
from detecteval.options.commands import EvaluatorOptions


class _Part(NamedTuple):
    matched: Matched
    unknown_labels: frozenset[str]
    entries: list[Entry]
    largest: tuple[float, float]
    negative_boxes: int


class Evaluator:
    """Matches each batch as it arrives, and keeps only the matches; with `errors`, the overlaps too.

    `names` names the labels: a list, a mapping or a file. `box_format` holds for both sides. The other
    options mean what they do in `evaluate`. An Evaluator pickles.
    """

    @taking(EvaluatorOptions)
    def __init__(self, **options: Unpack[EvaluatorOptions]) -> None:
        options = checked(EvaluatorOptions, options, "Evaluator")
        self._protocol = protocol_of(options)
        self._plan = plan_of(options)
        if self._protocol.federated:
            raise InputError(
                "Batches do not say which classes were checked, as lvis needs. Use evaluate on the LVIS file."
            )
        self._names = None if options["names"] is None else read_names(options["names"], None).of_index
        self._box_format = options["box_format"]
        self._groups = None if options["groups"] is None else read_groups(options["groups"], None)
        self._errors = options["errors"]
        self._threads = options["threads"]
        self._parts: list[_Part] = []

    def update(self, predictions: Sequence[Mapping[str, Any]], targets: Sequence[Mapping[str, Any]]) -> None:
        """Add one dict per image to each side: `boxes` and `labels`, and for predictions `scores`.

        Optional: `masks`, `keypoints`, and for targets `iscrowd`, `difficult`, `area` and `image_id`.
        A batch that is refused leaves the Evaluator as it was.
        """
        if (
            isinstance(predictions, list | tuple)
            and isinstance(targets, list | tuple)
            and not predictions
            and not targets
        ):
            return
        with using_threads(self._threads):
            batch = read_batch(predictions, targets, self._box_format, self._protocol.geometry)
            joined = batch.joined
            scene, unknown = (joined.truth, joined.predictions), frozenset[str]()
            if self._names is not None:
                labels = {int(joined.truth.classes[label]) for label in joined.truth.label.tolist()}
                if unnamed := sorted(labels - self._names.keys()):
                    raise InputError(f"targets: the labels {examples(unnamed)} have no name. Add them to `names`.")
                named = np.array([int(label) in self._names for label in joined.truth.classes], bool)
                unknown = frozenset(itertools.compress(joined.truth.classes, ~named))
                scene = narrowed(*scene, np.ones(len(joined.truth.images), bool), named) if unknown else scene
            matched = Matched(match(*scene, self._protocol), [], {}, scene)
            part = _Part(
                matched.without_boxes(keep_overlaps=self._errors or self._plan.unit == "object"), unknown, *batch[1:]
            )
        self._add([part])

    def merge(self, *others: "Evaluator") -> Self:
        """Take in the images of other Evaluators with the same settings. Returns this one."""
        for other in others:
            if not isinstance(other, Evaluator):
                raise InputError(f"merge was given a {type(other).__name__}. Give Evaluators, as in a.merge(b, c).")
            ours, theirs = self._settings(), other._settings()
            if differing := [name for name in ours if ours[name] != theirs[name]]:
                raise InputError(
                    f"Evaluators that differ in {', '.join(differing)} cannot be merged. Create them alike."
                )
        self._add([part for other in others for part in other._parts])
        return self

    def gather(self, group: Any = None) -> "Evaluator":
        """A new Evaluator with the images of every rank of torch.distributed, all of which must call this."""
        distributed, ranks = sys.modules.get("torch.distributed"), [self]
        if distributed is not None and distributed.is_available() and distributed.is_initialized():
            ranks *= distributed.get_world_size(group)
            distributed.all_gather_object(ranks, self, group)
        gathered = copy.copy(self)
        gathered.reset()
        return gathered.merge(*ranks)

    def reset(self) -> None:
        """Forget every image."""
        self._parts = []

    def compute(self) -> Result:
        """What `evaluate` gives for the images so far. One whose `image_id` came twice counts once."""
        if not self._parts:
            raise InputError("There are no images to evaluate. Call update first.")
        with using_threads(self._threads):
            return announced(result_of(self._named(self._merged()), self._plan, errors=self._errors))

    def __copy__(self) -> "Evaluator":
        twin = object.__new__(Evaluator)
        vars(twin).update(vars(self), _parts=list(self._parts))
        return twin

    def _settings(self) -> dict[str, Any]:
        plan = {
            name: value for name, value in vars(self._plan).items() if name != "reporting"
        } | self._plan.reporting._asdict()
        own = {
            "names": self._names,
            "box_format": self._box_format,
            "errors": self._errors,
            "groups": self._groups and self._groups[1:3],
        }
        return {"sigmas": None, "release": None} | self._protocol.settings() | plan | own

    def _add(self, parts: list[_Part]) -> None:
        if len({entry.id is None for part in (*self._parts[:1], *parts) for entry in part.entries}) > 1:
            raise InputError("Some images have an image_id and some have none. Give it for all, or for none.")
        self._parts += parts

    def _merged(self) -> Matched:
        kept, warnings = self._one_of_each()
        keys = [Key(identifier) for identifier in kept]
        order = tie_order(keys)
        places = [np.full(len(part.entries), -1, np.int32) for part in self._parts]
        for place, (part, index) in enumerate(map(list(kept.values()).__getitem__, order)):
            places[part][index] = place
        keys = [keys[index] for index in order]
        images = Images(
            ids=tuple(key.id for key in keys),
            names=(None,) * len(keys),
            sizes=np.full((len(keys), 2), np.nan),
            groups=self._groups and groups_of(keys, "the batches", self._groups),
        )
        parts = [
            part.matched if own.min() >= 0 else part.matched.on_images(own >= 0)
            for part, own in zip(self._parts, places, strict=True)
        ]
        labels = {int(name) for part in parts for name in part.matches.classes} | set(self._names or ())
        merged = merge(parts, [own[own >= 0] for own in places], images, tuple(map(str, sorted(labels))))
        largest = np.max([part.largest for part in self._parts], axis=0)
        warnings += box_warnings((largest[0], largest[1]), sum(part.negative_boxes for part in self._parts))
        return merged._replace(warnings=[*score_warnings("the predictions", merged.matches.ranking.score), *warnings])

    def _one_of_each(self) -> tuple[dict[Id, tuple[int, int]], list[CodedWarning]]:
        """Each image's part and place in it. Of differing repeats, the choice does not depend on their order."""
        kept: dict[Id, tuple[int, int]] = {}
        unstable = set()
        for number, part in enumerate(self._parts):
            for index, entry in enumerate(part.entries):
                identifier = len(kept) if entry.id is None else entry.id
                earlier = kept.setdefault(identifier, (number, index))
                first = self._parts[earlier[0]].entries[earlier[1]]
                if first.objects != entry.objects:
                    raise InputError(
                        f"image_id {identifier!r} came twice, with different targets. Give each image its own id, "
                        "and reset between epochs."
                    )
                if first.predictions != entry.predictions:
                    unstable.add(str(identifier))
                    kept[identifier] = (number, index) if entry.predictions < first.predictions else earlier
        message = (
            f"{counted(len(unstable), 'image')} ({examples(sorted(unstable))}) came twice with different predictions; "
            "one set was used. Unless a sampler repeated them, call reset between epochs."
        )
        return kept, [warning_codes.IMAGES_REPEATED.saying(message)] if unstable else []

    def _named(self, merged: Matched) -> Matched:
        matches, names = merged.matches, self._names or {}
        keys = [Key(int(label), names.get(int(label))) for label in matches.classes]
        classes, warnings = class_names(keys, "the names")
        unknown = {int(label) for part in self._parts for label in part.unknown_labels}
        true, called = (
            {int(label) for label in itertools.compress(matches.classes, n)}
            for n in (matches.objects(), matches.predictions())
        )
        warnings += label_warnings(true, called | unknown, unknown)
        return merged._replace(
            matches=dataclasses.replace(matches, classes=classes), warnings=[*merged.warnings, *warnings]
        )

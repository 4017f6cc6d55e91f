"""`Evaluator`: `evaluate`, batch by batch."""

import copy
import dataclasses
import itertools
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.api.all_batches import AllBatches, Part
from detecteval.api.keywords import checked, taking
from detecteval.api.pipeline import plan_of, protocol_of, reading_of, result_of
from detecteval.api.results import Result, announced
from detecteval.data.columns import Predictions, Truth, narrowed
from detecteval.data.files_read import recording
from detecteval.data.frozen import FrozenDict
from detecteval.data.problems import InputError, examples
from detecteval.formats.batches import BatchReading, read_batch, refuse_unfit
from detecteval.formats.checks.fitting.kept import (
    KeptImage,
    bounded,
    kept_of_batch,
)
from detecteval.formats.join.image_attributes import read_groups
from detecteval.formats.readers.batch_images import refuse_some_without_id
from detecteval.formats.readers.frameworks.items import as_items
from detecteval.formats.source.class_names import read_names
from detecteval.formats.source.labels import Named
from detecteval.formats.tables.frames import is_frame
from detecteval.kernels import using_threads
from detecteval.options.commands import EvaluatorOptions
from detecteval.options.inputs import DataFrame
from detecteval.options.reading import ReadingOptions

if TYPE_CHECKING:
    from detecteval.api.batch_classes import MergedLabels
    from detecteval.api.batch_files import FilesBeside

Batch = Iterable[Any] | DataFrame  # for each image, a dict of arrays or a framework's object; or a table of boxes
_Part = Part  # the name under which released pickles hold it


class Evaluator:
    """Evaluate a detector batch by batch, as in a training loop.

    Each batch is matched as it arrives, and only the matches are kept; with `errors`, the overlaps too. The boxes of
    a few images are kept to look for mistakes, and with `keep_boxes` all. An Evaluator can be pickled, and
    merged with others.

    Examples
    --------
    >>> evaluator = Evaluator(names=["plastic", "glass"], protocol="voc12")
    >>> predictions = [{"boxes": [[10, 10, 50, 50], [0, 0, 5, 5]], "scores": [0.9, 0.1], "labels": [0, 0]}]
    >>> targets = [{"boxes": [[12, 10, 50, 50], [60, 60, 90, 90]], "labels": [0, 1]}]
    >>> evaluator.update(predictions, targets)
    >>> evaluator.compute().per_class["AP"].to_dict()
    {'plastic': 1.0, 'glass': 0.0}
    """

    # Released pickles lack these.
    _mending: Mapping[str, Any] = FrozenDict(truth_box_format=None, pred_frame=None, class_positions=False)
    _kept: tuple[KeptImage, ...] = ()
    _read: frozenset[int] = frozenset()
    _merging: "MergedLabels | None" = None
    _files: "FilesBeside | None" = None
    _keeps_boxes: bool = False
    _states_box_format: bool = False  # then an object with another format of its own is refused

    @taking(EvaluatorOptions)
    def __init__(self, **options: Unpack[EvaluatorOptions]) -> None:
        """Set the options, which hold for every batch.

        Parameters
        ----------
        **options

        Raises
        ------
        InputError
            If an option cannot be used.
        """
        self._states_box_format = options.get("box_format") is not None
        options = checked(EvaluatorOptions, options, "Evaluator")
        self._protocol = protocol_of(options)
        with recording() as marks:  # so that a report spares these files
            self._plan = plan_of(options)
            self._names = None if options["names"] is None else read_names(options["names"], None).of_index
            self._groups = None if options["groups"] is None else read_groups(options["groups"], None)
            if options["merge_classes"] is not None:
                from detecteval.api.batch_classes import MergedLabels

                self._merging = MergedLabels.of(options["merge_classes"], self._names)
            if options["ignore"] is not None or self._protocol.hierarchical:
                from detecteval.api.batch_files import FilesBeside

                self._files = FilesBeside.of(options, self._protocol, self._names)
        self._read = frozenset(marks)
        if self._protocol.federated and not self._protocol.hierarchical:
            raise InputError(
                "Batches do not say which classes were checked, as lvis needs. Use evaluate on the LVIS file."
            )
        self._box_format = options["box_format"]
        self._mending = {name: value for name, value in options.items() if name in Evaluator._mending}
        self._reading()  # refuses options that cannot apply
        self._errors = options["errors"]
        self._keeps_boxes = options["keep_boxes"]
        self._threads = options["threads"]
        self._parts: list[Part] = []

    def update(self, predictions: Batch, targets: Batch) -> None:
        """Match one batch. A batch that is refused leaves the Evaluator as it was.

        Parameters
        ----------
        predictions : sequence of dict
            One dict per image, with `boxes`, `scores` and `labels` as lists, arrays or tensors. Labels are whole
            numbers or text. For other shapes
            than boxes, it holds `masks`, `keypoints` or `points`. A point is x, y and perhaps z, and `boxes` in their
            place count as their centres. An oriented box, under `boxes` or `obb`, is the centre's x and y, the
            width, the height and the angle in radians; or four corners; or an upright box. A solid box is xmin,
            ymin, zmin, xmax, ymax and zmax, or likewise by `box_format` with xywh or cxcywh.
            In place of a dict, an image may have Ultralytics' `Results`, supervision's `Detections`, or the output of
            Hugging Face's pipeline.
        targets : sequence of dict
            One dict per image, likewise but without scores. It may hold `iscrowd`, `difficult`, `area`,
            `image_id`, `orig_size` as height and width, `file_name` or `path`, and the attributes that `strata` names.
            Points may have `radii` or `diameters`. A row with a negative label is padding if its coordinates are
            all one number, such as 0. The labels of Hugging Face's image processors serve too.

        Raises
        ------
        InputError
            If the batch cannot be used.

        Examples
        --------
        >>> target = {"boxes": [[0, 0, 9, 9]], "labels": [0], "image_id": 7}
        >>> Evaluator().update([target | {"scores": [0.9]}], [target])
        """
        found, true = self._items(predictions, targets)
        if not found and not true:
            return
        with using_threads(self._threads):
            batch = read_batch(found, true, self._reading())
            truth, named, unknown = self._without_unnamed(batch.joined.truth, batch.joined.predictions, batch.learnt)
            if self._files:
                truth = self._files.added_to_batch(truth, batch.entries, batch.sizes)
            matched = Matched.of(truth, named, self._protocol)._replace(warnings=batch.joined.warnings)
            if not self._keeps_boxes:
                matched = matched.without_boxes(keep_overlaps=self._errors or self._plan.unit == "object")
        self._add(
            [Part(matched, unknown, batch.entries, batch.largest, batch.negative_boxes, batch.zero_boxes, batch.learnt)]
        )
        can_be_fitted = batch.linked.truth.lies_in_pixels and batch.linked.predictions.lies_in_pixels
        if can_be_fitted and (joining := list(kept_of_batch(batch.linked, batch.sizes, batch.entries, self._kept))):
            self._kept = bounded([*self._kept, *joining])

    def merge(self, *others: "Evaluator") -> Self:
        """Take in the images of other Evaluators.

        Parameters
        ----------
        *others : Evaluator
            They must have the same options as this one, and stay as they are.

        Returns
        -------
        Evaluator
            This one.

        Examples
        --------
        >>> first, second = Evaluator(), Evaluator()
        >>> target = {"boxes": [[0, 0, 9, 9]], "labels": [0]}
        >>> for evaluator in (first, second):
        ...     evaluator.update([target | {"scores": [0.9]}], [target])
        >>> first.merge(second).compute().to_dict()["data"]["images"]
        2
        """
        own_settings = self._settings()
        for other in others:
            if not isinstance(other, Evaluator):
                raise InputError(f"merge was given a {type(other).__name__}. Give Evaluators, as in a.merge(b, c).")
            other_settings = other._settings()
            differing = [name for name, value in own_settings.items() if value != other_settings[name]]
            if differing:
                raise InputError(
                    f"Evaluators that differ in {', '.join(differing)} cannot be merged. Create them alike."
                )
        self._add([part for other in others for part in other._parts])
        self._kept = bounded([*self._kept, *(image for other in others for image in other._kept)])
        return self

    def gather(self, group: object = None) -> "Evaluator":
        """Collect the images of every rank of `torch.distributed`. All ranks must call this.

        Parameters
        ----------
        group : torch.distributed.ProcessGroup or None
            The ranks to gather from, instead of all.

        Returns
        -------
        Evaluator
            A new one. Outside `torch.distributed`, it holds this one's images.

        Examples
        --------
        >>> evaluator = Evaluator()
        >>> evaluator.gather() is evaluator
        False
        """
        ranks = [self]
        distributed = sys.modules.get("torch.distributed")
        if distributed is not None and distributed.is_available() and distributed.is_initialized():
            ranks *= distributed.get_world_size(group)
            distributed.all_gather_object(ranks, self, group)
        gathered = copy.copy(self)
        gathered.reset()
        return gathered.merge(*ranks)

    def reset(self) -> None:
        """Forget every image, as between epochs. The options stay.

        Examples
        --------
        >>> Evaluator().reset()
        """
        self._parts = []
        self._kept = ()

    def compute(self) -> Result:
        """Evaluate the images so far. One whose `image_id` came twice counts once.

        Returns
        -------
        Result
            What `evaluate` gives for the same boxes.

        Raises
        ------
        InputError
            If there is no image yet.

        Examples
        --------
        >>> evaluator = Evaluator(protocol="voc12")
        >>> target = {"boxes": [[0, 0, 9, 9]], "labels": [0]}
        >>> evaluator.update([target | {"scores": [0.9]}], [target])
        >>> evaluator.compute().summary["AP"]
        1.0
        """
        if not self._parts:
            raise InputError("There are no images to evaluate. Call update first.")
        with using_threads(self._threads):
            result = result_of(self._whole().matched(), self._plan, errors=self._errors)
        return announced(dataclasses.replace(result, _read=self._read))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the saved form, so that it names no class but this one."""
        from detecteval.api.saved_evaluator import evaluator_as_bytes

        return {"saved": evaluator_as_bytes(self)}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        if "saved" in state:  # otherwise it is a released pickle, which holds the attributes themselves
            from detecteval.api.saved_evaluator import attributes_in

            state = attributes_in(state["saved"])
        vars(self).update(state)

    def __copy__(self) -> "Evaluator":
        twin = object.__new__(Evaluator)
        vars(twin).update(vars(self), _parts=list(self._parts))
        return twin

    def _settings(self) -> dict[str, Any]:
        """What must agree for a merge."""
        fields = [field.name for field in dataclasses.fields(self._plan) if field.name != "reporting"]
        plan = {name: getattr(self._plan, name) for name in fields}
        return {
            "sigmas": None,
            "release": None,
            "within": None,
            "repeats": None,
            **(self._files.content() if self._files else dict.fromkeys(("ignore", "hierarchy", "image_labels"))),
            **self._protocol.settings(),
            **plan,
            **self._plan.reporting._asdict(),
            "names": self._names,
            "merge_classes": self._merging and self._merging.setting,
            "box_format": self._box_format,
            **self._mending,
            "errors": self._errors,
            "keep_boxes": self._keeps_boxes,
            "groups": self._groups and (self._groups.images, self._groups.columns),
        }

    def _reading(self) -> BatchReading:
        label_at = None
        if self._mending["class_positions"]:
            if self._names is None:
                raise InputError("`class_positions` needs the truth's list of classes. Give `names`, by label.")
            label_at = sorted(self._names)
        reading = BatchReading(
            truth_layout=self._mending["truth_box_format"] or self._box_format,
            layout=self._box_format,
            geometry=self._protocol.geometry,
            frame=self._mending["pred_frame"],
            label_at=label_at,
            unscored=self._plan.unscored,
            strata=self._plan.strata,
            merged_label=self._merging.label if self._merging else None,
            reach=self._protocol.reach,
            ancestors=self._files.ancestors() if self._files else None,
            names=self._files.names if self._files else self._names,
            stated_truth_layout=self._mending["truth_box_format"],
            stated_layout=self._box_format if self._states_box_format else None,
            needs_numbers=bool(self._merging and self._merging.label_of),
        )
        refuse_unfit(reading)
        return reading

    def _items(self, predictions: Batch, targets: Batch) -> list[Sequence[Mapping[str, Any]]]:
        if not is_frame(predictions) and not is_frame(targets):
            return [as_items(predictions, "predictions"), as_items(targets, "targets")]
        from detecteval.formats.batch_tables import items_of_tables

        own = self._reading()
        stated = {"box_format": own.stated_layout, "truth_box_format": own.stated_truth_layout}
        options = {**checked(ReadingOptions, stated, "Evaluator"), "unscored": own.unscored, "strata": own.strata}
        return items_of_tables(predictions, targets, reading_of(options, self._protocol))

    def _class_names(self) -> Mapping[int, str]:
        """By label, once classes are merged."""
        if self._merging:
            return self._merging.names
        return (self._files.names if self._files else self._names) or {}

    def _without_unnamed(
        self, truth: Truth, predictions: Predictions, learnt: Sequence[Named]
    ) -> tuple[Truth, Predictions, frozenset[str]]:
        """Both sides without the predicted labels that have no name, and those labels. A true one is refused."""
        if self._names is None:
            return truth, predictions, frozenset()
        names = self._class_names()
        true_labels = {int(truth.classes[label]) for label in truth.label.tolist()}
        if unnamed := [dict(learnt).get(label, label) for label in sorted(true_labels - names.keys())]:
            raise InputError(f"targets: the labels {examples(unnamed)} have no name. Add them to `names`.")
        has_name = np.array([int(label) in names for label in truth.classes], bool)
        unknown = frozenset(itertools.compress(truth.classes, ~has_name))
        if unknown:
            truth, predictions = narrowed(truth, predictions, np.ones(len(truth.images), bool), has_name)
        return truth, predictions, unknown

    def _whole(self) -> AllBatches:
        return AllBatches(
            parts=self._parts,
            kept=self._kept,
            reading=self._reading(),
            mending=self._mending,
            names=self._class_names(),
            groups=self._groups,
            merging=self._merging,
            files=self._files,
        )

    def _add(self, parts: list[Part]) -> None:
        refuse_some_without_id([entry.id for part in (*self._parts[:1], *parts) for entry in part.entries])
        self._parts += parts

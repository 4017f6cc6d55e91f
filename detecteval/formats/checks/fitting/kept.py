"""The few images whose boxes an `Evaluator` keeps, so that it can look for mistakes too.

An image is chosen by its checksums, so the choice does not depend on the order of batches and merges.
"""

import dataclasses
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats, Indices, Integers, starts_of
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning
from detecteval.formats.checks.boxes import PlacedBoxes, corner_warnings
from detecteval.formats.checks.fitting.sample import Sample, sample_of
from detecteval.formats.join.link import Linked
from detecteval.formats.source.source import Source

_MOST_IMAGES = 256
_RARER_IF_EMPTY = 9  # where nearly all images are empty, the few others must still be kept
_MOST_OBJECTS = 1000  # an image with more is passed over
_MOST_PREDICTIONS = 100
_FEWEST_PREDICTIONS = 10
_LABEL, _WRITTEN, _BOX, _SCORE = 0, slice(1, 5), slice(5, 9), 9  # the columns of a kept row


class KeptImage(NamedTuple):
    ticket: int  # the lowest are kept
    name: object
    size: Floats
    objects: Floats
    predictions: Floats


def kept_of_batch(
    linked: Linked, sizes: Floats, entries: Sequence[tuple[object, ...]], kept: Sequence[KeptImage]
) -> Iterator[KeptImage]:
    """The batch's images that may join those `kept`. Each of the `entries` is an image's id and its checksums."""
    tickets = [zlib.crc32(repr(tuple(entry)).encode()) for entry in entries]
    has_objects = np.bincount(linked.truth.image, minlength=len(entries)) > 0
    tickets = [
        ticket if filled else ticket * _RARER_IF_EMPTY for ticket, filled in zip(tickets, has_objects, strict=True)
    ]
    highest = kept[-1].ticket if len(kept) == _MOST_IMAGES else np.inf
    wanted = [image for image, ticket in enumerate(tickets) if ticket < highest]
    if not wanted:
        return
    objects = _rows_per_image(linked.truth, linked.truth_box)
    predictions = _rows_per_image(linked.predictions, linked.box)
    for image in wanted:
        if len(objects[image]) <= _MOST_OBJECTS:
            count = min(2 * len(objects[image]) + _FEWEST_PREDICTIONS, _MOST_PREDICTIONS)
            surest = np.argsort(-predictions[image][:, _SCORE], kind="stable")[:count]
            name, *_ = entries[image]
            yield KeptImage(
                tickets[image], name, sizes[image].copy(), objects[image].copy(), predictions[image][surest]
            )


def _rows_per_image(side: Source, box: Floats) -> list[Floats]:
    labels = np.array([key.id for key in side.classes], float)[side.label]
    scores = [] if side.score is None else [side.score]
    rows = np.column_stack([labels, side.box, box, *scores])
    return np.split(rows, starts_of(side.image, len(side.images))[1:-1])


def relabelled(image: KeptImage, label_of: Mapping[int, int]) -> KeptImage:
    objects, predictions = image.objects.copy(), image.predictions.copy()
    for rows in (objects, predictions):
        rows[:, _LABEL] = [label_of.get(label, label) for label in rows[:, _LABEL].tolist()]
    return image._replace(objects=objects, predictions=predictions)


def bounded(images: Iterable[KeptImage]) -> tuple[KeptImage, ...]:
    """Each image once, by rising ticket."""
    by_ticket = {image.ticket: image for image in images}
    return tuple(by_ticket[ticket] for ticket in sorted(by_ticket)[:_MOST_IMAGES])


def sample_of_kept(
    kept: Sequence[KeptImage],
    classes: Sequence[Key],
    layouts: tuple[str, str],
    options: Mapping[str, Any],
    text_of: Mapping[int, str],
) -> Sample:
    """`classes` are those of the result, and `layouts` those of the targets and of the predictions.

    `text_of` has the labels that stand for text.
    """
    true_layout, predicted_layout = layouts
    objects, object_image = _stacked([image.objects for image in kept])
    predictions, image = _stacked([image.predictions for image in kept])
    label_of = {key.id: label for label, key in enumerate(classes)}
    predicted_labels = predictions[:, _LABEL].astype(np.int64)
    numbers = np.union1d(predicted_labels, np.array(list(label_of), np.int64))
    code = np.searchsorted(numbers, predicted_labels)
    labels = [label_of.get(number, -1) for number in numbers.tolist()]

    truth = Source(
        origin="the targets",
        format="batch",
        images=[Key(None, "without id" if image.name is None else str(image.name)) for image in kept],
        sizes=np.array([image.size for image in kept]),
        classes=[Key(None, key.name) if key.id in text_of else key for key in classes],
        image=object_image,
        label=np.array([label_of[number] for number in objects[:, _LABEL].tolist()], np.int32),
        box=objects[:, _WRITTEN],
        layout=true_layout,
        place=lambda row: f"in the image {kept[object_image[row]].name}",
    )
    predicted = dataclasses.replace(
        truth,
        origin="the batches",
        classes=[Key(None, text_of[number]) if number in text_of else Key(number) for number in numbers.tolist()],
        image=image,
        label=code.astype(np.int32),
        box=predictions[:, _WRITTEN],
        layout=predicted_layout,
        score=predictions[:, _SCORE],
    )
    label = np.array(labels, np.int32)[code]
    linked = Linked(truth, predicted, objects[:, _BOX], image, label, labels, predictions[:, _BOX], True, [])
    sample = sample_of(linked, np.ones(len(kept), bool), np.ones(len(classes), bool), options)
    return sample._replace(images_are_ordered=False)


def with_totals(sample: Sample, objects: Array, predictions: Array) -> Sample:
    """With each class's counts on all images, in place of those on the kept ones."""
    labels = sample.label_of_code
    count_of_code = np.where(labels >= 0, np.append(predictions, 0)[labels], sample.count_of_code)
    return sample._replace(objects_of_class=objects, count_of_code=count_of_code)


def _stacked(rows: list[Floats]) -> tuple[Floats, Indices]:
    """All rows, and the image of each."""
    counts: Integers = np.array([len(part) for part in rows])
    return np.concatenate(rows), np.repeat(np.arange(len(rows), dtype=np.int32), counts)


def shared_layout_warnings(sample: Sample) -> list[CodedWarning]:
    """Corners that both sides give as sizes still fit one another, so only the images' sizes show them."""
    objects = sample.objects
    boxes = PlacedBoxes(sample.truth, objects.box, objects.image, sample.sizes, scored=True)  # one option serves both
    return list(corner_warnings(boxes))

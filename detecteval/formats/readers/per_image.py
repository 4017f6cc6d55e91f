"""Lists with one dict of arrays per image, as a training loop has them, for a whole data set."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.columns import Id
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, counted, examples, quoted
from detecteval.data.spelling import spell
from detecteval.formats.readers.batch_images import (
    Item,
    image_file,
    image_id,
    image_name,
    original_size,
    refuse_some_without_id,
    titles,
)
from detecteval.formats.readers.batch_labels import read_labels
from detecteval.formats.readers.batch_side import BatchRows, BatchSide, refuse_moved_shapes
from detecteval.formats.readers.frameworks.items import as_named_items, is_per_image
from detecteval.formats.readers.frameworks.own_formats import layout_of_side
from detecteval.formats.source.class_names import read_names
from detecteval.formats.source.image_index import ABSENT, ImageIndex, tie_order
from detecteval.formats.source.labels import (
    Labels,
    class_number,
    in_class_order,
    is_of_text,
    numbered,
    settled_classes,
)
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.geometry.registry import geometry_named

_USUAL_LAYOUT = "xyxy"
_MENDING_CLASSES = ("class_offset", "class_positions", "rename")


def read(given: Any, side: Side) -> Source:
    items = as_named_items(given, side.name)
    return _predictions(items, side) if side.scored else _truth(items, side)


def _rows(items: Sequence[Item], side: Side, layout: str | None) -> BatchRows:
    layout = layout_of_side(items, side.name, layout or _USUAL_LAYOUT, side.layout_option, side.stated_layout)
    refuse_moved_shapes(side.reading.geometry, side.options["pred_frame"], layout)
    reader = BatchSide(
        items, scored=side.scored, unscored=side.options["unscored"], attributes=side.wanted_attributes, name=side.name
    )
    option = side.layout_option if side.stated_layout else None
    rows = reader.read(layout, geometry_named(side.reading.geometry), option)
    return rows._replace(source=dataclasses.replace(rows.source, origin=side.name, indexed=True))


def _ids(items: Sequence[Item], name: str) -> list[Id | None]:
    ids = [image_id([item], f"{name}[{index}]") for index, item in enumerate(items)]
    refuse_some_without_id(ids)
    if repeated := [str(own) for own, uses in Counter(ids).items() if uses > 1 and own is not None]:
        raise InputError(f"{name}: the image_id {examples(repeated)} comes twice. Give one entry for each image.")
    return ids


def _names(items: Sequence[Item]) -> list[str | None]:
    """None for all, unless they tell the images apart."""
    names = [image_name([item]) for item in items]
    return names if all(titles(names)) else [None] * len(names)


def _truth(items: Sequence[Item], side: Side) -> Source:
    """As in an `Evaluator`, predictions in lists share their `box_format`, and add what only they know."""
    lists = [as_named_items(given, "the predictions") for given in side.beside if is_per_image(given)]
    are_all_lists = bool(lists) and len(lists) == len(side.beside)
    rows = _rows(items, side, side.stated_layout or (side.options["box_format"] if are_all_lists else None))

    ids = _ids(items, side.name)
    paired = [other for other in lists if len(other) == len(items) and not _meet_by_key(other, ids, _names(items))]
    per_image = list(zip(items, *paired[:1], strict=True))
    if ids[0] is None and paired:
        ids = _ids(paired[0], "the predictions")
    names = titles(list(map(image_name, per_image)))
    ids_are_positions = ids[0] is None and (are_all_lists or not all(names))
    if ids_are_positions:
        ids = list(range(len(items)))
    files = list(map(image_file, per_image))
    return dataclasses.replace(
        _with_true_classes(rows, lists, side),
        images=list(map(Key, ids, names)),
        lists_images=True,
        ids_are_positions=ids_are_positions,
        sizes=np.array(list(map(original_size, per_image))),
        files=files if any(files) else None,
    )


def _meet_by_key(items: Sequence[Item], true_ids: Sequence[Id | None], true_names: Sequence[str | None]) -> bool:
    ids = _ids(items, "the predictions")
    if ids[0] is not None and true_ids[0] is not None:
        return ids != list(true_ids)
    return all(true_names) and all(_names(items))


def _with_true_classes(rows: BatchRows, predicted: Sequence[Sequence[Item]], side: Side) -> Source:
    options = side.options
    names = None if options["names"] is None else read_names(options["names"], options["encoding"]).of_index
    sides = [rows.labels]
    if names is None and not any(map(options.get, _MENDING_CLASSES)):
        sides += map(_labels_without_padding, predicted)
    labels, learnt = numbered(sides, names)
    distinct = np.unique(np.concatenate(labels)).tolist()
    if names is None:
        class_of = settled_classes(distinct, learnt)
    else:
        if unnamed := [dict(learnt).get(label, label) for label in distinct if label not in names]:
            raise InputError(f"{side.name}: the labels {examples(unnamed)} have no name. Add them to {spell('names')}.")
        class_of = {label: Key(label, name) for label, name in names.items()}
    classes = in_class_order(class_of.values())
    position = {key: index for index, key in enumerate(classes)}
    position_of_label = np.array([position[class_of[label]] for label in distinct], np.int32)
    return dataclasses.replace(
        rows.source,
        classes=[Key(None, key.name) if is_of_text(class_number(key)) else key for key in classes],
        label=position_of_label[np.searchsorted(distinct, labels[0])],
    )


def _labels_without_padding(items: Sequence[Item]) -> Labels:
    labels, _ = read_labels(items, [f"the predictions[{index}]" for index in range(len(items))])
    is_real = np.array([not isinstance(key.id, int) or key.id >= 0 for key in labels.keys], bool)
    return labels.keep(np.flatnonzero(is_real[labels.code]))


def _predictions(items: Sequence[Item], side: Side) -> Source:
    assert side.truth is not None
    rows = _rows(items, side, side.stated_layout)
    ids, names = _ids(items, side.name), _names(items)
    if ids[0] is None and names[0] is None:
        _refuse_names_in_other_order(items, side.name, side.truth)
    source = dataclasses.replace(
        rows.source,
        images=list(map(Key, ids, names)),
        classes=[key if key.name != str(key.id) else _number_or_name(key, side.truth) for key in rows.labels.keys],
        label=rows.labels.code.astype(np.int32),
        sizes=np.array([original_size([item]) for item in items]),
    )
    return _on_images_of(source, side.truth)


def _refuse_names_in_other_order(items: Sequence[Item], name: str, truth: Source) -> None:
    """A key that is not read, such as `url`, may show that pairing by position would be wrong."""
    true = [PurePath(key.name or "").stem for key in truth.images_as_listed or truth.images]
    for key in (key for key, value in items[0].items() if isinstance(value, str)):
        own = [PurePath(str(item.get(key))).stem for item in items]
        if own != true and sorted(own) == sorted(true):
            raise InputError(
                f"{name}: {quoted(key)} names the images in another order than {truth.origin} has. Call it file_name."
            )


def _on_images_of(source: Source, truth: Source) -> Source:
    """With the keys by which its images are to meet the truth's."""
    own, true = source.images, truth.images
    have_ids = own[0].id is not None and not truth.ids_are_positions
    if truth.format != "batch":
        return source if have_ids or _may_meet_by_name(source, truth) else by_position(source, truth)
    if have_ids and {key.id for key in own} <= {key.id for key in true}:
        return dataclasses.replace(source, images=[Key(key.id) for key in own])
    if own[0].name and all(key.name for key in true):
        return source if have_ids else dataclasses.replace(source, images=[Key(None, key.name) for key in own])
    return source if have_ids and true[0].id is not None else by_position(source, truth)


def _may_meet_by_name(source: Source, truth: Source) -> bool:
    """A truth without names may have the files' stems as its ids."""
    if source.images[0].name is None:
        return False
    if any(key.name for key in truth.images):
        return True
    return max(ImageIndex(truth.images, truth.origin).find(source.images, source.origin)[0]) != ABSENT


def _number_or_name(key: Key, truth: Source) -> Key:
    """For text that spells a number."""
    return key if any(key.name == true.name for true in truth.classes) else Key(key.id)


def by_position(source: Source, truth: Source) -> Source:
    """With the truth's images, in the order in which it lists them, in place of its own."""
    listed = truth.images_as_listed or truth.images
    if len(source.images) != len(listed):
        raise InputError(
            f"{source.origin}: its {counted(len(source.images), 'image')} cannot be paired by position with the "
            f"{len(listed):,} of {truth.origin}. Give each image its image_id or file_name, on both sides."
        )
    source = dataclasses.replace(source, images=[key if key.id is None else Key(key.id) for key in listed])
    if truth.format == "batch" or tie_order(listed) == list(range(len(listed))):
        return source
    message = (
        f"Nothing names the images of {source.origin}, so they were paired with those of {truth.origin} as it lists "
        f"them ({examples(list(map(str, listed)))}), which is not by id or name. Give each its image_id or file_name."
    )
    return source.with_warnings(warning_codes.IMAGE_ORDER_ASSUMED.saying(message))

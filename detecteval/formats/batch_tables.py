"""A batch of which a side is a table of boxes. The table is read as `evaluate` reads it, and then split by image."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.data.keys import Key
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.read_side import read_alone
from detecteval.formats.readers.batch_images import Item, image_id, image_name
from detecteval.formats.readers.frameworks.items import as_items
from detecteval.formats.readers.frameworks.restated import Restated
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.request import Reading, Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.frames import is_frame
from detecteval.geometry.registry import geometry_named

_NAMES = ("predictions", "targets")


def items_of_tables(predictions: Any, targets: Any, reading: Reading) -> list[Sequence[Item]]:
    """The predictions and the targets. The images are those of a side that is a list, or else of both tables."""
    if not geometry_named(reading.geometry).is_plain_box:
        raise InputError(
            f"A table in a batch holds plain boxes. For {spell('iou_type', reading.geometry)}, give one dict per "
            "image, or give the tables to evaluate."
        )
    sides = [reading.side(scored=name == _NAMES[0])._replace(name=name) for name in _NAMES]
    read = [
        read_alone(given, side) if is_frame(given) else as_items(given, side.name)
        for given, side in zip((predictions, targets), sides, strict=True)
    ]
    images = _images_of(*read)
    return [
        _split(own, images, side) if isinstance(own, Source) else own for own, side in zip(read, sides, strict=True)
    ]


def _images_of(predictions: Source | Sequence[Item], targets: Source | Sequence[Item]) -> list[Key]:
    if isinstance(predictions, Source) and isinstance(targets, Source):
        places = _places(predictions, targets.images)
        return [*targets.images, *(key for key, at in zip(predictions.images, places, strict=True) if at == ABSENT)]
    items = targets if isinstance(predictions, Source) else predictions
    assert not isinstance(items, Source)
    return [Key(image_id([item], f"Image {at} of the batch"), image_name([item])) for at, item in enumerate(items)]


def _places(table: Source, images: Sequence[Key]) -> list[int]:
    return ImageIndex(images, "the batch").find(table.images, table.origin)[0]


def _split(table: Source, images: Sequence[Key], side: Side) -> list[Item]:
    places = _places(table, images)
    if strays := [str(key) for key, place in zip(table.images, places, strict=True) if place == ABSENT]:
        raise InputError(
            f"{table.origin}: the other side of the batch lacks the images {examples(strays)}. "
            "Give each of its entries the image_id or file_name that the table has."
        )
    image = np.array(places, np.int32)[table.image]
    labels = np.array([key.name or key.id for key in table.classes], object)[table.label]
    columns = {"boxes": table.box, "labels": labels, "scores": table.score, "area": table.area}
    columns |= {"iscrowd": table.crowd, "difficult": table.difficult}
    if table.attributes is not None:
        columns |= {name: texts for (name, _), texts in zip(side.wanted_attributes, table.attributes.T, strict=True)}
    size_at = dict(zip(places, table.known_sizes(), strict=True))
    items: list[Item] = []
    for place, key in enumerate(images):
        rows = np.flatnonzero(image == place)
        item = Restated({name: column[rows] for name, column in columns.items() if column is not None})
        item.update(image_id=key.id, file_name=key.name, orig_size=size_at[place][::-1] if place in size_at else None)
        item.layout, item.own_format = table.layout, side.stated_layout or table.layout
        item.warnings = table.warnings
        items.append(item)
    return items

"""Finding the objects in JSON of any nesting: wrapped, grouped by image, or as lists side by side."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, examples
from detecteval.formats.readers.box_columns import singular
from detecteval.formats.readers.box_sides import kind_of
from detecteval.formats.readers.json_fields import (
    BOX_KEYS,
    CLASS_KEYS,
    IMAGE_KEYS,
    MODE_KEY,
    Fields,
    box_of,
    class_column,
    class_of,
    fields_of,
    image_of,
    is_column,
    is_nested,
    names_of,
    plain_names,
    plain_value,
    score_of,
    size_of,
    unsure_image_of,
)
from detecteval.formats.readers.other_columns import WHEREABOUTS

if TYPE_CHECKING:
    from detecteval.formats.readers.json_shapes import ShapeSpotter

_PREDICTED = plain_names("predictions", "prediction", "preds", "pred", "pred_instances")
_FOUND = (*_PREDICTED, "detections", "dets", "results", "outputs")
_TRUE = plain_names("annotations", "annotation", "ground_truth", "gt", "gt_instances", "targets")
_USUAL = frozenset((*_FOUND, *_TRUE, *BOX_KEYS, "objects", "instances"))
_INHERITED = frozenset((MODE_KEY, *plain_names(*WHEREABOUTS)))


class Around(NamedTuple):
    """What the records around a node say."""

    place: str
    image: Key | None = None
    file: Key | None = None  # the image that the file is named after; it serves if nothing in the file names one
    size: tuple[Any, Any] | None = None
    inherited: Mapping[str, Any] = {}  # the fields that hold for all that is inside, such as a video's name
    in_folder: bool = False  # only then is the file's name surer than a bare id

    def at(self, step: str) -> "Around":
        return Around(self.place + step, *self[1:])

    def inside(self, fields: Fields, *, is_object: bool) -> "Around":
        image = image_of(fields) or self.image
        file = self.file
        if image is None and not is_object:
            if file is None:
                image = unsure_image_of(fields)
            elif not self.in_folder:
                file = unsure_image_of(fields) or file
        size = size_of(fields, is_object=is_object) or self.size
        inherited = {**self.inherited, **{name: fields[name] for name in _INHERITED.intersection(fields)}}
        return Around(self.place, image, file, size, inherited, self.in_folder)


class Entry(NamedTuple):
    """An object, or with no `fields` an image that has none."""

    around: Around
    fields: Fields | None = None
    record: Any = None


class Walk:
    """Goes through the JSON of one side."""

    def __init__(self, *, scored: bool, spotter: "ShapeSpotter | None" = None) -> None:
        self.outer_records: list[Mapping[Any, Any]] = []  # those that hold others
        self._scored = scored
        self._spotter = spotter  # for shapes that need no plain box

    def entries(self, node: Any, around: Around) -> Iterator[Entry]:
        if isinstance(node, list | tuple) and (not node or is_nested(node[0]) or self._holds_boxes(node)):
            return self.of_items(node, [f"[{position}]" for position in range(len(node))], around)
        if isinstance(node, dict | Mapping):
            return self._of_record(node, around)
        return iter([Entry(around, {}, node)])

    def of_items(self, items: Sequence[Any], steps: Sequence[str], around: Around) -> Iterator[Entry]:
        """`steps` give each item's place."""
        if not items:
            yield Entry(around)
        for item, step in zip(items, steps, strict=True):
            inner = around.at(step)
            if around.file and len(items) > 1 and not self._is_object(item):
                inner = inner._replace(file=None)  # these are several images, so none is the file's
            yield from self.entries(item, inner)

    def _fields(self, record: Mapping[Any, Any]) -> Fields:
        return fields_of(record, scored=self._scored)

    def _has_box(self, fields: Fields) -> bool:
        return box_of(fields, scored=self._scored) is not None or bool(self._spotter and self._spotter.has_one(fields))

    def _has_columns(self, fields: Fields) -> bool:
        return _box_columns(fields, scored=self._scored) or bool(self._spotter and self._spotter.has_a_list(fields))

    def _is_object(self, node: Any) -> bool:
        if not isinstance(node, dict | Mapping):
            return not is_nested(node)
        fields = self._fields(node)
        return score_of(fields) is not None or (self._has_box(fields) and class_column(fields) is None)

    def _holds_boxes(self, node: Any) -> bool:
        if isinstance(node, list | tuple):
            return any(map(self._holds_boxes, node))
        if not isinstance(node, Mapping):
            return False
        return self._has_box(self._fields(node)) or any(map(self._holds_boxes, node.values()))

    def _of_record(self, record: Mapping[Any, Any], around: Around) -> Iterator[Entry]:
        fields = self._fields(record)
        if class_column(fields) is not None and self._has_columns(fields):
            self.outer_records.append(record)
            return _side_by_side(fields, around)
        if self._has_box(fields):
            return iter([Entry(around.inside(fields, is_object=True), fields, record)])
        if _is_keyed(fields, around):
            return self._of_keyed(record, around)
        key = self._key_of_objects(record, around)
        if key is not None:
            self.outer_records.append(record)
            return self.entries(record[key] or [], around.inside(fields, is_object=False).at(f", {key}"))
        if _says_nothing(fields):
            return iter([Entry(around.inside(fields, is_object=False))])
        return iter([Entry(around.inside(fields, is_object=True), fields, record)])

    def _key_of_objects(self, record: Mapping[Any, Any], around: Around) -> Any:
        """This side's usual key, or else the only one with boxes under it."""
        all_names = zip(record, names_of(tuple(map(str, record)), scored=self._scored), strict=True)
        names = {key: name for key, name in all_names if name and isinstance(record[key], list | tuple | Mapping)}
        own = [key for key, name in names.items() if name in (_FOUND if self._scored else _TRUE)]
        if len(own) == 1:
            return own[0]
        others = [key for key, name in names.items() if self._scored or name not in _PREDICTED]
        holding = [key for key in others if self._holds_boxes(record[key])]
        if len(holding) > 1:
            raise _several_sets(around, holding)
        return holding[0] if holding else next(iter(own), None)

    def _of_keyed(self, record: Mapping[Any, Any], around: Around) -> Iterator[Entry]:
        """Each key is an image. If one holds several images, the keys may be models or splits."""
        for key, node in record.items():
            identifier = to_id(key)
            image = Key(identifier) if isinstance(identifier, int) else Key(None, to_name(key))
            entries = list(self.entries(node, around.at(f", {key!r}")._replace(image=image)))
            if len(record) > 1 and len({entry.around.image for entry in entries}) > 1:
                raise _several_sets(around, list(record))
            yield from entries


def _several_sets(around: Around, keys: list[Any]) -> InputError:
    return InputError(f"{around.place}: holds several sets of boxes, under {examples(keys)}. Keep only one.")


def _is_keyed(fields: Fields, around: Around) -> bool:
    """Whether its keys are images."""
    if around.image is not None or not fields or not fields.keys().isdisjoint((*_USUAL, "images", "data")):
        return False
    first = next(iter(fields))
    is_wrapper = len(fields) == 1 and first.isalpha()
    if is_wrapper and around.file is not None:
        return False
    return any(all(isinstance(value, kind) for value in fields.values()) for kind in (list | tuple, Mapping))


def _says_nothing(fields: Fields) -> bool:
    """Whether it is the record of an empty image, and neither a broken object nor something unknown."""
    if score_of(fields) is not None or class_of(fields | {"name": None}) != Key(None):
        return False
    values = {name: plain_value(value) for name, value in fields.items()}
    lists = [value for value in values.values() if isinstance(value, list | tuple)]
    usual = [values[name] for name in _USUAL.intersection(values)]
    if any(value and is_nested(value[0]) for value in lists) or not all(map(_is_empty, usual)):
        return False
    return bool(usual) or not all(lists) or fields.keys() <= IMAGE_KEYS


def _is_empty(value: Any) -> bool:
    return all(map(_is_empty, map(plain_value, value.values()))) if isinstance(value, Mapping) else not value


def _box_columns(fields: Fields, *, scored: bool) -> bool:
    """Whether it has a list of boxes, or a list for each coordinate."""
    box = box_of(fields, scored=scored)
    if box is not None:
        return box.outline is not None or is_nested(box.numbers[0])
    columns = [fields[name] for name in BOX_KEYS if is_column(fields.get(name))]
    return any(not len(column) or not _has_own_class(column[0], scored=scored) for column in columns)


def _has_own_class(box: Any, *, scored: bool) -> bool:
    return isinstance(box, Mapping) and class_of(fields_of(box, scored=scored)) != Key(None)


def _side_by_side(fields: Fields, around: Around) -> Iterator[Entry]:
    classes = class_column(fields)
    assert classes is not None
    count = len(fields[classes])
    columns = {}
    for name, value in fields.items():
        if not is_column(value) or (singular(name) in CLASS_KEYS and name != classes):
            continue
        if len(value) == count:
            columns[singular(name)] = plain_value(value)
        elif name in BOX_KEYS or kind_of(name) in ("score", "crowd", "difficult"):
            raise InputError(
                f"{around.place}: {classes} has {count:,} entries, but {name} has {len(value):,}. "
                "Give one for each box in every list."
            )
    around = around.inside(fields, is_object="width" in columns)
    if not count:
        yield Entry(around)
    for row in range(count):
        own = {name: column[row] for name, column in columns.items()}
        yield Entry(around.inside(own, is_object=True).at(f", box {row}"), own, own)

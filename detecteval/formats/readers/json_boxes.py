"""JSON of boxes that is not COCO's. Each object is restated as a COCO record, and read as one."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Array, Indices
from detecteval.data.keys import Key, stem_of, to_name
from detecteval.data.problems import InputError, examples, quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import plain_stem, plain_suffix, read_text
from detecteval.formats.files.folders import with_suffix
from detecteval.formats.files.json_text import JSON_SUFFIXES, Parsed, parse_json_or_lines
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_modes import with_box_modes
from detecteval.formats.readers.coco_lists import lists_beside, with_lists
from detecteval.formats.readers.coco_records import is_plain_box, read_records
from detecteval.formats.readers.json_fields import MODE_KEY, Box, Fields, box_of, class_of, details_of, score_of
from detecteval.formats.readers.json_foreign import refuse_foreign
from detecteval.formats.readers.json_keys import unused_key_warnings, warnings_of_merged_images
from detecteval.formats.readers.json_shapes import ShapeSpotter, with_stated_shapes
from detecteval.formats.readers.json_tree import Around, Entry, Walk
from detecteval.formats.readers.registry import without_logs
from detecteval.formats.source.image_files import images_among, with_images_beside
from detecteval.formats.source.object_ids import Stated, id_of, ids_among_fields
from detecteval.formats.source.outlines import is_turned, warnings_of_turned
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.formats.source.splits import files_of_split, warnings_of_pooled_records
from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import POINTS, SHAPE_KEYS, SOLID_BOXES, TURNED_BOXES, geometry_named

_REMEDY = "Give a COCO document with images, categories and annotations, or a list of results."


def read_object(given: Any, side: Side) -> Source:
    return _read_document(Parsed(given), side.name, None, side)


def read_file(parsed: Parsed, path: Path, side: Side) -> Source:
    return _read_document(parsed, str(path), Key(None, to_name(plain_stem(path))), side)


def read_folder(folder: Path, side: Side) -> Source:
    """A file per image, named after it unless its records name one."""
    files, warnings = files_of_split(folder, ".json", side)
    if side.scored:  # in the truth, a file without boxes lists its image
        files = without_logs(files)
    named = [item for suffix in JSON_SUFFIXES for item in with_suffix(files, suffix).items()]
    if not named:
        raise InputError(f"{folder}: this is a folder without JSON files. Give a file, or a folder with one per image.")
    rows = _Rows(side)
    file_of_image: dict[Key | None, str] = {}
    for name, file in named:
        text, of_encoding = read_text(Path(file), side.options["encoding"])
        warnings += of_encoding
        parsed = parse_json_or_lines(text, file, plain_suffix(Path(file)))
        for entry in rows.entries(parsed, Around(file, file=Key(None, to_name(name)), in_folder=True)):
            image = entry.around.image or entry.around.file
            if image is not None and file_of_image.setdefault(image, file) != file:
                raise InputError(
                    f"{file_of_image[image]} and {file} both hold the image {str(image)!r}. Give each image one file; "
                    "if these are different models, give each file to compare."
                )
            rows.add(entry, image)
    source = rows.source(str(folder)).with_warnings(*warnings)
    if side.seeks_images and all(key.name for key in source.images):
        return with_images_beside(source, {stem_of(str(key)) for key in source.images}, images_among(files))
    return source


def _read_document(parsed: Parsed, origin: str, file: Key | None, side: Side) -> Source:
    document = parsed.value
    rows = _Rows(side)
    for entry in rows.entries(parsed, Around(origin, file=file)):
        is_empty = entry.fields is None  # then the file's name is as likely that of a run as that of an image
        rows.add(entry, entry.around.image or (None if is_empty else entry.around.file))
    if not document or rows.are_unknown():
        content = f"the keys {examples(list(document))}" if isinstance(document, Mapping) else quoted(document)
        raise InputError(f'{origin}: found {content}, but no list of "annotations" or other boxes. {_REMEDY}')
    source = rows.source(origin)
    lists = lists_beside(document) if isinstance(document, Mapping) else {}
    for section, keys in (("images", source.images), ("categories", source.classes)):
        if any(key.id is None and key.name is not None for key in keys):
            lists.pop(section, None)
    indexed = source.indexed and not lists.get("categories")
    return with_lists(dataclasses.replace(source, indexed=indexed), lists, scored=side.scored)


def _is_plain(box: Box) -> bool:
    return not box.is_list or is_plain_box(box.numbers)


class _Rows:
    """Gathers the objects and the images of one side."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._geometry = geometry_named(side.reading.geometry)
        self._spotter = ShapeSpotter(self._geometry, scored=side.scored) if self._geometry.is_few_numbers else None
        self._walk = Walk(scored=side.scored, spotter=self._spotter)
        self._sizes: dict[Key, tuple[Any, Any] | None] = {}  # of every image
        self._layout: str | None = None
        self._has_ids = False
        self._outlines = 0
        self._turned = 0
        self._unknown = 0
        self._whereabouts: list[tuple[Key, Mapping[str, Any]]] = []  # of every entry
        self._objects_in_file = 0
        # Per object:
        self._fields: list[Fields] = []
        self._measured: list[Fields] = []
        self._places_in_file: list[int] = []
        self._given: list[Any] = []
        self._records: list[dict[str, Any]] = []
        self._places: list[str] = []
        self._modes: list[object] = []
        self._faults: dict[int, str] = {}

    def entries(self, parsed: Parsed, around: Around) -> Iterable[Entry]:
        refuse_foreign(parsed.value, around.place)
        self._objects_in_file = 0
        try:
            if parsed.lines is None:
                yield from self._walk.entries(parsed.value, around)
            else:
                yield from self._walk.of_items(parsed.value, [f", line {line:,}" for line in parsed.lines], around)
        except RecursionError:
            raise InputError(f"{around.place}: nested too deep to hold boxes. {_REMEDY}") from None

    def add(self, entry: Entry, image: Key | None) -> None:
        if image is not None and self._sizes.get(image) is None:
            self._sizes[image] = entry.around.size
        if image is not None and entry.around.inherited:
            self._whereabouts.append((image, entry.around.inherited))
        if entry.fields is not None:
            self._add_object(entry, image)

    def _add_object(self, entry: Entry, image: Key | None) -> None:
        assert entry.fields is not None
        box = box_of(entry.fields, scored=self._side.scored)
        label = class_of(entry.fields)
        has_shape = self._spotter is not None and (box is not None or self._spotter.has_one(entry.fields))
        if has_shape and box is not None and not _is_plain(box):
            box = None
        if box is not None:
            self._note(box, entry.fields)
        elif not has_shape and label == Key(None) and isinstance(entry.record, Mapping):
            self._unknown += 1
        if fault := self._fault(entry, image, label, box, has_shape=has_shape):
            self._faults[len(self._records)] = fault
        image = image or Key(None)
        record = {"image_id": image.id, "file_name": image.name, "category_id": label.id, "category_name": label.name}
        record |= {"bbox": box and box.numbers, "score": score_of(entry.fields), **details_of(entry.fields)}
        self._records.append(record)
        self._given.append(entry.record)
        self._objects_in_file += 1
        if self._spotter is not None:
            self._measured.append({MODE_KEY: entry.around.inherited.get(MODE_KEY)} | entry.fields)
        if not self._side.scored:
            self._fields.append(entry.fields)
            self._places_in_file.append(self._objects_in_file)
        self._places.append(entry.around.place)
        self._modes.append(entry.around.inherited.get(MODE_KEY) if box and box.is_list else None)

    def _note(self, box: Box, fields: Fields) -> None:
        self._layout = self._layout or box.layout
        self._has_ids |= "categoryid" in fields
        if box.outline is not None:
            self._outlines += 1
            self._turned += is_turned(box.outline)

    def _fault(self, entry: Entry, image: Key | None, label: Key, box: Box | None, *, has_shape: bool) -> str | None:
        if not isinstance(entry.record, Mapping):
            return f'{quoted(entry.record)} is not an object. Write each as {{"label": ..., "bbox": ...}}.'
        if box is None and not has_shape:
            return self._fault_of_no_box(entry)
        if box is not None and box.layout != self._layout:
            return f"the box is given as {box.layout}, and the first as {self._layout}. Write them all alike."
        if image is None:
            return "image_id is missing, and nothing else names the image. Add it, or file_name."
        if label == Key(None):
            return "category_id is missing, and nothing else gives the class. Add it, or label."
        return None

    def _fault_of_no_box(self, entry: Entry) -> str:
        if self._geometry.is_few_numbers:
            return f"neither {self._geometry.record_key} nor bbox is in {quoted(entry.record)}. Add one."
        fields = entry.fields or {}
        if "rbox" in fields:
            advice = spell("iou_type", TURNED_BOXES)
            return f"rbox is not read as an upright box. Give {advice}, or add poly, with the corners, or bbox."
        missing = f"the bbox is missing from {quoted(entry.record)}."
        for name in (TURNED_BOXES, SOLID_BOXES, POINTS):
            if SHAPE_KEYS[name] in fields:
                return f"{missing} Add it, or give {spell('iou_type', name)}."
        return f"{missing} Add it, or xmin, ymin, xmax and ymax."

    def are_unknown(self) -> bool:
        """Whether no record looks like an object at all."""
        return 0 < self._unknown == len(self._records)

    def _object_ids(self, image: Indices) -> Array:
        def values_under(title: str) -> Stated:
            name = header_key(title)
            return [id_of(fields[name]) if name in fields else None for fields in self._fields]

        return ids_among_fields(values_under, image, np.array(self._places_in_file, np.int64))

    def source(self, origin: str) -> Source:
        scored = self._side.scored
        geometry = self._geometry
        columns = read_records(
            self._records, scored=scored, shape=geometry.record_key, named=True, needs_scores=self._side.needs_scores
        )
        columns = columns._replace(ids=self._object_ids(columns.image))
        images = list(dict.fromkeys([*columns.images, *self._sizes]))
        sizes = [list(map(number_of, self._sizes.get(image) or (None, None))) for image in images]
        source = Source(
            origin=origin,
            format="json",
            **columns._replace(images=images, faults=columns.faults | self._faults).for_source(scored=scored),
            images_as_listed=list(self._sizes),  # `images` has the empty ones last
            sizes=np.array(sizes, np.float64).reshape(-1, 2),
            indexed=not self._has_ids and all(key.name is None for key in columns.classes),
            layout=self._layout or "xywh",
            attributes=self._side.attributes_of(self._given, origin),
            place=self._places.__getitem__,
        )
        outer = self._walk.outer_records
        source = with_box_modes(source, self._modes).with_warnings(
            *warnings_of_pooled_records([*outer, *self._given], origin, self._side),
            *warnings_of_merged_images(self._whereabouts, origin),
            *warnings_of_turned(self._turned if geometry.is_plain_box else 0, origin),
            *unused_key_warnings(
                source, self._given, outer, of_boxes=geometry.is_plain_box, read=("rbox",) if self._outlines else ()
            ),
        )
        if geometry.is_few_numbers:
            return with_stated_shapes(source, self._measured, self._side)
        return source if geometry.is_plain_box else with_shapes(source, columns.shapes, geometry.name)

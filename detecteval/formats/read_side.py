"""Reading one side, whatever its format, and mending it as the options say."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detecteval.data import warning_codes
from detecteval.data.keys import Key, to_id, to_name
from detecteval.data.problems import InputError, examples, quoted
from detecteval.data.progress import announce
from detecteval.data.spelling import spell
from detecteval.formats.checks.rows import checked
from detecteval.formats.files.decoding import first_text, plain_suffix, unreadable
from detecteval.formats.readers.coco import read_coco, read_coco_file
from detecteval.formats.readers.registry import detect_format, format_named
from detecteval.formats.source.request import Reading, Side
from detecteval.formats.source.source import Source


def read_truth(given: Any, reading: Reading) -> Source:
    source = _read_side(given, reading.side(scored=False))
    if reading.options["names"] is not None and source.indexed and not source.has_class_names:
        source = _named(source, reading, scored=False)
    if reading.options["images"] is not None:
        from detecteval.formats.source.image_files import images_under, with_image_files

        if not Path(reading.options["images"]).is_dir() or not (found := images_under(Path(reading.options["images"]))):
            raise InputError(f"{reading.options['images']}: --images needs a folder with image files. Check the path.")
        source = with_image_files(source, found, str(reading.options["images"]))
    return checked(source, scored=False, skip_invalid=reading.options["skip_invalid"])


def read_predictions(given: Any, name: str, truth: Source, reading: Reading) -> Source:
    side = reading.side(scored=True)._replace(name=name, pose=truth.pose, offset=reading.options["class_offset"])
    source = _with_ids_to_join(_read_side(given, side), truth, reading)
    if source.offset != reading.options["class_offset"]:
        source = source.shifted(reading.options["class_offset"])
        if source.has_class_names and truth.has_class_names:
            raise InputError(
                f"{source.origin}: its classes join by name, so --class-offset would do nothing. Use --rename."
            )
    # An id is not an index. It is named only where it has no id to meet.
    numbered = source.indexed or all(key.id is None for key in truth.classes)
    if reading.options["names"] is not None and not source.has_class_names:
        if numbered:
            source = _named(source, reading, scored=True)
        elif not truth.indexed:
            message = (
                f"--names was not used: the class numbers of {source.origin} are ids, which join the truth's ids. "
                "--class-offset and --rename change them."
            )
            source = source.with_warnings(warning_codes.NAMES_UNUSED.saying(message))
    if reading.options["rename"]:
        source = _renamed(source, truth, reading.options["rename"])
    if reading.options["box_format"]:
        source = dataclasses.replace(source, layout=reading.options["box_format"])
    return checked(source, scored=True, skip_invalid=reading.options["skip_invalid"])


def _with_ids_to_join(source: Source, truth: Source, reading: Reading) -> Source:
    """Where class numbers are to meet the truth's ids, and are neither indices nor places in the file's own list."""
    if source.format in ("table", "openimages") and source.indexed:
        has_ids = any(isinstance(key.id, int) for key in truth.classes)
        return dataclasses.replace(source, indexed=reading.options["names"] is not None or not has_ids)
    if source.format == "coco" and any(key.name is None and key.id is not None for key in source.classes):
        named = {key for key in source.classes if key.name is not None}
        if named and named <= set(truth.classes):  # a copy of the truth's list, which the ids do not keep to
            return dataclasses.replace(source, classes=[Key(key.id) for key in source.classes])
    return source


def _read_side(given: Any, side: Side) -> Source:
    origin = side.name
    if not isinstance(given, str | os.PathLike):
        given = getattr(given, "dataset", given) if not hasattr(given, "columns") else given  # pycocotools' COCO
        if side.scored and getattr(given, "shape", None) == (0, 0):
            given = []
        elif hasattr(given, "columns") or (
            isinstance(given, Mapping) and given and "annotations" not in given and "images" not in given
        ):
            return format_named("table").read(given, side)
        if not isinstance(given, Mapping | list | tuple):
            raise InputError(
                f"{origin} is {quoted(given)}. Give a path, COCO dicts or lists, a COCO object or a DataFrame."
            )
        if side.columns is not None:
            raise InputError(
                f"{origin}: {spell(side.columns_option)} is for text files and tables, and this is coco. Leave it out."
            )
        return read_coco(given, origin, scored=side.scored, geometry=side.reading.geometry)
    announce(f"Reading {given}")
    path = Path(given)
    try:
        path.stat()
    except OSError as error:
        raise unreadable(path, error) from None
    form = side.format or detect_format(path)
    if side.columns is not None:
        if form not in ("yolo", "darknet", "text", "table", "openimages"):
            raise InputError(
                f"{path}: {spell(side.columns_option)} is for text files and tables, and this is {form}. Leave it out."
            )
        form = form if form in ("table", "openimages") and not _is_plain_rows(path) else "text"
    elif side.options["split"] and not side.scored and form in ("coco", "text"):
        raise InputError(f"{path}: --split is for data sets with splits, and this is {form}. Leave it out.")
    if form == "coco":
        return read_coco_file(
            path, scored=side.scored, geometry=side.reading.geometry, encoding=side.options["encoding"]
        )
    return format_named(form).read(path, side)


def _is_plain_rows(path: Path) -> bool:
    """Text whose header, if it has one, is its first line."""
    from detecteval.formats.readers.yolo_rows import is_header, split_line

    start = first_text(path)
    if start.startswith(("PAR1", "PK\x03\x04")) or plain_suffix(path) == ".xls":
        return False
    headers = [is_header(split_line(line)) for line in start.splitlines()[:-1] if line.strip() and line[0] != "#"]
    return not any(headers[1:]) or headers[0]


def _named(source: Source, reading: Reading, *, scored: bool) -> Source:
    from detecteval.formats.source.class_names import read_names, with_names

    return with_names(source, read_names(reading.options["names"], reading.options["encoding"]), scored=scored)


def _renamed(source: Source, truth: Source, renames: Mapping[Any, Any]) -> Source:
    """Gives the predictions' classes, known by name or number, the keys of the truth's."""
    targets = {str(key.id): key for key in truth.classes} | {str(key): key for key in truth.classes}
    wanted: dict[str, Key] = {}
    for old, new in renames.items():
        if (target := targets.get(to_name(new) or "")) is None:
            known = examples([str(key) for key in truth.classes], most=12)
            raise InputError(f"--rename: the truth has no class {new!r}, only {known}. Give PREDICTED=TRUE.")
        # A bare id would be taken for an index again.
        as_text = source.indexed and not truth.indexed and not truth.has_class_names
        wanted[str(to_id(old))] = Key(None, str(target)) if as_text else target
    classes = [wanted.get(str(key), wanted.get(str(key.id), key)) for key in source.classes]
    unused = [old for old in wanted if not any(old in (str(key), str(key.id)) for key in source.classes)]
    message = f"--rename names {examples(unused)}, which {source.origin} does not have. Check the spelling."
    return dataclasses.replace(source, classes=classes).with_warnings(
        *[warning_codes.RENAME_UNUSED.saying(message)] * bool(unused)
    )

"""The way into JSON of boxes, in a file or in memory. Its content decides between COCO's reader and the general one."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from detecteval.formats.files.decoding import plain_suffix, read_text
from detecteval.formats.files.json_text import lines_as_list, parse_json_or_lines
from detecteval.formats.readers import coco
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source


def read(given: Any, side: Side) -> Source:
    """`given` is a Path, or parsed JSON."""
    if isinstance(given, Path) and not given.is_dir():
        return _read_file(given, side)
    source = None if isinstance(given, Path) else coco.read_parsed(given, side.name, side)
    if source is not None:
        return source
    from detecteval.formats.readers import json_boxes

    return json_boxes.read_folder(given, side) if isinstance(given, Path) else json_boxes.read_object(given, side)


def _read_file(path: Path, side: Side) -> Source:
    if side.options["split"]:
        from detecteval.formats.source.splits import refuse_split_of_one_file

        refuse_split_of_one_file(path, side)
    origin = str(path)
    is_file = path.is_file()  # a pipe can be read only once
    source = coco.read_by_scanner(path, origin, side) if is_file else None
    if source is not None:
        return source

    text, warnings = read_text(path, side.options["encoding"])
    is_new_to_the_scanner = not is_file or warnings or path.suffix == ".gz"
    source = _scanned_lines(text, origin, side)
    if source is None and is_new_to_the_scanner:
        source = coco.read_by_scanner(text.encode(), origin, side)
    if source is None:
        source = _read_text(text, path, side)
    return source.with_warnings(*warnings)


def _scanned_lines(text: str, origin: str, side: Side) -> Source | None:
    listed = lines_as_list(text)
    if listed is None:
        return None
    as_list, lines = listed
    source = coco.read_by_scanner(as_list, origin, side)
    if source is None or source.image.size != len(lines):
        return None
    return _placed_by_line(source, lines)


def _read_text(text: str, path: Path, side: Side) -> Source:
    parsed = parse_json_or_lines(text, str(path), plain_suffix(path))
    source = coco.read_parsed(parsed.value, str(path), side)
    if source is not None:
        return source if parsed.lines is None else _placed_by_line(source, parsed.lines)
    from detecteval.formats.readers import json_boxes

    return json_boxes.read_file(parsed, path, side)


def _placed_by_line(source: Source, lines: Sequence[int]) -> Source:
    origin = source.origin
    return dataclasses.replace(source, place=lambda row: f"{origin}, line {lines[row]:,}")

"""One text file per class, with a column of images: the results of the VOC kit, and of the tools that follow it."""

import bisect
import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Array
from detecteval.data.keys import Key, bare_stem, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.files.decoding import first_text, read_text
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_columns import ONLY_CLASS, named_roles
from detecteval.formats.readers.yolo_labels import read_text_boxes
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.formats.tables.lines import split_line
from detecteval.geometry.layouts import SURELY_PIXELS

_KIT_COLUMNS = "image,score,xmin,ymin,xmax,ymax"
_ROWS_SEEN = 5  # of each file, to tell what it is
# As in comp4_det_test_cat, comp4_SALT_det_val_cat, det_test_cat and DOTA's Task2_plane.
_KIT_NAME = re.compile(
    r"(?P<run>(.*/)?(comp\d[^/]*?_det_[^/_]+_|(det_(train|val|test)[^/_]*|Task[12])_(?=[^\W\d])))(?P<label>[^/]+)"
)


def are_files_of_classes(files: Mapping[str, str], side: Side) -> bool:
    """`files` are by their names without suffix. A name alone proves nothing: an image or a part may have any."""
    if side.truth is None:
        return False
    matches = _kit_matches(files)
    if side.columns is None:
        return bool(matches) and _hold_kit_rows(matches, files, side.truth, side)
    roles = named_roles(side)
    # Plain numbers are more often those of parts than of classes.
    labels = [match["label"] for match in matches] or [name for name in files if not name.isdigit()]
    return "image" in roles and "class" not in roles and bool(side.true_classes_among(labels) - {ONLY_CLASS})


def _kit_matches(files: Mapping[str, str]) -> list[re.Match[str]]:
    return [match for match in map(_KIT_NAME.fullmatch, files) if match]


def _hold_kit_rows(matches: Sequence[re.Match[str]], files: Mapping[str, str], truth: Source, side: Side) -> bool:
    """Rather than YOLO's. The first field cannot tell, since an image may be a number, and a class a name."""
    images = set(map(bare_stem, truth.images))
    if any(match.string.rpartition("/")[2] in images for match in matches):
        return False
    rows = [row for match in matches for row in first_text(Path(files[match.string])).splitlines()[:_ROWS_SEEN]]
    if rows:
        return any(map(_has_corner_in_pixels, rows))
    return bool(side.true_classes_among(match["label"] for match in matches))


def _has_corner_in_pixels(row: str) -> bool:
    """Where the kit has xmax and ymax, YOLO has fractions or a score."""
    corner = split_line(row)[4:6]
    return len(corner) == 2 and all(number_of(cell) > SURELY_PIXELS for cell in corner)


def read_files_of_classes(files: Mapping[str, str], origin: str, side: Side) -> Source:
    matches = _kit_matches(files)
    if not matches:
        return _joined(_read_each(files, side), origin)
    refuse_several_runs(matches, origin)
    if matches[0]["run"].endswith("Task1_") and side.columns is None:
        raise InputError(
            f"{origin}: DOTA's Task1 files have an image, a score and four corners in each row. For such rows, give "
            f"{spell('pred_format', 'dota')}; call files of upright boxes Task2_CLASS.txt."
        )
    of_class = {match["label"]: files[match.string] for match in matches}
    source = _joined(_read_each(of_class, side._replace(columns=side.columns or _KIT_COLUMNS)), origin)
    others = sorted(files.keys() - {match.string for match in matches})
    return source.with_warnings(*warnings_of_others(others, origin))


def refuse_several_runs(matches: Sequence[re.Match[str]], origin: str) -> None:
    runs = list(dict.fromkeys(match["run"] for match in matches))
    if len(runs) > 1:
        patterns = examples([f"{run}*" for run in runs])
        raise InputError(f"{origin}: holds the results of several runs or splits ({patterns}). Give each a folder.")


def warnings_of_others(names: list[str], origin: str) -> list[CodedWarning]:
    if not names:
        return []
    message = (
        f"{origin} has one file of boxes per class. {counted(len(names), 'other text file')} ({examples(names)}) "
        "went unread; name any that hold boxes like the rest."
    )
    return [warning_codes.DATA_UNUSED.saying(message)]


def _read_each(files: Mapping[str, str], side: Side) -> dict[str, Source]:
    return {name: _read_one(path, side) for name, path in files.items()}


def _read_one(path: str, side: Side) -> Source:
    text, _ = read_text(Path(path), side.options["encoding"])
    if text.strip():
        return read_text_boxes({"": path}, path, side)
    return read_text_boxes({}, path, side._replace(columns=None))  # a class that was never found


def _joined(of_class: Mapping[str, Source], origin: str) -> Source:
    parts = list(of_class.values())
    counts = [part.image.size for part in parts]
    starts = [0, *itertools.accumulate(counts)]
    images = list(dict.fromkeys(image for part in parts for image in part.images))
    code_of = {image: code for code, image in enumerate(images)}
    image = [np.array([code_of[key] for key in part.images], np.int32)[part.image] for part in parts]
    indexed = all(isinstance(to_id(name), int) for name in of_class)
    filled = [part for part in parts if part.image.size] or parts

    def place(row: int) -> str:
        file = bisect.bisect_right(starts, row) - 1
        return parts[file].place(row - starts[file])

    def column(name: str) -> Array | None:
        pieces = [getattr(part, name) for part in filled]
        if all(piece is None for piece in pieces):
            return None
        blanks = (np.zeros(part.image.size, bool) for part in filled)
        return np.concatenate([blank if piece is None else piece for piece, blank in zip(pieces, blanks, strict=True)])

    return Source(
        origin=origin,
        format="text",
        images=images,
        classes=[Key(to_id(name)) if indexed else Key(None, to_name(name)) for name in of_class],
        indexed=indexed,
        image=np.concatenate(image),
        label=np.repeat(np.arange(len(parts), dtype=np.int32), counts),
        box=np.concatenate([part.box for part in parts]),
        layout=filled[0].layout,
        score=column("score"),
        difficult=column("difficult"),
        crowd=column("crowd"),
        ids=column("ids"),
        place=place,
        faults={
            start + row: fault for start, part in zip(starts, parts, strict=False) for row, fault in part.faults.items()
        },
        warnings=[warning for part in parts for warning in part.warnings],
    )

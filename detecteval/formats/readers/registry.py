"""The formats of boxes, each declared once. Detection, the help and the refusals all read `FORMATS`.

To add a format, write a module in this package with `read(given, side) -> Source`, and append an entry to `FORMATS`.
"""

import importlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sized
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from detecteval.data.problems import InputError
from detecteval.formats.files.decoding import (
    BINARY_TABLE_SUFFIXES,
    TABLE_SUFFIXES,
    first_text,
    plain_stem,
    plain_suffix,
)
from detecteval.formats.files.folders import PickedFiles, files_under, with_suffix
from detecteval.formats.files.json_text import JSON_LINES_SUFFIXES, JSON_SUFFIXES
from detecteval.formats.readers.roots import is_voc_root, is_yolo_root

if TYPE_CHECKING:
    from detecteval.formats.source.request import Side
    from detecteval.formats.source.source import Source

_SETTINGS_SUFFIXES = (".yaml", ".yml", ".data")
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".pt", ".pth", ".npy", ".npz", ".joblib")
_HEADER_OF_BOXES = (
    r"(?im)^.*\b(image|file|img|seriesuid)\w*\b.*"
    r"\b(x_?min|x[01]?|c?xn?|left|bbox|x_center|center_x|coord_?x|x_mm|x_px)\b"
)
_KEY_OF_BOXES = r"box|xyxy|^(x_?min|x1?|cx|left|poly|obb|point|objects|annotations|predictions|detections)$"
_WRAPPERS = ("predictions", "detections", "results")
_HEADER_OF_STRINGS = r"(?i)\A.*\b(prediction|boxes)[ _]?string\b"  # Kaggle's, with all of an image's boxes in a cell

Syntax = Literal["json", "xml", "text", "settings", "binary table"]
# What a reader may honour besides plain boxes: two options, and three ranges of shapes.
Feature = Literal["columns", "split", "polygons", "depth", "all shapes"]


class Sample(NamedTuple):
    """What a file's format is told from."""

    stem: str
    suffix: str
    start: str  # its first few thousand characters
    syntax: Syntax
    has_image_column: bool | None  # None unless the user named its columns


def _never(given: object) -> bool:
    return False


class Format(NamedTuple):
    """A way of storing boxes, and what its reader can do."""

    names: tuple[str, ...]  # the first is the one that detection gives
    recognises: Callable[[Sample], bool]
    module: str  # in this package; it is imported when it is first used
    accepts: tuple[Feature, ...] = ()  # anything else is refused
    title: str = ""  # for messages, where the first name will not do
    suffixes: tuple[str, ...] = ()  # of the files that hold the boxes
    in_folder: str = ""  # a pattern for the files that make a folder one set of boxes; "*" for a file per image
    recognises_root: Callable[[Path], bool] = _never  # a data set's folder, by its layout
    recognises_object: Callable[[Any], bool] = _never  # what is given in memory
    positional_rows: bool = False  # nothing but their order says what a row's numbers are
    numbers_may_be_ids: bool = False  # class numbers are ids where the truth has ids, and otherwise indices
    lists_class_ids: bool = False  # it has a list of classes, to which its rows refer by id
    applies_layout: bool = False  # its reader itself honours the options that name the layout

    def read(self, given: Any, side: "Side") -> "Source":
        reader = importlib.import_module(f"{__package__}.{self.module}")
        source: Source = reader.read(given, side)
        return source


def _is_other_json(sample: Sample) -> bool:
    """It decides only what a folder of such files is, since one reader takes both this and COCO."""
    if sample.syntax != "json":
        return False
    keys = set(re.findall(r'"(\w+)"\s*:', sample.start))
    has_coco_records = keys & {"image_id", "file_name"} and keys & {"category_id", "category_name"}
    if has_coco_records or keys & {"images", "categories", "licenses", "segmentation"}:
        return False
    return any(re.search(_KEY_OF_BOXES, key.lower()) for key in keys)


def _is_cvat(sample: Sample) -> bool:
    return sample.syntax == "xml" and bool(re.search(r"<annotations[\s>]", sample.start))


def _is_labelme(sample: Sample) -> bool:
    if sample.syntax != "json" or '"annotations"' in sample.start:
        return False
    return bool(re.search(r'"(shapes|imagePath|imageData)"\s*:', sample.start))


def _is_dota(sample: Sample) -> bool:
    if sample.syntax != "text" or sample.has_image_column is not None:
        return False
    from detecteval.formats.readers.dota_signs import is_dota

    return is_dota(sample.stem, sample.start)


def _is_dota_root(folder: Path) -> bool:
    from detecteval.formats.readers.dota_signs import is_dota_root

    return is_dota_root(folder)


def _is_table(sample: Sample) -> bool:
    """Text is a table if it has a column of images. Without one, it is the label file of one image."""
    if sample.syntax != "text":
        return sample.syntax == "binary table"
    if re.search(_HEADER_OF_STRINGS, sample.start):
        return True
    if sample.has_image_column is not None:
        return sample.has_image_column
    return sample.suffix in TABLE_SUFFIXES or bool(re.search(_HEADER_OF_BOXES, sample.start))


def _has_columns(given: Any) -> bool:
    from detecteval.formats.tables.frames import is_frame

    if is_frame(given):
        return True
    if not isinstance(given, Mapping) or not given or "annotations" in given or "images" in given:
        return False
    return not _holds_records(given)


def _holds_records(given: Mapping[Any, Any]) -> bool:
    """A table's column may hold dictionaries too, but then there is a column of images beside it."""
    from detecteval.formats.readers.box_columns import role_of

    lists = {key: value for key, value in given.items() if isinstance(value, list | tuple)}
    firsts = [*given.values(), *(value[0] for value in lists.values() if value)]
    has_empty_wrapper = any(not lists[key] for key in _WRAPPERS if key in lists)
    if not has_empty_wrapper and not any(isinstance(value, Mapping) for value in firsts):
        return False
    columns = [key for key, value in given.items() if isinstance(value, Sized) and not isinstance(value, str | Mapping)]
    return "image" not in map(role_of, map(str, columns))


def _is_per_image(given: Any) -> bool:
    from detecteval.formats.readers.frameworks.items import is_per_image

    return is_per_image(given)


# Where several formats recognise an input, the last one takes it. So a special case follows the general one.
FORMATS: tuple[Format, ...] = (
    Format(
        names=("coco",),
        recognises=lambda sample: sample.syntax == "json",
        module="any_json",
        accepts=("all shapes",),
        title="COCO JSON",
        suffixes=JSON_SUFFIXES,
        recognises_object=lambda given: isinstance(given, Mapping | list | tuple),
        lists_class_ids=True,
    ),
    Format(
        names=("json",),
        recognises=_is_other_json,
        module="any_json",
        accepts=("split", "all shapes"),
        title="other JSON",
        suffixes=JSON_SUFFIXES,
        in_folder="*",
        numbers_may_be_ids=True,
    ),
    Format(
        names=("yolo", "darknet", "text"),
        recognises=lambda sample: sample.syntax in ("text", "settings"),
        module="yolo",
        accepts=("columns", "split", "polygons"),
        title="YOLO",
        suffixes=(".txt",),
        in_folder="*",
        recognises_root=is_yolo_root,
        recognises_object=lambda given: isinstance(given, PickedFiles),
        positional_rows=True,
    ),
    Format(
        names=("dota",),
        recognises=_is_dota,
        module="dota",
        accepts=("split",),
        title="DOTA",
        suffixes=(".txt",),
        in_folder="*",
        recognises_root=_is_dota_root,
        recognises_object=lambda given: isinstance(given, PickedFiles) and given.format == "dota",
    ),
    Format(
        names=("voc", "imagenet"),
        recognises=lambda sample: sample.syntax == "xml",
        module="voc",
        accepts=("split",),
        suffixes=(".xml",),
        in_folder="*",
        recognises_root=is_voc_root,
    ),
    Format(
        names=("cvat",),
        recognises=_is_cvat,
        module="cvat",
        accepts=("split",),
        suffixes=(".xml",),
        in_folder="annotations.xml",
    ),
    Format(
        names=("labelme",),
        recognises=_is_labelme,
        module="labelme",
        accepts=("split",),
        suffixes=(".json",),
        in_folder="*",
    ),
    Format(
        names=("table", "openimages"),
        recognises=_is_table,
        module="box_table",
        accepts=("columns", "split", "depth"),
        suffixes=TABLE_SUFFIXES,
        recognises_object=_has_columns,
        numbers_may_be_ids=True,
    ),
)
# It has no files, so no option names it.
_PER_IMAGE = Format(
    names=("batch",),
    recognises=_never,
    module="per_image",
    recognises_object=_is_per_image,
    numbers_may_be_ids=True,
    applies_layout=True,
)
_SPECIAL_FIRST = (_PER_IMAGE, *FORMATS[::-1])
_FORMAT_OF_NAME = {name: form for form in _SPECIAL_FIRST for name in form.names}
FORMAT_NAMES = tuple(name for form in FORMATS for name in form.names)
# Of two suffixes that are equally common in a folder, the earlier one tells its format.
BOX_SUFFIXES = tuple(dict.fromkeys([".xml", *(suffix for form in FORMATS for suffix in form.suffixes)]))


def format_named(name: str) -> Format:
    """`name` is one of `FORMAT_NAMES`, or the `format` of any reader's Source."""
    return _FORMAT_OF_NAME[name]


def detect_format(path: Path, *, has_image_column: bool | None = None) -> str:
    """The name of a file's or folder's format. `has_image_column` is for one whose columns the user named.

    Those are read as they are named, whatever their rows look like.
    """
    if path.is_dir():
        name = _format_of_folder(path)
        return "yolo" if name == "dota" and has_image_column is not None else name
    suffix = plain_suffix(path)
    if suffix in _PICKLE_SUFFIXES:
        raise InputError(f"{path}: such files can hold code, and are never loaded. Save the boxes as JSON or CSV.")
    # A pipe cannot be looked into, and a missing file gets its message from the reader.
    start = first_text(path) if path.is_file() else None
    sample = Sample(plain_stem(path), suffix, start or "", _syntax(suffix, start), has_image_column)
    return next(form.names[0] for form in _SPECIAL_FIRST if form.recognises(sample))


def detect_object_format(given: object) -> str | None:
    """The name of the format of something in memory; None if no reader takes it."""
    return next((form.names[0] for form in _SPECIAL_FIRST if form.recognises_object(given)), None)


def _syntax(suffix: str, start: str | None) -> Syntax:
    if suffix in BINARY_TABLE_SUFFIXES:
        return "binary table"
    if suffix in TABLE_SUFFIXES:
        return "text"
    if suffix in _SETTINGS_SUFFIXES:
        return "settings"
    if start is None:
        return "json"
    if suffix == ".xml" or start.startswith("<"):
        return "xml"
    if suffix in JSON_SUFFIXES or start.startswith(("{", "[")):
        return "json"
    return "text"


def _format_of_folder(folder: Path) -> str:
    for form in _SPECIAL_FIRST:
        if form.recognises_root(folder):
            return form.names[0]
    files = files_under(folder)
    if not files:
        return "yolo"  # what a detector leaves when it finds nothing
    first = _first_of_commonest_kind(folder, without_logs(files))
    suffix = plain_suffix(first)
    form = format_named(detect_format(first))
    if suffix in form.suffixes and fnmatchcase(first.relative_to(folder).as_posix(), form.in_folder):
        return form.names[0]
    if suffix == ".txt":
        return "yolo"  # the first file may be a note or a list among the labels
    raise InputError(
        f"{folder}: holds whole files of boxes, such as {first}. Give one file at a time; only the predictions of "
        "evaluate and compare may be in parts."
    )


def without_logs(files: dict[str, str]) -> dict[str, str]:
    """`files` are paths by name, as `files_under` gives them."""
    if not any(with_suffix(files, suffix) for suffix in JSON_LINES_SUFFIXES):
        return files  # spares the usual case the import
    from detecteval.formats.readers.logs import logs_among

    of_boxes = [Path(path) for suffix in BOX_SUFFIXES for path in with_suffix(files, suffix).values()]
    logs = logs_among(of_boxes)
    return {name: path for name, path in files.items() if Path(path) not in logs}


def _first_of_commonest_kind(folder: Path, files: dict[str, str]) -> Path:
    counts = Counter(name.lower().removesuffix(".gz").rpartition(".")[2] for name in files)
    commonest = max(BOX_SUFFIXES, key=lambda suffix: counts[suffix.removeprefix(".")])
    fitting = with_suffix(files, commonest)
    if not fitting:
        raise InputError(
            f"{folder}: holds no .txt, .xml or .json files, only such as {next(iter(files))}. "
            "Give the folder of the boxes."
        )
    paths = map(Path, fitting.values())
    first = next(paths)
    if commonest == ".txt":
        from detecteval.formats.readers.dota_signs import first_telling

        return first_telling(itertools.chain([first], paths)) or first
    if commonest in JSON_SUFFIXES:  # the file of an empty image, such as [], shows no format
        return next((path for path in (first, *paths) if re.search(r"\d", first_text(path))), first)
    return first

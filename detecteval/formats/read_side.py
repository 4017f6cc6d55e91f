"""Reading one side, whatever its format, and mending it as the options say."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.keys import Key
from detecteval.data.problems import InputError, quoted
from detecteval.data.progress import announce
from detecteval.data.spelling import spell
from detecteval.formats.checks.rows import checked
from detecteval.formats.files.decoding import unreadable
from detecteval.formats.readers.registry import FORMATS, detect_format, detect_object_format, format_named
from detecteval.formats.source.image_index import tie_order
from detecteval.formats.source.request import Reading, Side
from detecteval.formats.source.shapes import in_layout
from detecteval.formats.source.source import Source
from detecteval.geometry.registry import geometry_named


def read_truth(given: object, reading: Reading, name: str = "the truth", beside: Sequence[Any] = ()) -> Source:
    side = reading.side(scored=False)._replace(name=name, beside=beside)
    source = _read_side(given, side)
    if reading.options["names"] is not None and source.indexed and not source.has_class_names:
        from detecteval.formats.source.class_options import with_given_names

        source = with_given_names(source, side)
    if reading.options["truth_box_format"]:
        source = _with_layout(source, reading.options["truth_box_format"], side)
    if reading.options["images"] is not None:
        source = _with_images_in(source, reading.options["images"], reading.options["encoding"])
    return _checked(source, side)


def predicting_side(truth: Source, reading: Reading) -> Side:
    return reading.side(scored=True)._replace(truth=truth, pose=truth.pose, offset=reading.options["class_offset"])


def read_predictions(given: object, name: str, truth: Source, reading: Reading) -> Source:
    options = reading.options
    side = predicting_side(truth, reading)._replace(name=name)
    source = _with_ids_to_join(_read_side(given, side), truth, reading)
    source = _with_images_to_join(source, truth)
    if side.offset or options["class_positions"] or options["names"] is not None or options["rename"]:
        from detecteval.formats.source.class_options import with_mended_classes

        source = with_mended_classes(source, truth, side)
    if reading.merging and reading.merging.how == "all" and options["only_classes"] is None and truth.classes:
        from detecteval.formats.join.merged import as_one_class

        source = as_one_class(source, truth)
    if options["pred_frame"]:  # any sizes that the file states are the copies'
        source = dataclasses.replace(source, sizes=None)
    if options["box_format"]:
        source = _with_layout(source, options["box_format"], side)
    return _checked(source, side)


def read_alone(given: object, side: Side) -> Source:
    """With no other side to fit, and no mending but of the layout."""
    source = _read_side(given, side)
    return _checked(_with_layout(source, side.stated_layout, side) if side.stated_layout else source, side)


def _with_images_to_join(source: Source, truth: Source) -> Source:
    """A truth that is a list may know its images by their position alone."""
    if not truth.ids_are_positions or source.format == "batch" or not source.images:
        return source
    from detecteval.formats.readers.per_image import by_position

    return by_position(source.keep_images(tie_order(source.images)), truth)


def _with_layout(source: Source, layout: str, side: Side) -> Source:
    """Where all rows have shapes of their own, it can still say whether those are fractions."""
    if format_named(source.format).applies_layout:
        return source
    stated = in_layout(source, layout)
    may_have_served = "all shapes" in format_named(source.format).accepts  # for plain boxes among the shapes
    has_only_shapes = side.reads_coordinates and source.image.size and np.all(source.unboxed)
    if has_only_shapes and stated.layout == source.layout and not may_have_served:
        raise side.refusal_of_layout(source.origin)
    return stated


def _read_side(given: object, side: Side) -> Source:
    if isinstance(given, str | os.PathLike):
        announce(f"Reading {given}")
        return _read_path(Path(given), side)
    return _read_object(given, side)


def _read_path(path: Path, side: Side) -> Source:
    try:
        path.stat()
    except OSError as error:
        raise unreadable(path, error) from None
    format_name = side.format or detect_format(path, has_image_column=_has_image_column(side))
    _refuse_unaccepted_options(format_name, str(path), side)
    return format_named(format_name).read(path, side)


def _has_image_column(side: Side) -> bool | None:
    if side.columns is None:
        return None
    from detecteval.formats.readers.box_columns import named_roles

    return "image" in named_roles(side)


def _read_object(given: object, side: Side) -> Source:
    from detecteval.formats.tables.frames import is_frame

    if not is_frame(given):
        given = getattr(given, "dataset", given)  # pycocotools' COCO
    if side.scored and _is_empty(given):  # no format or order of columns can misread nothing
        return format_named("coco").read([], side)
    format_name = detect_object_format(given)
    if format_name is None:
        raise InputError(
            f"{side.name} is {quoted(given)}. Give a path, COCO dicts or lists, a COCO object, a DataFrame, "
            "or a list with one dict per image."
        )
    form = format_named(format_name)
    if side.format is not None and side.format not in form.names:
        stated = spell("pred_format" if side.scored else "truth_format", side.format)
        raise InputError(f"{side.name}: {stated} does not fit this object, which is {format_name}. Leave it out.")
    _refuse_unaccepted_options(format_name, side.name, side)
    return form.read(given, side)


def _is_empty(given: object) -> bool:
    if isinstance(given, list | tuple):
        return not given
    return getattr(given, "shape", None) == (0, 0)


def _refuse_unaccepted_options(format_name: str, origin: str, side: Side) -> None:
    accepts = format_named(format_name).accepts
    refusal = None
    if side.columns is not None and "columns" not in accepts:
        refusal = f"{spell(side.columns_option)} is for text files and tables"
    elif side.options["split"] and not side.scored and "split" not in accepts:
        refusal = f"{spell('split')} is for data sets with splits"
    if refusal:
        raise InputError(f"{origin}: {refusal}, and this is {format_name}. Leave it out.")


def _checked(source: Source, side: Side) -> Source:
    source = checked(
        source, scored=side.scored, skip_invalid=side.options["skip_invalid"], unscored=side.options["unscored"]
    )
    if source.image.size:  # a side without rows fits any shape
        _refuse_missing_shapes(source, side.reading.geometry)
    return source


def _refuse_missing_shapes(source: Source, geometry_name: str) -> None:
    geometry = geometry_named(geometry_name)
    if geometry.is_plain_box or geometry.takes_boxes or (geometry.is_few_numbers and source.shapes is not None):
        return
    titles = {}
    if source.shapes is not None and format_named(source.format).applies_layout:
        return
    for form in FORMATS:
        title = form.title or form.names[0]
        if "all shapes" in form.accepts:
            titles[form] = title
        elif "polygons" in form.accepts and geometry.takes_polygons:
            titles[form] = f"{title} polygons"
        elif "depth" in form.accepts and geometry.takes_depth:
            titles[form] = f"a {title} with zmin and zmax"
    if source.shapes is None or format_named(source.format) not in titles:
        raise InputError(
            f"{source.origin}: {spell('iou_type', geometry_name)} reads {' or '.join(titles.values())}, "
            f"and this is {source.format}. Convert it."
        )


def _with_images_in(source: Source, given: Any, encoding: str | None) -> Source:
    """`given` is their folder, or a list of them."""
    from detecteval.formats.source.image_files import images_under, with_image_files

    if not isinstance(given, str | os.PathLike) or (Path(given).exists() and not Path(given).is_dir()):
        from detecteval.formats.source.image_lists import with_image_list

        return with_image_list(source, given, encoding)
    images = images_under(Path(given)) if Path(given).is_dir() else {}
    if not images:
        raise InputError(
            f"{given}: {spell('images')} needs a folder with image files, or a list of the images. Check the path."
        )
    return with_image_files(source, images, str(given))


def _with_ids_to_join(source: Source, truth: Source, reading: Reading) -> Source:
    """Where class numbers are to meet the truth's ids, and are neither indices nor places in the file's own list."""
    form = format_named(source.format)
    if form.numbers_may_be_ids and source.indexed:
        truth_has_ids = any(isinstance(key.id, int) for key in truth.classes)
        return dataclasses.replace(source, indexed=reading.options["names"] is not None or not truth_has_ids)
    if form.lists_class_ids and _strays_from_copied_list(source, truth):
        return dataclasses.replace(source, classes=[Key(key.id) for key in source.classes])
    return source


def _strays_from_copied_list(source: Source, truth: Source) -> bool:
    """Whether the file's list of classes is a copy of the truth's, to which its rows do not keep."""
    if not any(key.name is None and key.id is not None for key in source.classes):
        return False
    listed = {key for key in source.classes if key.name is not None}
    return bool(listed) and listed <= set(truth.classes)

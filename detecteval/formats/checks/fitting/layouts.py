"""Guesses at what the numbers of a row are."""

import functools
from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.warning_codes import Code
from detecteval.formats.checks.fitting.evidence import Guess
from detecteval.formats.checks.fitting.sample import Sample
from detecteval.formats.readers.registry import FORMAT_NAMES, format_named
from detecteval.geometry.layouts import PIXEL_LAYOUTS, is_fractional, is_y_first, look_like_fractions, to_xywh

_IN_WORDS = {
    "xywh": "a corner and sizes",
    "xyxy": "corners",
    "cxcywh": "a centre and sizes",
    "yxhw": "a corner and sizes, y first",
    "yxyx": "corners, y first",
    "cycxhw": "a centre and sizes, y first",
}
_COLUMNS = {"xywh": ("x", "y", "w", "h"), "xyxy": ("xmin", "ymin", "xmax", "ymax"), "cxcywh": ("cx", "cy", "w", "h")}
# Exchanging x and y on one side is as good as on the other, so the predictions are blamed for that.
_OF_TRUTH = ("xywh", "xyxy", "cxcywh", "yxyx")
_OBJECTS_LOOKED_AT = 200


def layout_guesses(sample: Sample) -> Iterator[Guess]:
    current = sample.predictions.layout
    for layout in _possible_layouts(PIXEL_LAYOUTS, sample.probes.written, current):
        apply = functools.partial(_with_layout, layout=layout)
        options = {"box_format": layout}
        if sample.truth.format == "batch":  # there, the one option serves both sides
            options["truth_box_format"] = sample.truth.layout
        yield Guess(_code_for(layout, current), _claim(layout, current), apply, options, f"Write them as {current}.")


def truth_layout_guesses(sample: Sample) -> Iterator[Guess]:
    current = sample.truth.layout
    for layout in _possible_layouts(_OF_TRUTH, sample.objects.written[:_OBJECTS_LOOKED_AT], current):
        apply = functools.partial(_with_truth_layout, layout=layout)
        options = {"truth_box_format": layout}
        remedy = f"Write them as {current}."
        yield Guess(_code_for(layout, current), _claim(layout, current), apply, options, remedy, is_about_truth=True)


def _possible_layouts(layouts: tuple[str, ...], written: Floats, current: str) -> Iterator[str]:
    """The others in the unit that the numbers seem to have, if most boxes then have a width and a height."""
    unit = "n" if look_like_fractions(written) else ""
    for layout in layouts:
        if layout + unit != current and (to_xywh(written, layout)[:, 2:] >= 0).mean() > 0.9:
            yield layout + unit


def _code_for(layout: str, current: str) -> Code:
    if layout == current + "n":
        return warning_codes.FRACTIONS_AS_PIXELS
    if current == layout + "n":
        return warning_codes.PIXELS_AS_FRACTIONS
    return warning_codes.BOX_FORMAT if is_y_first(layout) == is_y_first(current) else warning_codes.AXES_SWAPPED


def _claim(layout: str, current: str) -> str:
    words = _IN_WORDS[layout.removesuffix("n")]
    if is_fractional(layout) != is_fractional(current):
        words += ", in fractions of the image" if is_fractional(layout) else ", in pixels"
    return f"look like {words} ({layout}), but were read as {current}"


def _scaled(written: Floats, layout: str, sizes: Floats) -> Floats:
    """As in the join, fractions of an image of unknown size stay fractions."""
    return to_xywh(written, layout, np.nan_to_num(sizes, nan=1.0) if is_fractional(layout) else None)


def _with_layout(sample: Sample, layout: str) -> Sample:
    return sample.with_probes(box=_scaled(sample.probes.written, layout, sample.probe_sizes))


def _with_truth_layout(sample: Sample, layout: str) -> Sample:
    objects = sample.objects
    box = _scaled(objects.written, layout, sample.sizes.take(objects.image, axis=0))
    return sample._replace(objects=objects._replace(box=box))


def column_guesses(sample: Sample) -> Iterator[Guess]:
    """In rows without a header, the score may stand at the other end of the box."""
    format_name = sample.predictions.format
    if format_name not in FORMAT_NAMES or not format_named(format_name).positional_rows:
        return
    # Other columns, such as the image's, would have to be named too.
    named = sample.options.get("pred_columns")
    is_plain = named is None or len(named.split(",")) == 6
    for is_first, place in ((True, "second"), (False, "last")):
        unit = "n" if look_like_fractions(_with_score_moved(sample, is_first)) else ""
        for layout, names in _COLUMNS.items():
            box = ",".join(name + unit for name in names)
            columns = f"class,score,{box}" if is_first else f"class,{box},score"
            yield Guess(
                warning_codes.SCORE_COLUMN,
                f"seem to have the score in the {place} column",
                functools.partial(_with_columns, is_first=is_first, layout=layout + unit),
                {"pred_columns": columns} if is_plain else {},
                f"Their columns seem to be {columns}.",
            )


def _with_score_moved(sample: Sample, is_first: bool) -> Floats:
    """The numbers that make the box, if the score is really the first of the five, or the last."""
    probes = sample.probes
    if is_first:
        return np.column_stack([probes.written[:, 1:], probes.score])
    return np.column_stack([probes.score, probes.written[:, :3]])


def _with_columns(sample: Sample, is_first: bool, layout: str) -> Sample:
    return _with_layout(sample.with_probes(written=_with_score_moved(sample, is_first)), layout)

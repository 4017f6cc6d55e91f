"""Guesses at the resized or padded copy of the image in whose pixels the boxes were left.

In each kind of frame, a box is proportional to one number, such as the side. So every pair of a probe and an object
proposes a value, and the true pairs agree on theirs.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Integers
from detecteval.formats.checks.fitting.evidence import Guess, possible_pairs
from detecteval.formats.checks.fitting.sample import Sample
from detecteval.geometry.frames import STRIDE, out_of_frame, placement
from detecteval.geometry.layouts import is_fractional, look_like_fractions
from detecteval.options.frame import Frame

_IN_WORDS = {
    "letterbox": "a letterboxed copy of each image, resized and padded to {width:g} x {height:g}",
    "yolo": "a letterboxed copy of each image, resized and padded by whole pixels to {width:g} x {height:g}",
    "rect": "a letterboxed copy of each image, resized to a long side of {width:g} and padded to a multiple of 32",
    "resize": "a copy of each image that was resized to {width:g} x {height:g}",
    "long-side": "a copy of each image that was resized to a long side of {width:g}",
    "short-side": "a copy of each image that was resized to a short side of {width:g}",
    "scale": "a copy of each image that was scaled by {width:g}",
}
_FITTED = ("letterbox", "resize", "long-side", "short-side", "scale")
_LARGEST_MISFIT = 0.2  # of a box's corner and sides under the pair's own value, as a share of its size
_AGREEMENT = 0.03  # values agree if their logarithms differ by less
_ROUNDING = 0.012  # how far a round number may be from the fitted one
_FEWEST_PAIRS = 3
_LEAST_SUPPORT = 0.1  # the pairs that agree, per probe
_SANE_VALUES = 1e-3, 1e5
_USUAL_SIDE = 640
_USUAL_SIDES = (256, 320, 384, 416, 448, 512, 608, 640, 672, 768, 800, 832, 896, 960, 1024, 1088, 1280, 1536, 1920)
_WIDE_CANVASES = (416, 512, 640, 960, 1024, 1088, 1280, 1920)  # with a height from half of that
_USUAL_CAPS = {600: 1000, 800: 1333}  # on the long side, by the short one


def frame_guesses(sample: Sample, layout: str) -> Iterator[Guess]:
    """The most usual first. The probes' boxes are those of `layout`, in no frame."""
    frames: dict[Frame, int] = {}
    for frame, oddness in _frames(sample, layout):
        frames.setdefault(frame, oddness)
    return (_guess(frame, layout, oddness) for frame, oddness in frames.items())


def usual_frame_guesses(sample: Sample) -> Iterator[Guess]:
    """Padding that is not proportional to one number cannot be fitted, so the usual frames are tried one by one."""
    if not _are_pixels(sample) or np.isnan(sample.probe_sizes).all():
        return
    layout = sample.predictions.layout
    for side in _USUAL_SIDES:
        for kind, oddness in (("letterbox", 0), ("yolo", 1), ("rect", 0)):
            yield _guess(Frame(kind, side, side), layout, oddness)
    for side, cap in _USUAL_CAPS.items():
        yield _guess(Frame("short-side", side, cap), layout, 0)
    for width in _WIDE_CANVASES:
        for height in range(width - STRIDE, width // 2 - 1, -STRIDE):
            yield _guess(Frame("yolo", width, height), layout, 1)


def _are_pixels(sample: Sample) -> bool:
    return not is_fractional(sample.predictions.layout) and not look_like_fractions(sample.probes.written)


def _guess(frame: Frame, layout: str, oddness: int) -> Guess:
    return Guess(
        warning_codes.BOXES_RESIZED,
        _claim(frame),
        functools.partial(_in_frame, frame=frame, layout=layout),
        {"pred_frame": str(frame)},
        "Bring them back to the pixels of the truth's images.",
        is_slight=True,
        oddness=oddness,
    )


def _claim(frame: Frame) -> str:
    return "seem to be in the pixels of " + _IN_WORDS[frame.kind].format(**frame._asdict())


def truth_frame_guesses(sample: Sample) -> Iterator[Guess]:
    """An export may resize the labels, and still state the sizes of the originals."""
    probe, partner = possible_pairs(sample)
    sizes = sample.sizes[sample.probes.image[probe]]
    fewest = _fewest_agreeing(probe)
    for frame, oddness in _fitted_frames(sample.objects.box[partner], sample.probes.box[probe], sizes, fewest):
        apply = functools.partial(_into_frame, frame=frame)
        remedy = "Bring them back to the pixels of the images whose sizes are stated."
        # Where a frame of the predictions fits as well, it is preferred, since an option mends it.
        yield Guess(
            warning_codes.BOXES_RESIZED,
            _claim(frame),
            apply,
            {},
            remedy,
            is_slight=True,
            oddness=oddness + 6,
            is_about_truth=True,
        )


def _into_frame(sample: Sample, frame: Frame) -> Sample:
    return sample.with_probes(box=placement(frame, sample.probe_sizes).applied(sample.probes.box))


def _in_frame(sample: Sample, frame: Frame, layout: str) -> Sample:
    """A probe on an image of unknown size stays as it is."""
    box = out_of_frame(sample.probes.written, layout, frame, sample.probe_sizes)
    return sample.with_probes(box=np.where(np.isnan(box), sample.probes.box, box))


def _frames(sample: Sample, layout: str) -> Iterator[tuple[Frame, int]]:
    """Each with the oddness of its numbers."""
    if is_fractional(layout):  # fractions are the same at any size, so only padding shows
        yield Frame("letterbox", _USUAL_SIDE, _USUAL_SIDE), 0
        return
    if look_like_fractions(sample.probes.written):  # no copy is one pixel wide
        return
    probe, partner = possible_pairs(sample)
    sizes = sample.sizes[sample.probes.image[probe]]
    yield from _fitted_frames(sample.probes.box[probe], sample.objects.box[partner], sizes, _fewest_agreeing(probe))
    yield Frame("rect", _USUAL_SIDE, _USUAL_SIDE), 0  # on images of that size, it moves boxes too little to look wrong


def _fewest_agreeing(probe: Integers) -> float:
    return max(_FEWEST_PAIRS, _LEAST_SUPPORT * float(probe.max(initial=0)))


def _fitted_frames(in_copy: Floats, in_image: Floats, sizes: Floats, fewest: float) -> Iterator[tuple[Frame, int]]:
    """From pairs of boxes that may be one: the first in the frame that is sought, the second in its image's pixels."""
    lowest, highest = _SANE_VALUES
    for kind in _FITTED:
        with np.errstate(all="ignore"):
            in_unit_frame = placement(Frame(kind, 1, 1), sizes).applied(in_image)
            fitted = _agreed_value(in_copy, in_unit_frame, fewest, per_axis=kind == "resize")
        if fitted is not None and lowest < min(fitted) and max(fitted) < highest:
            yield from _round_factors(fitted[0]) if kind == "scale" else _round_sides(kind, *fitted)


def _agreed_value(predicted: Floats, unit: Floats, fewest: float, *, per_axis: bool) -> tuple[float, float] | None:
    """The factors for x and y that turn the most `unit` boxes into their `predicted` partners."""
    # Far corners are the largest numbers, and so give the steadiest ratio.
    far = predicted[:, :2] + predicted[:, 2:]
    unit_far = unit[:, :2] + unit[:, 2:]
    if not per_axis:
        far = far + far[:, ::-1]
        unit_far = unit_far + unit_far[:, ::-1]
    value = far / unit_far
    misfit = np.abs(np.tile(value, 2) * unit - predicted) / np.tile(predicted[:, 2:], 2)
    fits = ((misfit >= 0) & (misfit < _LARGEST_MISFIT)).all(axis=1) & (value > 0).all(axis=1)
    logs = np.log(value[fits])
    for axis in (0, 1) if per_axis else (0,):
        logs = _densest(logs, axis)
    if len(logs) < fewest:
        return None
    width, height = np.exp(np.sort(logs, axis=0)[len(logs) // 2])
    return float(width), float(height)


def _densest(logs: Floats, axis: int) -> Floats:
    """The most rows that agree along this axis."""
    if not len(logs):
        return logs
    logs = logs[np.argsort(logs[:, axis])]
    ends = np.searchsorted(logs[:, axis], logs[:, axis] + 2 * _AGREEMENT)
    start = int(np.argmax(ends - np.arange(ends.size)))
    return logs[start : ends[start]]


def _round_factors(fitted: float) -> Iterator[tuple[Frame, int]]:
    simple = [round(fitted, 1), round(fitted * 12) / 12, 1 / max(round(1 / fitted), 1)]
    for oddness, factors in enumerate([simple, [round(fitted, 2)], [fitted]]):
        for factor in factors:
            as_written = float(f"{factor:.4g}")
            if as_written != 1 and _is_near(as_written, fitted):
                yield Frame("scale", as_written, as_written), oddness


def _round_sides(kind: str, width: float, height: float) -> Iterator[tuple[Frame, int]]:
    for oddness, step in enumerate((STRIDE, 20, 1)):
        frame = Frame(kind, step * round(width / step), step * round(height / step))
        if _is_near(frame.width, width) and _is_near(frame.height, height):
            yield frame, oddness
            if kind == "letterbox":
                yield frame._replace(kind="yolo"), oddness + 1


def _is_near(number: float, fitted: float) -> bool:
    return math.isclose(number, fitted, rel_tol=_ROUNDING)

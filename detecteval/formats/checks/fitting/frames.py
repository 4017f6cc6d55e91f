"""Guesses at the resized or padded copy of the image in whose pixels the boxes were left.

In each kind of frame, a box is proportional to one number, such as the side. So every pair of a probe and an object
proposes a value, and the true pairs agree on theirs.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Integers, expand_ranges
from detecteval.formats.checks.fitting.evidence import Guess
from detecteval.formats.checks.fitting.sample import Sample
from detecteval.geometry.frames import STRIDE, out_of_frame, placement
from detecteval.geometry.layouts import is_fractional, look_like_fractions
from detecteval.options.frame import Frame

_IN_WORDS = {
    "letterbox": "a letterboxed copy of each image, resized and padded to {width:g} x {height:g}",
    "rect": "a letterboxed copy of each image, resized to a long side of {width:g} and padded to a multiple of 32",
    "resize": "a copy of each image that was resized to {width:g} x {height:g}",
    "long-side": "a copy of each image that was resized to a long side of {width:g}",
    "short-side": "a copy of each image that was resized to a short side of {width:g}",
    "scale": "a copy of each image that was scaled by {width:g}",
}
_FITTED = ("letterbox", "resize", "long-side", "short-side", "scale")
_ENOUGH_PAIRS = 800
_MOST_PAIRS = 30_000  # crowded images may take more, for the sake of a few probes
_LARGEST_MISFIT = 0.2  # of a box's corner and sides under the pair's own value, as a share of its size
_AGREEMENT = 0.03  # values agree if their logarithms differ by less
_ROUNDING = 0.012  # how far a round number may be from the fitted one
_FEWEST_PAIRS = 3
_LEAST_SUPPORT = 0.1  # the pairs that agree, per probe
_USUAL_SIDE = 640


def frame_guesses(sample: Sample, layout: str) -> Iterator[Guess]:
    """The most usual first. The probes' boxes are those of `layout`, in no frame."""
    frames: dict[Frame, int] = {}
    for frame, oddness in _frames(sample, layout):
        frames.setdefault(frame, oddness)
    for frame, oddness in frames.items():
        yield Guess(
            warning_codes.BOXES_RESIZED,
            "seem to be in the pixels of " + _IN_WORDS[frame.kind].format(**frame._asdict()),
            functools.partial(_in_frame, frame=frame, layout=layout),
            {"pred_frame": str(frame)},
            "Bring them back to the pixels of the truth's images.",
            is_slight=True,
            oddness=oddness,
        )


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
    probe, partner = _pairs(sample)
    predicted = sample.probes.box[probe]
    true = sample.objects.box[partner]
    sizes = sample.sizes[sample.probes.image[probe]]
    fewest = max(_FEWEST_PAIRS, _LEAST_SUPPORT * probe.max(initial=0))
    for kind in _FITTED:
        with np.errstate(all="ignore"):
            in_unit_frame = placement(Frame(kind, 1, 1), sizes).applied(true)
            fitted = _agreed_value(predicted, in_unit_frame, fewest, per_axis=kind == "resize")
        if fitted is not None:
            yield from _round_factors(fitted[0]) if kind == "scale" else _round_sides(kind, *fitted)


def _pairs(sample: Sample) -> tuple[Integers, Integers]:
    """Each of the first probes with every object of its image."""
    starts = sample.objects.starts
    image = sample.probes.image
    pairs_so_far = np.diff(starts)[image].cumsum()
    enough, most = np.searchsorted(pairs_so_far, [_ENOUGH_PAIRS, _MOST_PAIRS]).tolist()
    image = image[: min(max(enough, 4 * _FEWEST_PAIRS), most)]
    return expand_ranges(starts[image], starts[image + 1])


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
    if kind == "long-side":  # the padding of "rect" is slight, so its side is about this one
        nearest = STRIDE * round(width / STRIDE)
        yield from ((Frame("rect", side, side), 1) for side in (nearest, nearest - STRIDE) if side > 0)


def _is_near(number: float, fitted: float) -> bool:
    return math.isclose(number, fitted, rel_tol=_ROUNDING)

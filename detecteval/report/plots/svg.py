"""The elements of an SVG file. Lengths are in points, from the top left corner."""

from html import escape

import numpy as np
from matplotlib.path import Path

from detecteval.data.arrays import Floats
from detecteval.report.plots.lettering import families_for
from detecteval.report.plots.style import SMALLEST_BEND, TEXT_COLOR

# matplotlib's patterns, in widths of the line.
_DASHES = {"--": (3.7, 1.6), "-.": (6.4, 1.6, 1, 1.6), ":": (1, 1.65)}


def document(width: float, height: float, elements: list[str]) -> bytes:
    size = f'width="{width:g}pt" height="{height:g}pt" viewBox="0 0 {width:g} {height:g}"'
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" version="1.1" {size}>',
        rectangle(0, 0, width, height, 'fill="#ffffff"'),
        *elements,
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def clipped(elements: list[str], name: str, left: float, top: float, width: float, height: float) -> list[str]:
    window = f'<defs><clipPath id="{name}">{rectangle(left, top, width, height)}</clipPath></defs>'
    return [window, f'<g clip-path="url(#{name})">', *elements, "</g>"]


def stroke(color: str, width: float, dashes: str = "-") -> str:
    """The attributes of a line."""
    solid = f'stroke="{color}" stroke-width="{width:g}"'
    if dashes == "-":
        return f'{solid} stroke-linecap="round"'
    pattern = ",".join(f"{length * width:g}" for length in _DASHES[dashes])
    return f'{solid} stroke-dasharray="{pattern}"'


def rectangle(left: float, top: float, width: float, height: float, look: str = "") -> str:
    return f'<rect x="{left:.2f}" y="{top:.2f}" width="{width:.2f}" height="{height:.2f}" {look}/>'


def dot(x: float, y: float, diameter: float, color: str) -> str:
    return f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{diameter / 2:g}" fill="{color}"/>'


def line(points: Floats, look: str) -> str:
    return f'<path d="{_steps(points)}" fill="none" stroke-linejoin="round" {look}/>'


def polygon(points: Floats, look: str) -> str:
    return f'<path d="{_steps(points)}z" {look}/>'


def _steps(points: Floats) -> str:
    """Without the bends that are too small to see, and with gaps where a point is not finite."""
    path = Path(points)
    path.simplify_threshold = SMALLEST_BEND
    path = path.cleaned(remove_nans=True, simplify=True)
    commands = {int(Path.MOVETO): "M", int(Path.LINETO): "L"}
    steps = zip(np.asarray(path.codes).tolist(), np.asarray(path.vertices).tolist(), strict=True)
    return "".join(f"{commands[code]}{x:.2f} {y:.2f}" for code, (x, y) in steps if code in commands)


def text(words: str, x: float, baseline: float, points: float, anchor: str = "middle", *, upright: bool = False) -> str:
    """It stays text, which can be searched and edited, and which the reader's fonts can complete."""
    families = ", ".join(f"'{family}'" for family in families_for(words))
    place = f'x="{x:.2f}" y="{baseline:.2f}"'
    if upright:
        place += f' transform="rotate(-90 {x:.2f} {baseline:.2f})"'
    font = f'font-size="{points:g}" font-family="{escape(families, quote=False)}, sans-serif"'
    return f'<text {place} {font} text-anchor="{anchor}" fill="{TEXT_COLOR}">{escape(words, quote=False)}</text>'

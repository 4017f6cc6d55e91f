"""One image with its objects and predictions, in the colours and dashes of the report's page."""

from collections import defaultdict

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from detecteval.analysis.evidence import Evidence, TrueObjects
from detecteval.data.arrays import Floats
from detecteval.data.columns import Id, Images
from detecteval.data.keys import stem_of
from detecteval.data.problems import examples, printable
from detecteval.data.spelling import spell
from detecteval.report.pictures import open_picture
from detecteval.report.plots.drawing import Drawing, Layout, NotDrawable
from detecteval.report.plots.lettering import as_written
from detecteval.report.plots.marks import REGION, Mark, marks_of
from detecteval.report.plots.style import INK, LEGEND_POINTS, Legend, line, titled

# By outcome: the colour, the dashes and the width of the line.
_LOOKS = {
    REGION: ("#d9b8ff", "--", 0.7),
    "Found object": ("#3fb0ff", "--", 1.3),
    "Missed object": ("#ffe63b", "--", 1.3),
    "Hit": ("#3fb0ff", "-", 1.3),
    "False alarm": ("#ff6a1f", "-", 1.3),
    "Hit under the threshold": ("white", "-", 0.7),
    "Ignored": ("white", ":", 1.0),
}
_GROUND = "#6b7682"
_LONGEST_SIDE = 2048
_MOST_LETTERED = 30
_MARGIN = 0.05
_ASPECT = 4 / 3
_LAYOUT = Layout(width=6.4, height=5.4, left=0.1, bottom=0.55, right=0.1, top=0.3)


def image_with_outcomes(evidence: Evidence | None, wanted: Id, *, is_scored: bool) -> Drawing:
    if evidence is None or len(evidence.models) > 1 or evidence.objects.box is None:
        raise NotDrawable(
            f"This figure needs one model's boxes. Use evaluate, on predictions in one piece and without "
            f"{spell('executor')}."
        )
    image = _index_of(evidence.images, wanted)
    marks = marks_of(evidence, image, is_scored=is_scored)
    title = printable(evidence.images.title(image))
    sketch = evidence.objects.sketch
    remark = ", projected along z" if sketch and sketch.depth is not None else ""

    def paint(ax: Axes) -> None:
        _frame(ax, evidence, image, marks)
        legend: Legend = []
        for outcome in _LOOKS:
            if own := [mark for mark in marks if mark.outcome == outcome]:
                legend.append((outcome, _draw(ax, outcome, own)))
        named = [mark for mark in marks if mark.outcome != REGION]
        if len(named) <= _MOST_LETTERED:
            _letter(ax, named)
        titled(ax, title + remark)
        if legend:
            labels, handles = zip(*legend, strict=True)
            ax.legend(
                handles,
                labels,
                loc="upper center",
                bbox_to_anchor=(0.5, 0),
                ncols=3,
                frameon=False,
                fontsize=LEGEND_POINTS,
            )

    return Drawing("image", f"Objects and predictions of {title}", paint, _LAYOUT)


def _index_of(images: Images, wanted: Id) -> int:
    titles = [images.title(image) for image in range(len(images))]
    for names in (titles, list(map(str, images.ids)), list(map(stem_of, titles))):
        if names.count(str(wanted)) == 1:
            return names.index(str(wanted))
    ids_of_namesakes = [str(own) for own, title in zip(images.ids, titles, strict=True) if title == str(wanted)]
    if ids_of_namesakes:
        raise NotDrawable(f"Several images are called {wanted!r}. Give the id of one: {examples(ids_of_namesakes)}.")
    raise NotDrawable(f"No image is called {wanted!r}. Give a name or an id, such as {examples(titles)}.")


def _frame(ax: Axes, evidence: Evidence, image: int, marks: list[Mark]) -> None:
    """The truth's size comes first, since the file may be a scaled copy. Without any, the marks' extent serves."""
    images = evidence.images
    file = images.files[image] if images.files else None
    picture = open_picture(file, _LONGEST_SIDE) if file else None
    low, high = np.zeros(2), images.sizes[image]
    if np.isnan(high).any():
        if picture and evidence.objects.in_pixels:
            high = np.array(picture.size)
        else:
            low, high = _extent(evidence.objects, marks)
    (left, top), (right, bottom) = low, high
    if picture:
        ax.imshow(picture.pixels, extent=(left, right, bottom, top))
    ax.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[], aspect="equal", facecolor=_GROUND)


def _extent(objects: TrueObjects, marks: list[Mark]) -> tuple[Floats, Floats]:
    """Fractions lie in a square, and plain boxes are measured from an image's corner. Other shapes may lie anywhere."""
    from_corner = objects.sketch is None
    corner = [np.zeros((1, 2))] if from_corner or not marks else []
    places = np.concatenate([*corner, *(mark.shape.places for mark in marks)])
    low, high = places.min(axis=0), places.max(axis=0)
    if not objects.in_pixels:
        return np.minimum(low, 0), np.maximum(high, 1)
    if from_corner:
        return (1 + _MARGIN) * low, np.where(high > low, (1 + _MARGIN) * high, 1)
    sides = np.array([_ASPECT, 1])
    half = sides * ((1 + 4 * _MARGIN) * ((high - low) / sides).max() or 1) / 2
    return (low + high) / 2 - half, (low + high) / 2 + half


def _draw(ax: Axes, outcome: str, marks: list[Mark]) -> Artist:
    """Returns what stands for them in the legend."""
    colour, dashes, width = _LOOKS[outcome]
    halo = [withStroke(linewidth=width + 1.2, foreground=INK)]  # so that it shows on any ground
    look = {"color": colour, "linewidth": width, "path_effects": halo}
    outlines = np.concatenate([np.empty((0, 2, 2)), *(mark.outline for mark in marks if mark.outline is not None)])
    is_point = (outlines[:, 0] == outlines[:, 1]).all(axis=1)
    ties = [np.array([[mark.shape.centre, mark.aim]]) for mark in marks if mark.aim is not None]
    line(ax, *_broken_line([outlines[~is_point], *ties]), **look)
    line(ax, *outlines[is_point, 0].T, "s" if marks[0].is_true else "o", markersize=3, **look)
    borders = [mark.shape.border for mark in marks if mark.is_true or mark.outline is None]
    border = line(ax, *_closed_lines(borders), linestyle=dashes, **look)
    if marks[0].shape.point is None or outcome == REGION:
        return border
    for is_true in sorted({mark.is_true for mark in marks}, reverse=True):
        points = np.array([mark.shape.point for mark in marks if mark.is_true == is_true])
        spots = line(ax, *points.T, "s" if is_true else "o", markersize=(4.5 if is_true else 2.5) * width, **look)
    return spots


def _closed_lines(borders: list[Floats]) -> Floats:
    """The x and y of each in one stroke, so that its dashes run on around the corners."""
    strokes = [np.vstack([border[:, 0], border[-1:, 1], [np.nan, np.nan]]) for border in borders]
    return np.concatenate([np.empty((0, 2)), *strokes]).T


def _broken_line(outlines: list[Floats]) -> Floats:
    """The x and y of all their lines, with a gap after each."""
    lines = np.concatenate([np.empty((0, 2, 2)), *outlines])
    return np.concatenate([lines, np.full_like(lines[:, :1], np.nan)], axis=1).reshape(-1, 2).T


def _letter(ax: Axes, marks: list[Mark]) -> None:
    """Names of one place, as a box has that stands for several classes, get a line each."""
    written: defaultdict[tuple[float | bool, ...], list[str]] = defaultdict(list)
    for mark in marks:
        place = _place_of_name(mark)
        before = written[*place, mark.is_true]
        name = printable(mark.text) + _depth_text(mark.shape.depth)
        if name in before:
            continue
        is_point = mark.shape.point is not None
        upwards = 1 if mark.is_true != is_point else -1  # into a shape, and away from a point
        text = ax.annotate(
            name,
            place,
            xytext=(0, upwards * LEGEND_POINTS * (0.7 * is_point + 1.2 * len(before))),
            textcoords="offset points",
            ha="left" if mark.shape.is_box else "center",
            va="bottom" if upwards > 0 else "top",
            color=INK,
            fontsize=LEGEND_POINTS,
            clip_on=True,
            annotation_clip=False,
            bbox={"facecolor": _LOOKS[mark.outcome][0], "alpha": 0.8, "pad": 0.5, "linewidth": 0},
        )
        as_written([text])
        before.append(name)


def _place_of_name(mark: Mark) -> tuple[float, float]:
    """An object's name stands at its foot and a prediction's at its top, so that a pair's do not collide."""
    places = mark.shape.places if mark.shape.point is None else mark.shape.point[None]
    x, y = places[np.lexsort((places[:, 0], -places[:, 1] if mark.is_true else places[:, 1]))[0]]
    return x, y


def _depth_text(depth: Floats | None) -> str:
    if depth is None:
        return ""
    return ", z " + " to ".join(dict.fromkeys(f"{end:.5g}" for end in depth))

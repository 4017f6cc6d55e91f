"""One image with its objects and predictions, in the colours and dashes of the report's page."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from detecteval.analysis.errors import NO_OBJECT
from detecteval.analysis.evidence import Evidence
from detecteval.data.arrays import Floats
from detecteval.data.columns import Id, Images
from detecteval.data.keys import stem_of
from detecteval.data.problems import examples, printable
from detecteval.data.spelling import spell
from detecteval.geometry.base import box_outline
from detecteval.kernels.loops import FALSE, HIT
from detecteval.report.pictures import open_picture
from detecteval.report.plots.drawing import Drawing, Layout, NotDrawable
from detecteval.report.plots.lettering import as_written
from detecteval.report.plots.style import INK, LEGEND_POINTS, Legend, line, titled

# By outcome: the colour, the dashes and the width of the line.
_LOOKS = {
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
_LAYOUT = Layout(width=6.4, height=5.4, left=0.1, bottom=0.55, right=0.1, top=0.3)


class _Mark(NamedTuple):
    outcome: str
    text: str
    box: Floats
    shape: Floats | None
    is_object: bool
    aim: Floats | None = None  # the box of a prediction's object


def image_with_outcomes(evidence: Evidence | None, wanted: Id, *, is_scored: bool) -> Drawing:
    if evidence is None or len(evidence.models) > 1 or evidence.objects.box is None:
        raise NotDrawable(
            f"This figure needs one model's boxes. Use evaluate, on predictions in one piece and without "
            f"{spell('executor')}."
        )
    image = _index_of(evidence.images, wanted)
    marks = [*_objects(evidence, image), *_predictions(evidence, image, is_scored)]
    title = printable(evidence.images.title(image))

    def paint(ax: Axes) -> None:
        _frame(ax, evidence.images, image, marks)
        legend: Legend = []
        for outcome in _LOOKS:
            if own := [mark for mark in marks if mark.outcome == outcome]:
                legend.append((outcome, _draw(ax, outcome, own)))
        for mark in marks if len(marks) <= _MOST_LETTERED else ():
            _letter(ax, mark)
        titled(ax, title)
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


def _objects(evidence: Evidence, image: int) -> Iterator[_Mark]:
    objects = evidence.objects
    assert objects.box is not None
    found = evidence.found_by(next(iter(evidence.models)))
    for index in np.flatnonzero(objects.image == image).tolist():
        outcome = "Found object" if found[index] else "Missed object"
        shape = evidence.shaped.of_object(index) if evidence.shaped else None
        name = evidence.classes[objects.label[index]]
        yield _Mark(outcome if objects.counted[index] else "Ignored", name, objects.box[index], shape, is_object=True)


def _predictions(evidence: Evidence, image: int, is_scored: bool) -> Iterator[_Mark]:
    (predicted,) = evidence.models.values()
    assert predicted.boxes is not None
    assert evidence.objects.box is not None
    shown = (predicted.image == image) & (predicted.called | (predicted.verdict == HIT))
    for row in np.flatnonzero(shown).tolist():
        outcome = {HIT: "Hit", FALSE: "False alarm"}.get(predicted.verdict[row], "Ignored")
        source, target = predicted.source[row], predicted.target[row]
        yield _Mark(
            outcome if predicted.called[row] else "Hit under the threshold",
            evidence.classes[predicted.label[row]] + (f" {predicted.score[row]:.3g}" if is_scored else ""),
            predicted.boxes[source],
            evidence.shaped.of_prediction(source) if evidence.shaped else None,
            is_object=False,
            aim=None if target == NO_OBJECT else evidence.objects.box[target],
        )


def _frame(ax: Axes, images: Images, image: int, marks: list[_Mark]) -> None:
    """The truth's size comes first, since the file may be a scaled copy. Without any, the boxes' extent serves."""
    file = images.files[image] if images.files else None
    picture = open_picture(file, _LONGEST_SIDE) if file else None
    size = images.sizes[image]
    if np.isnan(size).any():
        extent = np.max([np.zeros(2), *(mark.box[:2] + mark.box[2:] for mark in marks)], axis=0)
        size = picture.size if picture else np.where(extent > 0, 1.05 * extent, 1)
    width, height = size
    if picture:
        ax.imshow(picture.pixels, extent=(0, width, height, 0))
    ax.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[], aspect="equal", facecolor=_GROUND)


def _draw(ax: Axes, outcome: str, marks: list[_Mark]) -> Artist:
    """Returns the line of their boxes."""
    colour, dashes, width = _LOOKS[outcome]
    halo = [withStroke(linewidth=width + 1.2, foreground=INK)]  # so that it shows on any ground
    look = {"color": colour, "linewidth": width, "path_effects": halo}
    shapes = np.concatenate([np.empty((0, 2, 2)), *(mark.shape for mark in marks if mark.shape is not None)])
    is_point = (shapes[:, 0] == shapes[:, 1]).all(axis=1)
    ties = [np.array([[_centre(mark.box), _centre(mark.aim)]]) for mark in marks if mark.aim is not None]
    boxes = [box_outline(mark.box) for mark in marks if mark.is_object or mark.shape is None]
    line(ax, *_broken_line([shapes[~is_point], *ties]), **look)
    line(ax, *shapes[is_point, 0].T, "s" if marks[0].is_object else "o", markersize=3, **look)
    return line(ax, *_broken_line(boxes), linestyle=dashes, **look)


def _centre(box: Floats) -> Floats:
    return box[:2] + box[2:] / 2


def _broken_line(outlines: list[Floats]) -> Floats:
    """The x and y of all their lines, with a gap after each."""
    lines = np.concatenate([np.empty((0, 2, 2)), *outlines])
    return np.concatenate([lines, np.full_like(lines[:, :1], np.nan)], axis=1).reshape(-1, 2).T


def _letter(ax: Axes, mark: _Mark) -> None:
    """An object's name stands at the foot of its box and a prediction's at the top, so that a pair's do not collide."""
    left, top, _, height = mark.box
    colour, *_ = _LOOKS[mark.outcome]
    text = ax.text(
        left,
        top + height if mark.is_object else top,
        printable(mark.text),
        va="bottom" if mark.is_object else "top",
        color=INK,
        fontsize=LEGEND_POINTS,
        clip_on=True,
        bbox={"facecolor": colour, "alpha": 0.8, "pad": 0.5, "linewidth": 0},
    )
    as_written([text])

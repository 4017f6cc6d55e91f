"""What the page's template is filled with: the cards, the figures, and a section for each class."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from detecteval.analysis.curves import Curves
from detecteval.analysis.schema import Named
from detecteval.data.progress import announce
from detecteval.report import plots
from detecteval.report.blocks import Block, Table, figure, percent, span
from detecteval.report.page.exports import file_stem
from detecteval.report.page.slider import Slider, slider
from detecteval.report.page.thumbnails import Thumbnail, thumbnail
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import FEW_CLASSES, circumstances, statistics_table

_MOST_PATHS = 12
_MOST_SECTIONS = 80
_MOST_WITH_THRESHOLD_FIGURES = 40
_THUMBNAILS_OF_FEW = 4  # of a class's false alarms, and as many of its misses
_THUMBNAILS_OF_MANY = 2


class ShownFigure(NamedTuple):
    title: str
    kind: str
    source: str


class Section(NamedTuple):
    name: str
    anchor: str
    sentence: str
    figures: list[ShownFigure]
    statistics: Table | None
    slider: Slider | None
    more: list[Block]
    thumbnails: list[Thumbnail]


class FigureFiles:
    """Renders drawings for the page, and keeps them as files in every format that was asked for."""

    def __init__(self, formats: Sequence[str]) -> None:
        self._formats = list(dict.fromkeys(["svg", *formats]))
        self.files: dict[str, bytes] = {}

    def add(self, drawings: Iterable[plots.Drawing], prefix: str = "") -> list[ShownFigure]:
        shown = []
        for drawing in drawings:
            rendered = plots.render(drawing, self._formats)
            for suffix, content in rendered.items():
                self.files[f"figures/{prefix}{drawing.kind}.{suffix}"] = content
            shown.append(ShownFigure(drawing.title, drawing.kind, data_address(rendered["svg"], "svg+xml")))
        return shown


def data_address(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def card_texts(view: View) -> list[dict[str, str]]:
    texts = []
    for name, (value, interval), meaning in view.cards():
        interval_text = ""
        if interval:
            interval_text = f"{percent(view.settings['ci_level'])} interval {span(interval)}"
        texts.append({"name": name, "value": figure(value), "interval": interval_text, "meaning": meaning})
    return texts


def input_texts(view: View) -> dict[str, str]:
    """The files and folders that were evaluated, by what each served as."""
    texts = {
        name.replace("_", " ").capitalize(): _named(given) for name, given in view.document.get("inputs", {}).items()
    }
    return {role: text for role, text in texts.items() if text}


def _named(given: Named | Mapping[str, Named]) -> str:
    if isinstance(given, Mapping):
        given = [f"{model} = {_named(paths)}" for model, paths in given.items() if paths]
    if not isinstance(given, list):
        return given or ""
    unshown = len(given) - _MOST_PATHS
    return ", ".join(given[:_MOST_PATHS]) + (f" and {unshown:,} more" if unshown > 0 else "")


def class_sections(view: View, curves: Curves, figures: FigureFiles) -> list[Section]:
    """In the classes' own order. Of too many classes, the weakest."""
    weakest = set(view.weakest_first()[:_MOST_SECTIONS])
    names = [name for name in view.listed_names() if name in weakest]
    sections = []
    for number, name in enumerate(names, 1):
        announce(f"Drawing class {number} of {len(names)}")
        drawings = _drawings(view, curves, name, sections=len(names))
        section = Section(
            name=name,
            anchor=f"class-{number}",
            sentence=view.about(name),
            figures=figures.add(drawings, prefix=f"{file_stem(number, name)}-"),
            statistics=_statistics(view, name),
            slider=slider(view, curves, name),
            more=view.class_blocks(name),
            thumbnails=_thumbnails(view, curves, name, sections=len(names)),
        )
        sections.append(section)
    return sections


def _drawings(view: View, curves: Curves, name: str, sections: int) -> list[plots.Drawing]:
    drawings = plots.class_drawings(view, curves, name, all_kinds=sections <= FEW_CLASSES)
    if sections <= _MOST_WITH_THRESHOLD_FIGURES:
        return drawings
    # Drawing takes most of the time, and the slider shows the same.
    return [drawing for drawing in drawings if drawing.kind != "thresholds"]


def _statistics(view: View, name: str) -> Table | None:
    record = view.binary_records().get(name)
    if record is None:
        return None
    title = "Statistics" + circumstances(record, view.settings)
    return statistics_table(record, title, view.settings["ci_level"])


def _thumbnails(view: View, curves: Curves, name: str, sections: int) -> list[Thumbnail]:
    most = _THUMBNAILS_OF_FEW if sections <= FEW_CLASSES else _THUMBNAILS_OF_MANY
    pictures = map(thumbnail, curves.worst_boxes(dict(view.document), name, most))
    return [picture for picture in pictures if picture]


def left_out_note(view: View, shown: int) -> str:
    others = len(view.listed_names()) - shown
    if not others:
        return ""
    return (
        f"The {shown} weakest classes have a section here. The other {others:,} are left to the table above, "
        "and to tables/classes.csv and tables/statistics.csv."
    )

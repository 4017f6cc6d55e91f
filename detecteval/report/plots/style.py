"""The look that all figures share. Lines differ in their dashes as well as in colour-blind colours."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.transforms import Transform, offset_copy

from detecteval.report.plots.lettering import FONT, NAME_WIDTH, POINTS, as_written, shortened

Legend = list[tuple[str, Artist]]  # each label, and what it names

# These three are of seaborn's palette "colorblind". Importing seaborn takes a second, so only its heat maps do.
BLUE = "#0173b2"
ORANGE = "#de8f05"
_PINK = "#cc78bc"
GREY = "#777777"
INK = "#222222"
TEXT_COLOR = "#262626"
FRAME_COLOR = "#cccccc"
GRID_COLOR = "#e6e6e6"
# The colours repeat, each time with other dashes, so that no two series look alike.
_SERIES_COLORS = [BLUE, ORANGE, INK, _PINK] * 3
_SERIES_DASHES = ["-", "--", "-.", ":", "--", ":", "-", "-.", ":", "-", "--", "-"]
SERIES = list(zip(_SERIES_COLORS, _SERIES_DASHES, strict=True))

# In points:
TITLE_POINTS = 9.0
LEGEND_POINTS = 7.5
LINE_WIDTH = 1.4
EDGE_WIDTH = 1.0  # of areas and dots
FRAME_WIDTH = 0.8
SMALLEST_BEND = 0.25
TICK_PAD = 3.5
TITLE_PAD = 6
X_LABEL_PAD = 15
Y_LABEL_PAD = 25
LEGEND_PAD = 27
LEGEND_SHIFT = 10  # to the left, which centres it under the axes with their labels

# In ems, by matplotlib's names.
LEGEND_SPACING: dict[str, Any] = {
    "borderpad": 0,
    "borderaxespad": 0.2,
    "labelspacing": 0.3,
    "columnspacing": 1,
    "handlelength": 2,
    "handleheight": 0.7,
    "handletextpad": 0.5,
}
# seaborn's "whitegrid", with a fainter grid and smaller text.
STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], TEXT_COLOR),
    **dict.fromkeys(["figure.facecolor", "axes.facecolor", "patch.edgecolor"], "white"),
    **dict.fromkeys(["font.size", "axes.labelsize", "xtick.labelsize", "ytick.labelsize"], POINTS),
    **dict.fromkeys(["axes.spines.left", "axes.spines.bottom", "axes.spines.right", "axes.spines.top"], True),
    **dict.fromkeys(["xtick.top", "xtick.bottom", "ytick.left", "ytick.right"], False),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 0),
    **dict.fromkeys(["xtick.major.pad", "ytick.major.pad"], TICK_PAD),
    **dict.fromkeys(["axes.linewidth", "grid.linewidth"], FRAME_WIDTH),
    **dict.fromkeys(["xtick.direction", "ytick.direction"], "out"),
    "font.family": ["sans-serif"],
    "font.sans-serif": [FONT],
    "axes.axisbelow": True,
    "axes.edgecolor": FRAME_COLOR,
    "axes.grid": True,
    "grid.color": GRID_COLOR,
    "grid.linestyle": "-",
    "lines.linewidth": LINE_WIDTH,
    "lines.solid_capstyle": "round",
    "patch.force_edgecolor": True,
    "path.simplify_threshold": SMALLEST_BEND,
}


def line(ax: Axes, *points: Any, **look: Any) -> Artist:
    """`ax.plot` for one line."""
    [drawn] = ax.plot(*points, **look)
    return drawn


def titled(ax: Axes, text: str) -> None:
    # Giving y spares matplotlib from measuring every tick label to place the title.
    as_written([ax.set_title(text, fontsize=TITLE_POINTS, y=1.0, pad=TITLE_PAD)])


def heading(subject: str, name: str | None) -> str:
    """A title that fits a small figure."""
    return subject if name is None else f"{shortened(name, NAME_WIDTH, TITLE_POINTS)}: {subject}"


def label_axes(ax: Axes, x: str, y: str = "") -> None:
    """Beside short tick labels. Fixed places spare matplotlib from measuring those."""
    ax.set_xlabel(x)
    ax.xaxis.set_label_coords(0.5, 0, _shifted(ax, 0, -X_LABEL_PAD))
    ax.set_ylabel(y)
    ax.yaxis.set_label_coords(0, 0.5, _shifted(ax, -Y_LABEL_PAD, 0))


def name_ticks(axis: Axis, names: Sequence[str], *, first: float = 0, **text: Any) -> None:
    axis.set_ticks([first + index for index in range(len(names))], names, **text)
    as_written(axis.get_majorticklabels())


def legend_below(ax: Axes, entries: Legend, columns: int) -> None:
    """Outside the axes, where it can hide no curve."""
    legend = ax.legend(
        [handle for _, handle in entries],
        ["-"] * len(entries),  # some versions of matplotlib drop labels that start with an underscore
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=_shifted(ax, -LEGEND_SHIFT, -LEGEND_PAD),
        ncols=columns,
        frameon=False,
        fontsize=LEGEND_POINTS,
        **LEGEND_SPACING,
    )
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)
    as_written(legend.get_texts())


def _shifted(ax: Axes, right: float, up: float) -> Transform:
    return offset_copy(ax.transAxes, ax.get_figure(root=True), right, up, "points")

"""The look that all figures share. Lines differ in their dashes as well as in colour-blind colours."""

from collections.abc import Sequence
from typing import Any

import seaborn as sns  # type: ignore[import-untyped, unused-ignore]
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.transforms import Transform, offset_copy

from detecteval.report.plots.lettering import FONT, NAME_WIDTH, POINTS, as_written, shortened

Legend = list[tuple[str, Artist]]  # each label, and what it names

_PALETTE = sns.color_palette("colorblind").as_hex()
BLUE = _PALETTE[0]
ORANGE = _PALETTE[1]
_PINK = _PALETTE[4]
GREY = "#777777"
INK = "#222222"
# The colours repeat, each time with other dashes, so that no two series look alike.
_SERIES_COLORS = [BLUE, ORANGE, INK, _PINK] * 3
_SERIES_DASHES = ["-", "--", "-.", ":", "--", ":", "-", "-.", ":", "-", "--", "-"]
SERIES = [{"color": color, "linestyle": dashes} for color, dashes in zip(_SERIES_COLORS, _SERIES_DASHES, strict=True)]
TITLE_POINTS = 9.0
LEGEND_POINTS = 7.5
STYLE: dict[Any, Any] = {
    **{key: value for key, value in sns.axes_style("whitegrid").items() if key != "image.cmap"},
    "font.sans-serif": [FONT],
    "font.size": POINTS,
    "axes.labelsize": POINTS,
    "xtick.labelsize": POINTS,
    "ytick.labelsize": POINTS,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.4,
    "path.simplify_threshold": 0.25,
}


def line(ax: Axes, *points: Any, **look: Any) -> Artist:
    """`ax.plot` for one line."""
    [drawn] = ax.plot(*points, **look)
    return drawn


def area(ax: Axes, *outline: Any, **look: Any) -> Artist:
    """`ax.fill` for one polygon."""
    [drawn] = ax.fill(*outline, **look)
    return drawn


def guide_line(ax: Axes, left: float, right: float) -> Artist:
    """A faint line from x = 0 to x = 1, between two heights."""
    return line(ax, [0, 1], [left, right], color=GREY, linestyle=":", linewidth=1)


def titled(ax: Axes, text: str) -> None:
    # Giving y spares matplotlib from measuring every tick label to place the title.
    as_written([ax.set_title(text, fontsize=TITLE_POINTS, y=1.0, pad=6)])


def heading(subject: str, name: str | None) -> str:
    """A title that fits a small figure."""
    return subject if name is None else f"{shortened(name, NAME_WIDTH, TITLE_POINTS)}: {subject}"


def label_axes(ax: Axes, x: str, y: str = "") -> None:
    """Beside short tick labels. Fixed places spare matplotlib from measuring those."""
    ax.set_xlabel(x)
    ax.xaxis.set_label_coords(0.5, 0, _shifted(ax, 0, -15))
    ax.set_ylabel(y)
    ax.yaxis.set_label_coords(0, 0.5, _shifted(ax, -25, 0))


def share_scale(axis: Axis) -> None:
    axis.set_ticks([0, 0.5, 1], ["0", "0.5", "1"])
    ax = axis.axes
    set_limits = ax.set_xlim if axis is ax.xaxis else ax.set_ylim
    set_limits(-0.03, 1.03)


def frame_shares(ax: Axes, x_label: str, y_label: str, title: str) -> None:
    """For a figure whose axes both run from 0 to 1."""
    share_scale(ax.xaxis)
    share_scale(ax.yaxis)
    label_axes(ax, x_label, y_label)
    titled(ax, title)


def name_ticks(axis: Axis, names: Sequence[str], *, first: float = 0, **text: Any) -> None:
    axis.set_ticks([first + index for index in range(len(names))], names, **text)
    as_written(axis.get_majorticklabels())


def legend_below(ax: Axes, entries: Legend, columns: int = 2) -> None:
    """Outside the axes, where it can hide no curve."""
    legend = ax.legend(
        [handle for _, handle in entries],
        ["-"] * len(entries),  # some versions of matplotlib drop labels that start with an underscore
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=_shifted(ax, -10, -27),
        ncols=columns,
        frameon=False,
        fontsize=LEGEND_POINTS,
        borderpad=0,
        borderaxespad=0.2,
        labelspacing=0.3,
        columnspacing=1,
        handletextpad=0.5,
    )
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)
    as_written(legend.get_texts())


def _shifted(ax: Axes, right: float, up: float) -> Transform:
    return offset_copy(ax.transAxes, ax.get_figure(root=True), right, up, "points")

"""A figure that is described but not yet drawn."""

from collections.abc import Callable
from typing import NamedTuple

from matplotlib.axes import Axes

from detecteval.data.problems import InputError
from detecteval.report.plots.graph import Graph

MOST_ROWS = 80


class NotDrawable(InputError):
    """The result has nothing for this kind of figure."""


class Layout(NamedTuple):
    """A figure's size and margins in inches. Fixed, because matplotlib's layout engines draw everything twice."""

    width: float = 3.6
    height: float = 3.0
    left: float = 0.55
    bottom: float = 0.82
    right: float = 0.2
    top: float = 0.3

    @classmethod
    def around(cls, width: float, height: float, *, left: float, bottom: float, right: float = 0.25) -> "Layout":
        """For axes of this size, under a title of up to two lines."""
        top = 0.45
        return cls(left + width + right, bottom + height + top, left, bottom, right, top)

    @property
    def edges(self) -> dict[str, float]:
        """Those of the axes, as shares of the figure."""
        return {
            "left": self.left / self.width,
            "right": 1 - self.right / self.width,
            "bottom": self.bottom / self.height,
            "top": 1 - self.top / self.height,
        }


class Drawing(NamedTuple):
    """`kind` is safe as a file name, and `title` serves as alternative text."""

    kind: str
    title: str
    content: Graph | Callable[[Axes], None]  # the latter paints what is not a graph
    layout: Layout = Layout()

"""The report's figures as files. The page draws its own."""

from collections.abc import Iterable, Iterator, Sequence

from detecteval.analysis.curves import Curves
from detecteval.data.progress import announce
from detecteval.report import plots
from detecteval.report.page.exports import file_stem
from detecteval.report.views.base import View


def figure_files(
    view: View, curves: Curves, names: Sequence[str], formats: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    """Those of the classes `names`, and the overall ones."""
    for number, name in enumerate(names, 1):
        announce(f"Drawing class {number} of {len(names)}")
        drawings = plots.class_drawings(view, curves, name, among=len(names))
        yield from _rendered(drawings, formats, prefix=f"{file_stem(number, name)}-")
    yield from _rendered(plots.overall_drawings(view, curves), formats)


def _rendered(
    drawings: Iterable[plots.Drawing], formats: Sequence[str], prefix: str = ""
) -> Iterator[tuple[str, bytes]]:
    for drawing in drawings:
        for suffix, content in plots.render(drawing, formats).items():
            yield f"figures/{prefix}{drawing.kind}.{suffix}", content

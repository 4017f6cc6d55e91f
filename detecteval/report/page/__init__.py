"""The report: one self-contained page, with every figure and table as a file beside it."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from detecteval.analysis.curves import Curves
from detecteval.data.progress import announce
from detecteval.kernels.background import meanwhile
from detecteval.options.report import ReportStyle
from detecteval.report.page.confidence import confidence_tables
from detecteval.report.page.data import page_data
from detecteval.report.page.exports import table_files
from detecteval.report.page.packing import pack
from detecteval.report.page.template import page_text
from detecteval.report.views.base import View
from detecteval.report.writers.files import json_bytes, real_place
from detecteval.report.writers.folders import write_folder

RESULT_FILE = "result.json"
_PAGE = "index.html"
_MOST_CLASSES_WITH_FILES = 80


def write_report(
    view: View,
    curves: Curves,
    folder: Path,
    style: ReportStyle,
    read: Collection[int] = (),
    outputs: Iterable[Path] = (),
) -> Path:
    """`read` marks the files that the result was made from. `outputs` are those that the run will write besides."""
    write_folder(folder, dict(_files(view, curves, real_place(folder), style)), last=_PAGE, read=read, outputs=outputs)
    return real_place(folder) / _PAGE


def _files(view: View, curves: Curves, folder: Path, style: ReportStyle) -> Iterator[tuple[str, bytes]]:
    """By their paths in the report's folder."""
    yield RESULT_FILE, json_bytes(view.document)
    thresholds = view.thresholds()
    if thresholds:
        yield "thresholds.json", json_bytes(thresholds)

    names = _classes_with_files(view)
    if style.figures:
        from detecteval.report.page.figures import figure_files  # it loads matplotlib

        yield from figure_files(view, curves, names, style.figures)

    announce("Writing the page")
    data = page_data(view, curves, folder, shows_files=style.report_images != "none")
    with meanwhile([lambda: pack(data.content)]) as wait:
        tables = [*view.overview(), *confidence_tables(view, curves)]
        files = table_files(view, curves, data, tables, names)
        (packed,) = wait()
    yield from files.items()
    yield _PAGE, page_text(view, data, packed, tables, style).encode()


def _classes_with_files(view: View) -> list[str]:
    """In the classes' own order. Of too many classes, the weakest."""
    weakest = set(view.weakest_first()[:_MOST_CLASSES_WITH_FILES])
    return [name for name in view.listed_names() if name in weakest]

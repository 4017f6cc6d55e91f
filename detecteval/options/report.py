"""What goes into a report, from the flags of the command or the keywords of `Result.report`."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from detecteval.options import values

ReportImages = Literal["embed", "link", "none"]
_NO_FIGURES = "none"
_FIGURE_FORMATS = ("svg", "png", "pdf")


class ReportStyle(NamedTuple):
    """Each field has the name of its option."""

    figures: list[str]  # every format to write
    report_images: str
    title: str | None


def report_style(
    figures: str | Iterable[str] = "svg", report_images: str = "embed", title: str | None = None
) -> ReportStyle:
    return ReportStyle(
        _figure_formats(figures),
        values.choice("report_images", report_images, get_args(ReportImages)),
        None if title is None else values.text("title", title),
    )


def _figure_formats(given: str | Iterable[str]) -> list[str]:
    names = given.split(",") if isinstance(given, str) else list(given)
    if names == [_NO_FIGURES]:
        return []
    for name in names:
        if name not in _FIGURE_FORMATS:
            raise values.refusal("figures", name, f"one of: {', '.join(_FIGURE_FORMATS)}; or {_NO_FIGURES} alone")
    return list(dict.fromkeys(["svg", *names]))

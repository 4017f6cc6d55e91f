"""The object that every public function returns."""

import copy
import dataclasses
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.analysis.requirements import with_requirements
from detecteval.api.plotting import Plotting
from detecteval.data.frozen import FrozenDict
from detecteval.data.problems import InputError, InputWarning, examples
from detecteval.options.values import choice
from detecteval.report.records import (
    class_rows,
    error_rows,
    headline,
    logged_numbers,
    named_records,
    slice_rows,
    thresholds_of,
)

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result(Plotting):
    """Immutable and picklable. `print` it for the terminal's tables; notebooks render it by themselves."""

    _document: Document
    _curves: Curves = field(default_factory=Curves)

    @property
    def summary(self) -> Mapping[str, Any]:
        """The headline numbers. Undefined ones are None."""
        return FrozenDict(headline(self._document))

    @property
    def per_class(self) -> "pd.DataFrame":
        """One row per class, or per score column. Intervals end in _low and _high; undefined numbers are NaN."""
        return indexed_frame(class_rows(self._document), "class")

    @property
    def thresholds(self) -> dict[str, float | None]:
        """Each class's threshold, to deploy or to pass as `thresholds_from`."""
        return thresholds_of(self._document)

    @property
    def warnings(self) -> list[dict[str, str]]:
        """Each with a `code` and a `message`."""
        return copy.deepcopy(list(self._document["warnings"]))

    @property
    def signature(self) -> str:
        """The version and every setting that shapes the numbers, as one citable line."""
        return str(self._document["signature"])

    @property
    def passed(self) -> bool:
        """Whether every requirement is met; True where there is none."""
        return all(outcome["met"] for outcome in self._document.get("requirements", []))

    def require(self, *expressions: str) -> Self:
        """A copy with the outcomes of conditions such as "AP50>=0.7"; see `passed`."""
        return dataclasses.replace(self, _document=with_requirements(self._document, expressions))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` writes."""
        return copy.deepcopy(self._document)

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Numbers for W&B, MLflow or TensorBoard, such as "AP" and "AP/glass". Undefined ones are left out."""
        return {prefix + name: value for name, value in logged_numbers(self._document).items()}

    def pr_curve(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's precision/recall curve, best score first. `name` may be left out where there is one class."""
        return frame(self._curves.precision_recall(self._name(name)))

    def roc_curve(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's ROC curve against the rest, from (0, 0) to (1, 1)."""
        return frame(self._curves.roc(self._name(name)))

    def froc_curve(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's share of objects found, against its false alarms per image."""
        return frame(self._curves.froc(self._name(name)))

    def threshold_table(self, name: str | int | None = None) -> "pd.DataFrame":
        """A class's counts and statistics against the rest at every observed score, highest first."""
        return frame(self._curves.threshold_table(self._name(name)))

    @property
    def errors(self) -> "pd.DataFrame":
        """Per class and overall, the AP lost to each kind of error, and the errors' counts."""
        self._curves.diagnosis(self._document)
        return indexed_frame(error_rows(self._explained()), "class")

    @property
    def confusion(self) -> "pd.DataFrame":
        """The class confusion matrix. Rows are the truth; detection has a background row and column."""
        document = self._explained()
        if not (confusion := document.get("errors", document).get("confusion")):
            raise InputError("This result has no class confusion matrix. Its counts are in per_class.")
        return frame(confusion["counts"]).set_axis(confusion["labels"]).set_axis(confusion["labels"], axis=1)

    @property
    def outcomes(self) -> "pd.DataFrame":
        """Every prediction within the cap and every object, with its outcome at the lowest IoU threshold."""
        return frame(self._curves.diagnosis(self._document).outcomes())

    @property
    def worst_images(self) -> "pd.DataFrame":
        """The images with false alarms or misses at the threshold, the most first."""
        return frame(self._curves.diagnosis(self._document).worst_images())

    @property
    def per_slice(self) -> "pd.DataFrame":
        """One row per attribute, value and class; the class "(all)" is the slice as a whole."""
        return frame(with_nan(slice_rows(self._document)))

    def with_errors(self) -> Self:
        """A copy whose JSON has the error analysis and the calibration, as `--errors` gives."""
        return dataclasses.replace(self, _document=self._explained())

    def report(self, folder: "str | os.PathLike[str]", *, figures: str | Iterable[str] = "svg") -> Path:
        """Write index.html, the figures (svg, and any of png and pdf) and the tables. Returns the page's path."""
        from detecteval.report.page import write_report

        return write_report(
            self._curves.for_report(self._document), self._curves, Path(folder), figure_formats(figures)
        )

    def _explained(self) -> Document:
        return self._curves.explained(self._document)

    def _name(self, name: str | int | None) -> str:
        names = list(named_records(self._document))
        if name is None and len(names) == 1:
            return names[0]
        if str(name) not in names:
            raise InputError(f"This result has no curve called {name!r}. Give one of {examples(names, most=12)}.")
        return str(name)

    def __str__(self) -> str:
        from detecteval.report.blocks import warning_lines
        from detecteval.report.views.registry import blocks_of
        from detecteval.report.writers.terminal import as_text

        return as_text([*blocks_of(self._document), *warning_lines(self._document)]).rstrip()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.signature}>"

    def _repr_html_(self) -> str:
        from detecteval.report.blocks import warning_lines
        from detecteval.report.views.registry import blocks_of
        from detecteval.report.writers.markup import as_html

        return as_html([*warning_lines(self._document), *blocks_of(self._document)])


_R = TypeVar("_R", bound=Result)


def announced(result: _R) -> _R:
    """Pass the result's warnings on to Python's, as coming from the caller of the public function."""
    for warning in result._document["warnings"]:
        warnings.warn(f"{warning['code']}: {warning['message']}", InputWarning, stacklevel=3)
    return result


def figure_formats(given: str | Iterable[str]) -> list[str]:
    return [
        choice("figures", name, ("svg", "png", "pdf"))
        for name in (given.split(",") if isinstance(given, str) else given)
    ]


def frame(columns: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)


def indexed_frame(rows: Mapping[str, Mapping[str, Any]], index: str) -> "pd.DataFrame":
    return frame(with_nan(rows.values())).set_axis(list(rows)).rename_axis(index)


def with_nan(rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{key: float("nan") if value is None else value for key, value in row.items()} for row in rows]

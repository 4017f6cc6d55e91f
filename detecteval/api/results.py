"""The object that every public function returns."""

import copy
import dataclasses
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.analysis.requirements import with_requirements
from detecteval.data.problems import InputError, InputWarning, examples
from detecteval.report.records import class_rows, headline, named_records

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Immutable and picklable. `print` it for the terminal's tables; notebooks render it by themselves."""

    _document: Document
    _curves: Curves = field(default_factory=Curves)

    @property
    def summary(self) -> Mapping[str, Any]:
        """The headline numbers. Undefined ones are None."""
        return MappingProxyType(headline(self._document))

    @property
    def per_class(self) -> "pd.DataFrame":
        """One row per class, or per score column. Intervals end in _low and _high; undefined numbers are NaN."""
        return indexed_frame(class_rows(self._document), "class")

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

    def _name(self, name: str | int | None) -> str:
        names = list(named_records(self._document))
        if name is None and len(names) == 1:
            return names[0]
        if str(name) not in names:
            raise InputError(f"This result has no curve called {name!r}. Give one of {examples(names, most=12)}.")
        return str(name)

    def __str__(self) -> str:
        from detecteval.report.sections import blocks_of, warning_lines
        from detecteval.report.terminal import as_text

        return as_text([*blocks_of(self._document), *warning_lines(self._document)]).rstrip()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.signature}>"

    def _repr_html_(self) -> str:
        from detecteval.report.markup import as_html
        from detecteval.report.sections import blocks_of, warning_lines

        return as_html([*warning_lines(self._document), *blocks_of(self._document)])


_R = TypeVar("_R", bound=Result)


def announced(result: _R) -> _R:
    """Pass the result's warnings on to Python's, as coming from the caller of the public function."""
    for warning in result._document["warnings"]:
        warnings.warn(f"{warning['code']}: {warning['message']}", InputWarning, stacklevel=3)
    return result


def frame(columns: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)


def indexed_frame(rows: Mapping[str, Mapping[str, Any]], index: str) -> "pd.DataFrame":
    return frame(with_nan(rows.values())).set_axis(list(rows)).rename_axis(index)


def with_nan(rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{key: float("nan") if value is None else value for key, value in row.items()} for row in rows]

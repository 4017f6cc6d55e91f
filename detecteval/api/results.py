"""The object that every public function returns."""

import copy
import dataclasses
import io
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.analysis.requirements import with_requirements
from detecteval.analysis.schema import Message
from detecteval.api.curve_frames import CurveFrames
from detecteval.api.frames import Frames
from detecteval.api.plotting import Plotting
from detecteval.api.result_base import view_of
from detecteval.data import limits
from detecteval.data.frozen import FrozenDict
from detecteval.data.problems import InputError, InputWarning, printable
from detecteval.options.report import ReportImages, ReportStyle, report_style
from detecteval.options.values import saved_path


@dataclass(frozen=True, eq=False, repr=False)
class Result(Frames, CurveFrames, Plotting):
    """What `evaluate`, `classify`, `counts`, `ranked`, `check` and `Evaluator.compute` return.

    A result cannot be changed, and it can be pickled. `print` it for the terminal's tables; notebooks render it by
    themselves. A member that needs what the result does not have, such as the ROC curve of `counts`, raises
    `InputError`. The `plot_` methods leave matplotlib's global style alone.

    Examples
    --------
    >>> import detecteval
    >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> result.summary["auc"]
    0.75
    """

    _document: Document
    _curves: Curves = field(default_factory=Curves)
    _read: frozenset[int] = frozenset()  # marks of the files that it was made from; released pickles have none

    @property
    def summary(self) -> Mapping[str, float | None]:
        """The headline numbers.

        Returns
        -------
        Mapping[str, float | None]
            A read-only mapping, in which an undefined number is None. For `evaluate`, it holds the protocol's means
            over the classes. With several models or columns of scores, the keys have the form "model/AP".

        Examples
        --------
        >>> import detecteval
        >>> detecteval.ranked([0.9, 0.8], [True, False], objects=2).summary
        {'AP': 0.5}
        """
        return FrozenDict(self._view().summary())

    @property
    def thresholds(self) -> dict[str, float | None]:
        """Each class's threshold, to deploy or to pass as `thresholds_from`.

        Returns
        -------
        dict[str, float | None]
            By class or column of scores; None where it has no threshold. Empty unless the result is from `evaluate`
            or `classify`.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], at="sensitivity=1").thresholds
        {'score': 0.35}
        """
        return self._view().thresholds()

    @property
    def warnings(self) -> list[Message]:
        """What looked wrong in the inputs or the result. Each was also issued as an `InputWarning`.

        Returns
        -------
        list[Message]
            A dict for each warning, with a `code` for programs and a `message` for people. Where other
            arguments were tried and mend it, `fix` lists them as the command takes them.

        Examples
        --------
        >>> import detecteval
        >>> [warning["code"] for warning in detecteval.counts(tp=3, fp=0, fn=1, tn=0).warnings]
        ['one-label']
        """
        return copy.deepcopy(list(self._document["warnings"]))

    @property
    def signature(self) -> str:
        """The version and every setting that shapes the numbers.

        Returns
        -------
        str
            One line, to cite beside the numbers.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.counts(tp=45, fp=10, fn=5, tn=40).signature.split(" | ")[1:]
        ['ci_level=0.95', 'interval=wilson', 'ratio_interval=log']
        """
        return str(self._document["signature"])

    @property
    def passed(self) -> bool:
        """Whether every requirement is met: those of `require`, of a `target` and of a comparison's gates.

        Returns
        -------
        bool
            True also where there is no requirement.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> result.passed, result.require("auc>=0.9").passed
        (True, False)
        """
        return all(outcome["met"] for outcome in self._document.get("requirements", []))

    def require(self, *expressions: str) -> Self:
        """Hold the result's numbers to bounds.

        Parameters
        ----------
        *expressions : str
            Conditions such as "AP50>=0.7". On the left is a key of `summary`, or a path in `to_dict()` with `/` between
            its keys, in which `*` stands for every key: "classes/*/AP>=0.5".

        Returns
        -------
        Result
            A copy with the outcomes, under "requirements" in `to_dict()`. `passed` says whether all are met.

        Raises
        ------
        InputError
            If an expression cannot be read, or leads to no number.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.counts(tp=45, fp=10, fn=5, tn=40)
        >>> result.require("sensitivity>=0.9", "specificity>0.7").passed
        True
        """
        return dataclasses.replace(self, _document=with_requirements(self._document, expressions))

    def to_dict(self) -> dict[str, Any]:
        """The whole result, as the command writes it in JSON.

        Returns
        -------
        dict[str, Any]
            A copy, made of plain dicts, lists, strings and numbers. An undefined number is None.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.counts(tp=45, fp=10, fn=5, tn=40).to_dict()["statistics"]["sensitivity"]
        0.9
        """
        return copy.deepcopy(self._document)

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """The main numbers, for a logger such as W&B, MLflow or TensorBoard.

        Parameters
        ----------
        prefix : str
            Text to put before every key, such as "val/".

        Returns
        -------
        dict[str, float]
            The summary; the pooled boxes' numbers, such as "box_recall"; the macro averages, which count units; and a
            few numbers of each class, under keys such as "AP/glass". Undefined numbers are left out, and characters
            that MLflow refuses become underscores.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.ranked([0.9, 0.8], [True, False], classes=["can", "can"], objects=2).to_flat("val/")
        {'val/AP': 0.5, 'val/AP/can': 0.5}
        """
        return {prefix + name: value for name, value in self._view().logged_numbers().items()}

    def with_errors(self) -> Self:
        """Add the error analysis and the calibration, as `evaluate` does with `errors=True`.

        Returns
        -------
        Result
            A copy that has them in `to_dict()`, `per_class` and its printed tables. A result of `classify` gains only
            the calibration, and those of the other functions gain nothing.

        Examples
        --------
        >>> import detecteval
        >>> result = detecteval.classify([0, 0, 1, 1], [0.0, 0.5, 0.5, 1.0])
        >>> result.with_errors().per_class["brier"].tolist()
        [0.125]
        """
        return dataclasses.replace(self, _document=self._curves.explained(self._document))

    def report(
        self,
        folder: "str | os.PathLike[str]",
        *,
        figures: str | Iterable[str] = "svg",
        report_images: ReportImages = "embed",
        title: str | None = None,
    ) -> Path:
        """Write a page that opens offline, with every figure and table as a file beside it.

        Parameters
        ----------
        folder : str or os.PathLike
            Where to write. An earlier report in it is replaced, and no other file is touched.
        figures : str or iterable of str
            The figures' formats, of "svg", "png" and "pdf": as a list, or with commas between. SVG is always written,
            unless this is "none", which writes no figures. The page draws its own either way.
        report_images : {"embed", "link", "none"}
            Embed reduced copies of the worst images, in a page of up to 18 MB, and link the rest; only link; or draw
            the boxes alone, for images that must not travel.
        title : str, optional
            The page's title.

        Returns
        -------
        pathlib.Path
            The path of the page, index.html.

        Raises
        ------
        InputError
            If the folder cannot be written, or a file of the report would replace one that is not from a report
            or that this result was made from.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.counts(tp=45, fp=10, fn=5, tn=40).report("report").as_posix()
        'report/index.html'
        """
        return self._report(Path(folder), report_style(figures, report_images, title))

    def _report(self, folder: Path, style: ReportStyle, outputs: Iterable[Path] = ()) -> Path:
        from detecteval.report.page import write_report

        curves = self._curves.remembering()
        return write_report(view_of(curves.for_report(self._document)), curves, folder, style, self._read, outputs)

    def save(self, path: "str | os.PathLike[str]") -> Path:
        """Write the whole result to one file, which `detecteval.load` opens.

        The result of `evaluate` can then stand for its predictions in `evaluate` and `compare`, on the same truth.

        Parameters
        ----------
        path : str or os.PathLike
            Where to write. Its suffix must be ".detecteval". A file that is there is replaced, whole or not at all.

        Returns
        -------
        pathlib.Path
            The path.

        Raises
        ------
        InputError
            If the file cannot be written.

        Examples
        --------
        >>> import detecteval
        >>> detecteval.counts(tp=9, fp=1, fn=1, tn=9).save("counts.detecteval").name
        'counts.detecteval'
        """
        place = saved_path("path", path)
        self._save(place)
        return place

    def _save(self, place: Path) -> None:
        from detecteval.report.writers.files import real_place, write_whole

        content = self._as_bytes()
        if len(content) > limits.SAVED_BYTES:
            raise InputError(f"{place}: it would be over {limits.SAVED_BYTES:,} bytes, the limit. Save it as JSON.")
        write_whole(real_place(place), content)

    def _as_bytes(self) -> bytes:
        from detecteval.storage.results import result_as_bytes

        return result_as_bytes(self._document, self._curves)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the saved form, so that it names no class but this one."""
        return {"saved": self._as_bytes(), "read": sorted(self._read)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "saved" in state:  # otherwise it is a released pickle, which holds the attributes themselves
            from detecteval.storage.results import read_result

            document, curves = read_result(io.BytesIO(state["saved"]), "the pickle")
            state = {"_document": document, "_curves": curves, "_read": frozenset(state["read"])}
        vars(self).update(state)

    def __copy__(self) -> Self:
        return dataclasses.replace(self)

    def __str__(self) -> str:
        from detecteval.report.blocks import warning_lines
        from detecteval.report.writers.terminal import as_text

        return as_text([*self._view().blocks(), *warning_lines(self._document)]).rstrip()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {printable(self.signature)}>"

    def _repr_html_(self) -> str:
        from detecteval.report.blocks import warning_lines
        from detecteval.report.notebook import figures_html
        from detecteval.report.writers.markup import as_html

        view = self._view()
        tables = as_html([*warning_lines(self._document), *view.blocks(gates_first=True)])
        return tables + figures_html(view, self._curves)


_R = TypeVar("_R", bound=Result)


def announced(result: _R) -> _R:
    """Pass the result's warnings on to Python's, as coming from the caller of the public function."""
    for warning in result._document["warnings"]:
        warnings.warn(f"{warning['code']}: {warning['message']}", InputWarning, stacklevel=_level_of_caller())
    return result


def _level_of_caller() -> int:
    """How many frames up from `announced` the first one outside this package is."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level

"""The results of a model's validations by Ultralytics, within a bound on memory."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from detecteval.api.compare import compare_matched
from detecteval.api.comparison import Comparison
from detecteval.api.keywords import checked
from detecteval.api.pipeline import plan_of, protocol_of, result_of
from detecteval.api.results import Result
from detecteval.data.files_read import recording
from detecteval.data.keys import Key
from detecteval.data.problems import InputError, counted, examples
from detecteval.formats.join.image_attributes import groups_of, read_groups
from detecteval.integrations.ultralytics_boxes import Validation
from detecteval.kernels import using_threads
from detecteval.options.commands import CompareOptions, DetectionOptions, EvaluateOptions, SlicesOption
from detecteval.options.option import declarations
from detecteval.options.scoring import MatchingOptions

if TYPE_CHECKING:
    import pandas as pd

_BYTES_PER_MB = 10**6
_NOTHING_YET = (
    "No validation was recorded. Call attach before train or val. Training on several GPUs validates in other "
    "processes, so call model.val() after it."
)
_FOR_COMPARING = ("baseline", "metric", "recipes", "margin", "fail_on_regression", "fail_on_class_regression")


class Validations(Mapping[str, Result]):
    """What `attach` returns: a `Result` for each validation, by name and in order.

    The names are "epoch 1" and so on, counted as in results.csv; "best.pt" for the validation that ends a training; and
    "val 1" and so on for calls of `val`. Those of a second training begin with "train 2, ". A number stands for that
    epoch of the last training.

    Once the boxes fill `keep_mb`, validations are let go so that the rest stay evenly spread. The first, the last and
    the one with the highest AP always stay, and `history` keeps the numbers of all.
    """

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._scoring = checked(EvaluateOptions, _among(options, EvaluateOptions), "attach")
        self._protocol = protocol_of(self._scoring)
        with recording() as marks:  # so that a report spares these files
            self._plan = plan_of(self._scoring)
            self._groups = None if options["groups"] is None else read_groups(options["groups"], None)
        self._read = frozenset(marks)
        self._kept: dict[str, Validation] = {}
        self._numbers: dict[str, dict[str, float]] = {}
        self._last_used: dict[str, Result] = {}  # one at most; the others are scored anew when they are asked for
        self._training = ""  # what the last training's names begin with

    def __getitem__(self, name: str | int) -> Result:
        name = self._name_of(name)
        if name not in self._kept:
            raise KeyError(self._why_lacking(name))
        if name not in self._last_used:
            self._last_used = {name: self._result_of(self._kept[name])}
        return self._last_used[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str | int) and self._name_of(name) in self._kept

    def __iter__(self) -> Iterator[str]:
        return iter(self._kept)

    def __len__(self) -> int:
        return len(self._kept)

    def __repr__(self) -> str:
        shapes = f"{self._protocol.name}, {self._protocol.geometry}"
        return f"<Validations ({shapes}): {examples(list(self)) if self else _NOTHING_YET}>"

    @property
    def latest(self) -> Result:
        """The result of the last validation. After `train`, that is the one of best.pt."""
        if not self:
            raise InputError(_NOTHING_YET)
        return self[next(reversed(self._kept))]

    @property
    def history(self) -> "pd.DataFrame":
        """One row for every validation, kept or not, with the columns of `Result.to_flat`."""
        import pandas as pd

        return pd.DataFrame(list(self._numbers.values()), pd.Index(list(self._numbers), name="validation"))

    def compare(self, *names: str | int, **options: Any) -> Comparison:
        """Rank validations and test their differences, as `detecteval.compare` does for checkpoints.

        Parameters
        ----------
        *names : str or int
            Which to compare, the baseline first. Without any: the kept epochs of the last training or, if there was
            none, all validations.
        **options
            Those of `detecteval.compare` that concern neither reading nor matching, such as `baseline`, `metric` and
            `threshold`. They add to those of `attach`.

        Returns
        -------
        Comparison
            Each model in it has the AP of its validation.

        Raises
        ------
        InputError
            If a validation is not there, or two were made on different data.
        """
        chosen = self._to_compare([self._name_of(name) for name in names] or self._epochs() or list(self))
        allowed = {*declarations(DetectionOptions), *declarations(SlicesOption), "bootstrap", *_FOR_COMPARING}
        if unfit := sorted(options.keys() - (allowed - declarations(MatchingOptions).keys())):
            raise TypeError(f"compare() of validations cannot take {examples(unfit)}. Matching is set in attach.")
        if options.get("baseline") is not None:
            options["baseline"] = self._name_of(options["baseline"])
        inherited = _among(self._options, CompareOptions) | {"bootstrap": self._options["bootstrap"] or None}
        with recording() as marks:
            settled = checked(CompareOptions, inherited | options, "compare")
            matched = (each.matched(self._protocol) for each in chosen.values())
            comparison = compare_matched(chosen, matched, self._protocol, settled)
        return dataclasses.replace(comparison, _read=self._read.union(marks))

    def _to_compare(self, names: list[str]) -> dict[str, Validation]:
        if not names:
            raise InputError(_NOTHING_YET)
        for name in names:
            if name not in self._kept:
                raise InputError(self._why_lacking(name))
            if not self._kept[name].has_truth_of(self._kept[names[0]], self._protocol.geometry):
                raise InputError(
                    f"{name!r} and {names[0]!r} differ in their images, classes or labels, so they cannot be compared. "
                    "Name validations of one data set."
                )
        return {name: self._kept[name] for name in names}

    def _name_of(self, name: str | int) -> str:
        return name if isinstance(name, str) else f"{self._training}epoch {name}"

    def _epochs(self) -> list[str]:
        return [name for name in self if name.startswith(f"{self._training}epoch ")]

    def _why_lacking(self, name: str) -> str:
        if not self:
            return _NOTHING_YET
        if name in self._numbers:
            return f"The boxes of {name} were let go to save memory. See history for its numbers, or raise keep_mb."
        return f"No validation is called {name!r}. Choose among {counted(len(self), 'name')}: {examples(list(self))}."

    def _result_of(self, validation: Validation) -> Result:
        with using_threads(self._scoring["threads"]), recording() as marks:
            matched = validation.matched(self._protocol)
            result = result_of(matched, self._plan, errors=self._scoring["errors"], slices=self._scoring["slices"])
        return dataclasses.replace(result, _read=self._read.union(marks))

    def _add(self, name: str, validation: Validation) -> Result:
        """An epoch that is run again replaces its first attempt."""
        if self._groups is not None:
            keys = [Key(None, title) for title in validation.images.names]
            groups = groups_of(keys, "the validation", self._groups)
            validation = validation._replace(images=dataclasses.replace(validation.images, groups=groups))
        result = self._result_of(validation)
        self._kept[name] = validation
        self._numbers[name] = result.to_flat()
        self._last_used = {name: result}
        self._thin_out()
        return result

    def _thin_out(self) -> None:
        size = {name: validation.bytes for name, validation in self._kept.items()}
        place = dict(zip(self._numbers, itertools.count()))
        groups = (list(self), self._epochs())  # best.pt must not push out the epoch that it comes from
        best = {max(names, key=lambda name: self._numbers[name].get("AP", 0)) for names in groups if names}
        while sum(size.values()) > self._options["keep_mb"] * _BYTES_PER_MB:
            names = list(size)
            between = zip(names, names[1:], names[2:], strict=False)
            gap_left = {name: place[after] - place[before] for before, name, after in between if name not in best}
            if not gap_left:
                break
            needless = min(gap_left, key=gap_left.__getitem__)
            del size[needless], self._kept[needless]


def _among(options: Mapping[str, Any], kind: type) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in declarations(kind)}

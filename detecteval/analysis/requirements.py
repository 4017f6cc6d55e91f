"""Requirements: conditions on the numbers of a result, such as "AP50>=0.7"."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, cast

from detecteval.analysis.schema import RequirementOutcome
from detecteval.data.problems import InputError, examples
from detecteval.data.spelling import flag_of, names_flags, spell
from detecteval.options.values import number

AnyDocument = TypeVar("AnyDocument", bound=Mapping[str, Any])

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_EXPRESSION = r"\s*(?P<path>.*[^\s<>])\s*(?P<comparison>>=|<=|>|<)\s*(?P<bound>[^<>=]+)"
_EVERY_KEY = "*"
_TO_ENDS_OF_AN_INTERVAL = (["0"], ["1"], [_EVERY_KEY])
_LISTS_BY_NAME = (["models"], ["classes"], ["scores"])
_MOST_KEYS_SHOWN = 14


class Requirement(NamedTuple):
    expression: str
    path: list[str]
    comparison: str
    bound: float

    @classmethod
    def parse(cls, expression: str) -> "Requirement":
        parts = re.fullmatch(_EXPRESSION, expression) if isinstance(expression, str) else None
        if not parts:
            quoting = ", in quotes so that the shell leaves the > alone" if names_flags() else ""
            raise InputError(
                f"{_as_typed(expression)} is not of the form PATH>=NUMBER. Write, for example, 'AP50>=0.7'{quoting}."
            )
        path = parts["path"].split("/")
        if len(path) == 1:
            path = ["summary", *path]
        return cls(expression, path, parts["comparison"], number("require", parts["bound"].strip()))

    def outcome(self, document: Mapping[str, Any]) -> RequirementOutcome:
        """Under `*`, the value is the worst one, and `failing` lists the paths that miss."""
        self._refuse_bare_name(document)
        values = dict(self._follow(document["command"], document, []))
        holds = _COMPARISONS[self.comparison]
        failing = [path for path, value in values.items() if value is None or not holds(value, self.bound)]
        outcome: RequirementOutcome = {
            "expression": self.expression,
            "value": self._worst(list(values.values())),
            "met": bool(values) and not failing,
        }
        if _EVERY_KEY in self.path:
            outcome["failing"] = failing
        return outcome

    def starred(self, failing_path: str) -> str:
        """The names that stand for `*` in a path that this led to."""
        steps = zip(failing_path.split("/"), self.path, strict=False)
        names = [name for name, wanted in steps if wanted == _EVERY_KEY]
        return "/".join(names).replace("~1", "/") or failing_path

    def _refuse_bare_name(self, document: Mapping[str, Any]) -> None:
        """Where the summary lacks a name that is shown in the tables, says the path to it."""
        if self.path[:-1] != ["summary"] or self.path[-1] in document.get("summary", ()):
            return
        name = "AP" if self.path[-1].lower() == "map" else self.path[-1]
        if path := _path_to_number(document, name):
            meant = f"{path.removeprefix('summary/')}{self.comparison}{self.bound:g}"
            raise InputError(f"{_as_typed(self.expression)}: summary has no {self.path[-1]!r}. Did you mean {meant!r}?")

    def _worst(self, values: list[Any]) -> float | None:
        if not values or None in values:
            return None
        worst: float = min(values) if ">" in self.comparison else max(values)
        return worst

    def _follow(self, command: str, node: Any, trail: list[str]) -> Iterator[tuple[str, float | None]]:
        """Each number that the rest of the path leads to, with its own path. `trail` led to `node`."""
        here = "/".join(trail)
        rest = self.path[len(trail) :]
        if not rest or node is None:
            self._check_end(node, here, rest)
            yield here, node
            return
        children = self._children(node, here)
        if rest[0] == _EVERY_KEY:
            keys = [key for key, child in children.items() if not _is_passed_over(command, child, trail, rest[1:])]
        else:
            keys = [self._key_in(children, rest[0], here)]
        for key in keys:
            yield from self._follow(command, children[key], [*trail, key.replace("/", "~1")])

    def _check_end(self, node: object, here: str, rest: list[str]) -> None:
        """A path ends at a number or at null. A null interval has null ends."""
        if rest and rest not in _TO_ENDS_OF_AN_INTERVAL:
            raise self._refusal(f"{here} is null and has nothing under it")
        if isinstance(node, dict | list | str):
            raise self._refusal(f"{here} is not a number")

    def _children(self, node: object, here: str) -> dict[str, Any]:
        if isinstance(node, list):
            return {str(index): item for index, item in enumerate(node)}
        if isinstance(node, dict):
            return node
        raise self._refusal(f"{here} has nothing under it")

    def _key_in(self, children: dict[str, Any], step: str, here: str) -> str:
        """A step may escape a slash and a tilde, as a JSON pointer does."""
        unescaped = step.replace("~1", "/").replace("~0", "~")
        for key in (unescaped, step):
            if key in children:
                return key
        hint = f" (AP has an interval only with {spell('bootstrap', 1000)})" if step == "ci" else ""
        keys = examples(list(children), most=_MOST_KEYS_SHOWN)
        raise self._refusal(f"{here or 'the result'} has no {step!r}{hint}, only {keys}")

    def _refusal(self, cause: str) -> InputError:
        how_to_look = f"Run with {spell('json', '-')}" if names_flags() else "Call to_dict()"
        return InputError(
            f"{_as_typed(self.expression)}: {cause}. {how_to_look} to see the paths; write ~1 for a slash in a name."
        )


def _path_to_number(document: Mapping[str, Any], name: str) -> str | None:
    """The shortest, with `*` for the models and classes on the way."""
    level: list[tuple[list[str], Mapping[str, Any]]] = [([], document)]
    while level:
        for trail, node in level:
            if isinstance(node.get(name), int | float):
                return "/".join([*trail, name])
        level = [
            ([*trail, _EVERY_KEY if trail[-1:] in _LISTS_BY_NAME else key], child)
            for trail, node in level
            for key, child in node.items()
            if isinstance(child, dict) and key != "settings"
        ]
    return None


def _as_typed(expression: object) -> str:
    if names_flags():
        return f"{flag_of('require')} {expression!r}"
    return f"require({expression!r})"


def _is_passed_over(command: str, child: object, trail: list[str], rest: list[str]) -> bool:
    """`*` leaves out classes and strata without objects, and the baseline on the way to differences from it."""
    if not isinstance(child, dict):
        return False
    if trail[-1:] == ["classes"] or trail[-2:-1] == ["strata"]:
        size = child.get("one_vs_rest", {}).get("positives") if command == "classify" else child.get("objects")
        return bool(size == 0)
    return rest[:1] == ["versus_baseline"] and "versus_baseline" not in child


def with_requirements(document: AnyDocument, expressions: Iterable[str]) -> AnyDocument:
    outcomes = [Requirement.parse(expression).outcome(document) for expression in expressions]
    return with_outcomes(document, outcomes)


def with_outcomes(document: AnyDocument, outcomes: list[RequirementOutcome]) -> AnyDocument:
    if not outcomes:
        return document
    earlier = document.get("requirements", [])
    return cast(AnyDocument, {**document, "requirements": [*earlier, *outcomes]})  # any document may have them

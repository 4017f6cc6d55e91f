"""`--require`: conditions on the numbers of a result."""

import operator
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from detecteval.analysis.document import Document
from detecteval.data.problems import InputError, examples
from detecteval.options.values import number

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Requirement(NamedTuple):
    expression: str
    path: list[str]
    comparison: str
    bound: float

    @classmethod
    def parse(cls, expression: str) -> "Requirement":
        found = (
            re.fullmatch(r"\s*(.*[^\s<>])\s*(>=|<=|>|<)\s*([^<>=]+)", expression)
            if isinstance(expression, str)
            else None
        )
        if not found:
            raise InputError(
                f"--require {expression!r} is not of the form PATH>=NUMBER. "
                "Write, for example, 'AP50>=0.7', in quotes so that the shell leaves the > alone."
            )
        path = found[1].split("/") if "/" in found[1] else ["summary", found[1]]
        return cls(expression, path, found[2], number("require", found[3].strip()))

    def outcome(self, document: Document) -> dict[str, Any]:
        """Under `*`, the value is the worst one, and `failing` lists the paths that miss."""
        values = dict(self._follow(document, self.path, []))
        holds = _COMPARISONS[self.comparison]
        failing = [path for path, value in values.items() if value is None or not holds(value, self.bound)]
        worst = min if ">" in self.comparison else max
        value = worst(values.values()) if values and None not in values.values() else None
        outcome = {"expression": self.expression, "value": value, "met": bool(values) and not failing}
        return outcome | ({"failing": failing} if "*" in self.path else {})

    def starred(self, found: str) -> str:
        """The names that stand for `*` in a path that this led to."""
        names = (name for name, wanted in zip(found.split("/"), self.path, strict=False) if wanted == "*")
        return "/".join(names).replace("~1", "/") or found

    def _follow(self, node: Any, path: list[str], trail: list[str]) -> Iterator[tuple[str, Any]]:
        here = "/".join(trail)
        if node is None and path and not re.fullmatch(r"[01*]", "/".join(path)):
            raise self._no_such(f"{here} is null and has nothing under it")
        if not path or node is None:  # a null interval has null ends
            if isinstance(node, dict | list | str):
                raise self._no_such(f"{here} is not a number")
            yield here, node
            return
        children = dict(zip(map(str, range(len(node))), node, strict=True)) if isinstance(node, list) else node
        if not isinstance(children, dict):
            raise self._no_such(f"{here} has nothing under it")
        key = path[0].replace("~1", "/").replace("~0", "~")
        if path[0] == "*":
            keys = [name for name, child in children.items() if not _passed_over(child, trail, path[1:])]
        elif key in children or (key := path[0]) in children:
            keys = [key]
        else:
            hint = " (AP has an interval only with --bootstrap 1000)" * (key == "ci")
            raise self._no_such(
                f"{here or 'the result'} has no {key!r}{hint}, only {examples(list(children), most=14)}"
            )
        for name in keys:
            yield from self._follow(children[name], path[1:], [*trail, name.replace("/", "~1")])

    def _no_such(self, cause: str) -> InputError:
        return InputError(
            f"--require {self.expression!r}: {cause}. Run with --json - to see the paths; "
            "write ~1 for a slash in a name."
        )


def _passed_over(child: Any, trail: list[str], rest: list[str]) -> bool:
    """`*` leaves out classes without objects, and the baseline where the path leads to differences from it."""
    if not isinstance(child, dict):
        return False
    if trail[-1:] == ["classes"]:
        return bool(child.get("objects", child.get("one_vs_rest", {}).get("positives")) == 0)
    return rest[:1] == ["versus_baseline"] and "versus_baseline" not in child


def with_requirements(document: Document, expressions: Iterable[str]) -> Document:
    outcomes = [Requirement.parse(expression).outcome(document) for expression in expressions]
    return with_outcomes(document, outcomes)


def with_outcomes(document: Document, outcomes: list[dict[str, Any]]) -> Document:
    return document | {"requirements": [*document.get("requirements", []), *outcomes]} if outcomes else document
